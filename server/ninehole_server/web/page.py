"""Putting the page together."""

import base64
import hashlib
import time
from importlib.resources import files
from typing import TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from sqlmodel import Session

from ninehole_server.model.titles import rules_title
from ninehole_server.ratings.fit import MEAN
from ninehole_server.store.finding import notable_matches
from ninehole_server.store.ladders import rated_games
from ninehole_server.store.matches import records_among, results_of
from ninehole_server.store.reports import report_on
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.util.text import count, escape_controls
from ninehole_server.web.charts import interval_scale
from ninehole_server.web.faults import for_outsiders, troubles_in
from ninehole_server.web.ladders import ladders_for
from ninehole_server.web.leaders import Leaders
from ninehole_server.web.replays import shown_match

MOST_STANDINGS = 1000
_PACKAGE = "ninehole_server.web"


def write_page(
    out: TextIO, session: Session, tournament: StoredTournament, with_ladder: bool = False
) -> None:
    report = report_on(session, tournament)
    notable = notable_matches(session, report)
    records = records_among(session, tournament, [each.match.key for each in notable])
    troubles, troubled = troubles_in(session, report)
    games = rated_games(session) if with_ladder else []
    style, script = map(_asset, ("page.css", "replay.js"))
    page = _environment().get_template("page.html")
    out.write(
        page.render(
            tournament=tournament,
            started=time.strftime("%Y-%m-%d", time.localtime(tournament.started_at)),
            rules_title=rules_title,
            standings=report.standings[:MOST_STANDINGS],
            leaders=Leaders(report, results_of(session, tournament)),
            troubles=troubles,
            troubled=troubled,
            skipped=list(map(for_outsiders, tournament.skipped)),
            replays=[
                (each, shown_match(record, tournament.rules, each.kind == "faults"))
                for each, record in zip(notable, filter(None, records), strict=True)
            ],
            games=len(games),
            ladders=ladders_for(tournament, games) if with_ladder else None,
            style=style,
            script=script,
            policy=f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
            "img-src data:; base-uri 'none'; form-action 'none'",
        )
    )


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
    environment.filters |= {"counted": count, "number": "{:,}".format, "elo": "{:.0f}".format}
    environment.globals |= {"interval_scale": interval_scale, "MEAN": MEAN}
    return environment


def _asset(name: str) -> str:
    return (files(_PACKAGE) / "templates" / name).read_text(encoding="utf-8")


def _source(code: str) -> str:
    """How a Content-Security-Policy allows this inline code, and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
