"""Each stored version of a bot, with its duels."""

from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from ninehole_server.ratings.ladder import Version
from ninehole_server.store import tables
from ninehole_server.store.tournaments import all_tournaments


@dataclass(frozen=True)
class DuelResult:
    """From one side."""

    tournament: int
    rival: str
    result: str
    margin: float
    margin_error: float
    matches: int


@dataclass(frozen=True)
class VersionHistory:
    name: str
    number: int
    hash: str
    created_at: int
    params: dict[str, Any]
    duels: list[DuelResult]


def version_histories(session: Session, with_guests: bool = False) -> list[VersionHistory]:
    """People and remote bots have a version each, with no files."""
    rows = session.exec(
        select(tables.Version).order_by(tables.Version.name, col(tables.Version.number))
    )
    histories = {
        Version(v.name, v.number): VersionHistory(
            v.name, v.number, v.hash, v.created_at, v.params, []
        )
        for v in rows
        if v.launch["entry"] or v.launch["command"] or with_guests
    }
    for tournament in all_tournaments(session):
        if outcome := tournament.outcome:
            first, second, *_ = (Version(e.bot, e.version) for e in tournament.entries.values())
            for own, rival, sign in [(first, second, 1), (second, first, -1)][
                : 1 + (first != second)
            ]:
                results = dict(zip(("first", "second")[::sign], ("better", "worse"), strict=True))
                result = results.get(outcome["verdict"], outcome["verdict"])
                figures = sign * outcome["margin"], outcome["margin_error"], outcome["matches"]
                histories[own].duels.append(DuelResult(tournament.id, str(rival), result, *figures))
    return list(histories.values())
