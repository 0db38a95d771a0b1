"""Each stored version of a bot, with its duels."""

from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from ninehole_server.ratings.ladder import Version
from ninehole_server.store import tables
from ninehole_server.store.damage import check_rows
from ninehole_server.store.reports import outcome_of
from ninehole_server.store.tournaments import all_tournaments


@dataclass(frozen=True)
class DuelSummary:
    """A duel's result, from the side of one of its two bots."""

    tournament: str
    rival: str
    result: str
    margin: float
    margin_error: float
    matches: int
    faults: int
    rival_faults: int


@dataclass(frozen=True)
class VersionHistory:
    name: str
    number: int
    hash: str
    created_at: int
    params: dict[str, Any]
    duels: list[DuelSummary]


def version_histories(session: Session, with_external: bool = False) -> list[VersionHistory]:
    """People and remote bots are external. Each has one version, with no files."""
    check_rows(session, "version")
    in_order = select(tables.Version).order_by(tables.Version.name, col(tables.Version.number))
    histories = {}
    for row in session.exec(in_order):
        if row.launch["entry"] or row.launch["command"] or with_external:
            version = Version(row.name, row.number)
            histories[version] = VersionHistory(*version, row.hash, row.created_at, row.params, [])
    for tournament in all_tournaments(session):
        if outcome := outcome_of(session, tournament):
            first, second, *_ = (Version(e.bot, e.version) for e in tournament.entries.values())
            histories[first].duels.append(_from_one_side(outcome, second, 1))
            if second != first:
                histories[second].duels.append(_from_one_side(outcome, first, -1))
    return list(histories.values())


def _from_one_side(outcome: dict[str, Any], rival: Version, sign: int) -> DuelSummary:
    """`sign` is 1 for the first bot's side, and -1 for the second's."""
    results = dict(zip(("first", "second")[::sign], ("better", "worse"), strict=True))
    result = results.get(outcome["verdict"], outcome["verdict"])
    figures = sign * outcome["margin"], outcome["margin_error"], outcome["matches"]
    faults = (bot["faults"] for bot in outcome["bots"][::sign])
    return DuelSummary(outcome["tournament"], str(rival), result, *figures, *faults)
