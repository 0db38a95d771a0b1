"""What the API's functions return. Each result has the fields of a command's `--json`."""

import copy
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlmodel import Session

from ninehole import View
from ninehole.rules.checks import shown
from ninehole_server.api import queries
from ninehole_server.formats import format_of
from ninehole_server.judge.summary import Summary
from ninehole_server.judge.wording import comment_on
from ninehole_server.model.matches import MatchRecord
from ninehole_server.notebook import display, frames
from ninehole_server.replay.walk import position_at
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.database import reading
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.matches import records_of
from ninehole_server.store.reports import Report
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.store.versions import load_version
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.views.matches import match_document
from ninehole_server.views.reports import standings_document
from ninehole_server.views.workbench import review_document, tuning_document
from ninehole_server.workbench.as_tests import Case, as_tests

if TYPE_CHECKING:
    import pandas


class _Fields(dict[str, Any]):
    """A JSON object whose keys can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f'there is no field "{name}". The fields are {", ".join(self)}')
        return self[name]


def _from_json(document: Mapping[str, Any], kind: type[dict[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(json.dumps(document), object_hook=kind)
    return fields


class _Document:
    tournament: str

    def __init__(self, db: Path, tournament: int, document: Mapping[str, Any]) -> None:
        self._db, self._document = db.absolute(), _from_json(document, dict)
        self.tournament = str(tournament)
        vars(self).update(_from_json(document, _Fields))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return copy.deepcopy(self._document)


class _Result(_Document):
    def __init__(self, db: Path, report: Report, document: Mapping[str, Any]) -> None:
        super().__init__(db, report.tournament.id, document)
        self._report = report

    @cached_property
    def standings(self) -> list[Any]:
        rows: list[Any] = _from_json(standings_document(self._report), _Fields)["standings"]
        return rows

    def to_frame(self, table: str = "standings") -> "pandas.DataFrame":
        """A pandas frame of the "standings", "matches", "holes" or "moves"."""
        if table == "standings":
            return frames.frame_of(table, self._report, ())
        with reading_at_length(self._db) as session:
            stored, records = self._matches(session)
            return frames.frame_of(table, replace(self._report, tournament=stored), records)

    def _matches(self, session: Session) -> tuple[StoredTournament, Iterable[MatchRecord]]:
        stored = find_tournament(session, self.tournament)  # An update may have added bots.
        return stored, records_of(session, stored)


class PlayedMatch(_Result):
    """One match. A notebook shows it as a replay."""

    id: str
    seats: list[str]
    totals: list[int]
    places: list[int]

    def __init__(
        self, db: Path, report: Report, stored: StoredTournament, record: MatchRecord
    ) -> None:
        super().__init__(db, report, match_document(stored, record))
        self._stored, self._record = stored, record

    def view(self, hole: int, move: int) -> View:
        """What the mover was given. Holes count from 0, and so do the moves of each hole."""
        holes = self._document["holes"]
        if hole not in range(len(holes)):
            raise InputError(f"hole: must be from 0 to {len(holes) - 1}, not {hole!r}")
        moves = len(holes[int(hole)]["moves"])
        if move not in range(moves):
            raise InputError(f"move: hole {hole} has moves 0 to {moves - 1}, and no {move!r}")
        return position_at(self._record, self._report.tournament.rules, hole, move)

    def __repr__(self) -> str:
        return display.match_as_text(self._report.tournament, self._record)

    def _repr_html_(self) -> str:
        return display.match_as_html(self._report.tournament, self._record)

    def _matches(self, session: Session) -> tuple[StoredTournament, Iterable[MatchRecord]]:
        return self._stored, [self._record]


class _ManyMatches(_Result):
    finished: bool
    matches: int

    def match(self, id: str) -> PlayedMatch:
        """One of its matches, by its id or the start of that."""
        if not isinstance(id, str):
            raise InputError(
                f'a match\'s id is text such as "8b3fe2a1c0", not {shown(id)}. '
                'The ids are in to_frame("matches").match'
            )
        with reading(self._db) as session:
            stored, record = find_match(session, id, self.tournament)
            return PlayedMatch(self._db, self._report, stored, record)

    def __repr__(self) -> str:
        return display.as_text(display.summary_of(self._report))

    def _repr_html_(self) -> str:
        return display.as_html(display.summary_of(self._report))


class TournamentResult(_ManyMatches):
    """A tournament. It shows as its standings."""

    def __init__(self, db: Path, report: Report) -> None:
        super().__init__(db, report, standings_document(report))


class DuelResult(_ManyMatches):
    """A duel. `margin` is in points a hole, and is above 0 if the first bot is ahead."""

    verdict: str
    margin: float
    margin_error: float

    def __init__(self, db: Path, report: Report) -> None:
        assert report.duel
        super().__init__(db, report, report.duel)


class TuningResult(_Document):
    """A tuning. `params` is its best estimate, and `gain` says whether that was confirmed."""

    params: dict[str, Any]
    matches: int
    gain: bool
    finished: bool
    confirmation: Any

    def __init__(self, db: Path, report: Report) -> None:
        self._stored = stored = report.tournament
        duel = queries.confirmation(db, stored.id)
        super().__init__(db, stored.id, tuning_document(stored, duel))
        self.params = self.to_dict()["params"]

    def __repr__(self) -> str:
        return display.as_text(display.summary_of_tuning(self._stored, self._document))

    def _repr_html_(self) -> str:
        return display.as_html(display.summary_of_tuning(self._stored, self._document))


class ReviewResult(_Document):
    """What a bot gives away, in points a hole. In each list, the dearest comes first.

    With no `measured_matches`, the total is only the judge's opinion, and has no interval.
    """

    cost_per_hole: float
    cost_error: float | None
    cost_low: float | None
    cost_high: float | None
    measured_matches: int
    opinion_per_hole: float
    kinds: list[Any]
    worst: list[Any]

    def __init__(self, db: Path, stored: StoredTournament, summary: Summary) -> None:
        super().__init__(db, stored.id, review_document(stored, summary))
        self._stored, self._summary = stored, summary

    def view(self, number: int = 0) -> View:
        """What the bot was given for one of its `worst` moves."""
        if number not in range(len(self.worst)):
            raise InputError(f"there are {len(self.worst)} worst moves, from 0, and no {number!r}")
        return self._summary.worst[number].view

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each of the bot's moves, with its position, cost and every action's value."""
        return frames.frame_of_review(self._summary)

    def _as_tests(self) -> str:
        stored, summary = self._stored, self._summary
        entry = stored.entries[summary.bot]
        with reading(self._db) as session:
            bot = load_version(session, entry.version_id, entry.launch)
        if summary.only:
            key = summary.only[0].key
            tuned = format_of(stored).params_in(key, key.seats.index(summary.bot))
            bot = replace(bot, params=tuned or bot.params)
        cases = [
            Case(each.match, each.hole, each.move, each.view, comment_on(each), each.nearly_best)
            for each in summary.worst
        ]
        return as_tests(bot, cases)

    def __repr__(self) -> str:
        return display.review_as_text(self._summary)

    def _repr_html_(self) -> str:
        return display.review_as_html(self._summary)


def only_match_of(db: Path, report: Report) -> PlayedMatch:
    tournament = report.tournament
    if not tournament.matches:
        reasons = [f"{name} is withdrawn: {why}" for name, why in tournament.withdrawn.items()]
        raise RunError(f"the match could not be played: {'; '.join(reasons)}")
    with reading(db) as session:
        (record,) = records_of(session, tournament)
        return PlayedMatch(db, report, tournament, record)
