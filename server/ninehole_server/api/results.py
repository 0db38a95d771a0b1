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
from ninehole_server.api import display, frames
from ninehole_server.export.matches import match_document
from ninehole_server.export.reports import standings_document
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.walk import position_at
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.database import reading
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.matches import records_of
from ninehole_server.store.reports import Report
from ninehole_server.store.tournaments import StoredTournament, find_tournament
from ninehole_server.util.errors import InputError, RunError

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


class _Result:
    tournament: str

    def __init__(self, db: Path, report: Report, document: Mapping[str, Any]) -> None:
        self._db, self._report, self._document = db.absolute(), report, _from_json(document, dict)
        self.tournament = str(report.tournament.id)
        vars(self).update(_from_json(document, _Fields))

    @cached_property
    def standings(self) -> list[Any]:
        rows: list[Any] = _from_json(standings_document(self._report), _Fields)["standings"]
        return rows

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return copy.deepcopy(self._document)

    def to_frame(self, table: str = "standings") -> "pandas.DataFrame":
        """A pandas frame of the "standings", "matches", "holes" or "moves"."""
        if table == "standings":
            return frames.frame_of(table, self._report, ())
        with reading_at_length(self._db) as session:
            stored = find_tournament(session, self.tournament)  # An update may have added bots.
            report = replace(self._report, tournament=stored)
            return frames.frame_of(table, report, self._records(session, stored))

    def _records(self, session: Session, stored: StoredTournament) -> Iterable[MatchRecord]:
        return records_of(session, stored)


class PlayedMatch(_Result):
    """One match. A notebook shows it as a replay."""

    id: str
    seats: list[str]
    totals: list[int]
    places: list[int]

    def __init__(self, db: Path, report: Report, record: MatchRecord) -> None:
        super().__init__(db, report, match_document(report.tournament, record))
        self._record = record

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

    def _records(self, session: Session, stored: StoredTournament) -> Iterable[MatchRecord]:
        return [self._record]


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
            return PlayedMatch(self._db, replace(self._report, tournament=stored), record)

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


def only_match_of(db: Path, report: Report) -> PlayedMatch:
    tournament = report.tournament
    if not tournament.matches:
        reasons = [f"{name} is withdrawn: {why}" for name, why in tournament.withdrawn.items()]
        raise RunError(f"the match could not be played: {'; '.join(reasons)}")
    with reading(db) as session:
        (record,) = records_of(session, tournament)
        return PlayedMatch(db, report, record)
