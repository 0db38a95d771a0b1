"""Each stored version of a bot, with its duels."""

from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, select

from ninehole_server.ratings.ladder import Version
from ninehole_server.store import tables
from ninehole_server.store.authors import authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.documents import Launch, parse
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


def version_histories(session: Session) -> list[VersionHistory]:
    """A person at the keyboard and a remote bot have no files, and are left out."""
    check_rows(session, "version")
    authors, histories = authors_in(session), {}
    for row in session.exec(select(tables.Version)):
        version = Version(authors.name_of(row.author_id), row.number)
        launch = parse(Launch, row.launch, f"table version, id {row.id}: launch")
        if launch["entry"] or launch["command"]:
            histories[version] = VersionHistory(*version, row.hash, row.created_at, row.params, [])
    for tournament in all_tournaments(session):
        is_void = tournament.void or tournament.voided
        if not is_void and (outcome := outcome_of(session, tournament)):
            first, second, *_ = (Version(e.bot, e.version) for e in tournament.entries.values())
            if first in histories:
                histories[first].duels.append(_from_one_side(outcome, second, 1))
            if second in histories and second != first:
                histories[second].duels.append(_from_one_side(outcome, first, -1))
    return [histories[version] for version in sorted(histories)]


def _from_one_side(outcome: dict[str, Any], rival: Version, sign: int) -> DuelSummary:
    """`sign` is 1 for the first bot's side, and -1 for the second's."""
    results = dict(zip(("first", "second")[::sign], ("better", "worse"), strict=True))
    result = results.get(outcome["verdict"], outcome["verdict"])
    figures = sign * outcome["margin"], outcome["margin_error"], outcome["matches"]
    faults = (bot["faults"] for bot in outcome["bots"][::sign])
    return DuelSummary(outcome["tournament"], str(rival), result, *figures, *faults)
