"""Asks a real server for every route that its application has, with every value that could fit."""

import itertools
import re
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import quote

from ninehole_server.web.app import make_app
from ninehole_server.web.games import GamePages
from ninehole_server.web.live import LivePages
from ninehole_server.web.site import Site, SiteOptions
from serving import bearer

_QUERIES = ("", "?only=faults&version=1&hint")


def all_routes():
    """Those of an arena's site, which has every one."""
    spec = SimpleNamespace(settings=SimpleNamespace(real_names=False))
    site = Site(SimpleNamespace(path=None), spec, "", SiteOptions())
    with patch("ninehole_server.web.entrants.Checker"), patch("ninehole_server.web.kit.kit_terms"):
        return make_app(site, LivePages(site), GamePages(site), None).routes


def values_on(served):
    """Each tournament, some of its matches, and each bot, as a visitor would find them."""
    values = set(served.get("play")["bots"])
    for tournament in served.get("tournaments")["tournaments"]:
        id = tournament["tournament"]
        values |= {id, *(name.partition("@")[0] for name in tournament["bots"])}
        for query in ("", "?only=faults"):
            values |= {
                m["id"] for m in served.get(f"tournaments/{id}/matches{query}")["matches"][:1]
            }
    return values


def walk(served, token=None, more=()):
    """By address: the status and the text. Of a stream of events, it is the first one."""
    values, found = sorted({*values_on(served), *more}), {}
    for route in all_routes():
        template, holes = re.subn(r"\{[^}]*\}", "{}", route.path)
        method = "GET" if "GET" in route.methods else "POST"
        for filling in itertools.product(values, repeat=holes):
            path = template.format(*(quote(value, safe="") for value in filling))
            for query in _QUERIES:
                found[f"{method} {path}{query}"] = answer = _ask(
                    served, method, path + query, token
                )
                if answer[0] != 200:
                    break
    assert not [address for address, (status, _) in found.items() if status >= 500]
    return found


def _ask(served, method, path, token):
    with served.http.stream(method, path, headers=bearer(token)) as response:
        if response.headers.get("content-type", "").startswith("text/event-stream"):
            return response.status_code, "\n".join(itertools.takewhile(bool, response.iter_lines()))
        return response.status_code, response.read().decode(errors="replace")  # The kit is a zip.


def leaks(texts, marks):
    """Each place that has one of the marks, with the words round it."""
    pattern = re.compile(f".{{0,40}}(?:{'|'.join(map(re.escape, marks))}).{{0,40}}", re.IGNORECASE)
    lowered = [mark.lower() for mark in marks]
    return {
        place: pattern.search(text)[0]
        for place, text in texts.items()
        if any(mark in text.lower() for mark in lowered)
    }
