"""Fills in a template. Text from bots and users is escaped."""

import base64
import hashlib
import re
import secrets
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ninehole_server.judge.wording import amount_heading, amount_words, move_words, review_lines
from ninehole_server.model.stages import explanations, result_word
from ninehole_server.model.titles import LEAD_NOTE, hole_title, rules_title
from ninehole_server.ratings.fit import MEAN
from ninehole_server.util.text import count, elo_text, escape_controls, signed
from ninehole_server.web.charts import interval_scale, scale_of
from ninehole_server.web.folders import without_folders
from ninehole_server.web.replays import with_faces

_PACKAGE = "ninehole_server.web"


def render(template: str, site: Mapping[str, object] | None = None, **values: object) -> str:
    """The style and the script are put inside the page, whose security policy allows no others.

    With `site`, it is a page of the server, and may send forms to that.
    """
    style, script = _asset("page.css"), _asset("replay.js")
    if site:
        style, script = style + _asset("site/site.css"), script + _asset("site/site.js")
        style, script = style + _asset("site/game.css"), script + _asset("site/game.js")
    policy = (
        f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "img-src data:; base-uri 'none'; "
    ) + ("form-action 'self'; connect-src 'self'" if site else "form-action 'none'")
    page = _environment().get_template(template)
    return page.render(style=style, script=script, policy=policy, site=site, **values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Markup is a subclass of str, and is the templates' own.
        finalize=lambda value: escape_controls(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {"counted": count, "number": "{:,}".format, "elo": elo_text}
    environment.filters |= {"signed": signed, "breakable": _breakable, "faces": with_faces}
    environment.filters |= {"without_folders": without_folders}
    environment.filters["bot_path"] = _bot_path
    environment.filters["first_word"] = lambda text: text.partition(" ")[0]
    environment.globals["once"] = _once
    review_words = move_words, review_lines, amount_heading, amount_words
    helpers = scale_of, rules_title, hole_title, explanations, result_word, *review_words
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.globals |= {"interval_scale": interval_scale, "MEAN": MEAN, "LEAD_NOTE": LEAD_NOTE}
    return environment


def _once() -> Markup:
    """The field by which `once.py` knows a form that is sent again."""
    return Markup('<input type="hidden" name="once" value="{}">').format(secrets.token_hex(16))


def _bot_path(name: str, version: int | None = None) -> str:
    path = f"/bots/{quote(name, safe='')}"
    return f"{path}?version={version}" if version else path


def _breakable(name: str) -> Markup:
    """A line may then break after a _ or the like, and never within a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[_.,:=@/])(?=\w)", escape_controls(name)))


@cache
def _asset(name: str) -> str:
    return (files(_PACKAGE) / "templates" / name).read_text(encoding="utf-8")


def _source(code: str) -> str:
    """How a Content-Security-Policy allows this inline code, and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
