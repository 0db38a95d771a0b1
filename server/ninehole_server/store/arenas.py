"""Reading an arena's tables. No function here reads a match."""

from collections.abc import Collection
from dataclasses import astuple, fields

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from ninehole_server.ratings.pair_sums import Pair, PairSums
from ninehole_server.store.arena_tables import (
    Account,
    Arena,
    Meeting,
    Rating,
    RoundPart,
    Submission,
)
from ninehole_server.store.authors import authors_in
from ninehole_server.store.counting import VOID
from ninehole_server.store.damage import check_rows
from ninehole_server.store.documents import StoredRules, parse
from ninehole_server.store.tables import Entry, Participant, Tournament, Version
from ninehole_server.util.errors import InputError

# A duel that is over, and has no whole deal to show for it.
UNPLAYED_DUEL = sa.and_(
    col(Tournament.finished_at).is_not(None) | col(Tournament.void),
    func.coalesce(func.json_extract(Tournament.outcome, "$.matches"), 0) == 0,
)


def arena_in(session: Session) -> Arena | None:
    check_rows(session, "arena")
    if arena := session.exec(select(Arena)).first():
        parse(StoredRules, arena.rules, "table arena: rules")
    return arena


def require_arena(session: Session) -> Arena:
    if (arena := arena_in(session)) is None:
        raise InputError(
            "this database has no arena. Start one with `ninehole serve FILE`, where FILE is "
            "an arena's file or ninehole.toml"
        )
    return arena


def accounts_in(session: Session) -> list[Account]:
    check_rows(session, "account")
    return list(session.exec(select(Account).order_by(col(Account.id))))


def playing_versions(session: Session) -> list[tuple[Account, int, Rating]]:
    """Each account that is on the ladder, with the number and the rating of its version."""
    check_rows(session, "account")
    check_rows(session, "rating")
    chosen = (
        select(Account, Version.number, Rating)
        .join(Version, col(Version.id) == Account.version_id)
        .join(Rating, col(Rating.version_id) == Account.version_id)
        .where(col(Account.banned).is_(None), Account.admitted)
    )
    return list(session.exec(chosen.order_by(col(Account.id))))


def account_of(session: Session, author: int | None) -> Account | None:
    check_rows(session, "account", "author_id = :id", id=author)
    return session.exec(select(Account).where(Account.author_id == author)).first()


def rated_versions(session: Session, author: int | None) -> list[tuple[Version, Rating]]:
    """Those of one author that have been in the arena, newest first."""
    own = "author_id = :id"
    check_rows(session, "version", own, id=author)
    check_rows(session, "rating", f"version_id IN (SELECT id FROM version WHERE {own})", id=author)
    chosen = select(Version, Rating).join(Rating).where(Version.author_id == author)
    return list(session.exec(chosen.order_by(col(Version.number).desc())))


def class_entries(session: Session, author: int | None) -> list[tuple[Entry, Tournament, int]]:
    """An author's entries in tournaments of people, newest first, with their versions' numbers."""
    of_people = col(Tournament.id).in_(select(Participant.tournament_id))
    chosen = select(Entry, Tournament, Version.number).select_from(Entry).join(Tournament)
    chosen = chosen.join(Version).where(Version.author_id == author, of_people)
    return list(
        session.exec(chosen.order_by(col(Tournament.id).desc(), col(Version.number).desc()))
    )


def playing_the_same(session: Session, versions: Collection[int | None]) -> list[str]:
    """The entrants on the ladder who play the files of these versions, as a team's members do."""
    hashes = set(session.exec(select(Version.hash).where(col(Version.id).in_(versions))))
    return [
        authors_in(session).name_of(account.author_id)
        for account, _, _ in playing_versions(session)
        if not account.anchor and session.get_one(Version, account.version_id).hash in hashes
    ]


def has_a_copy(version: Version) -> bool:
    """Whether the store has all that is needed to start it."""
    launch = version.launch
    return bool(launch["entry"] or launch["command"]) and not launch["in_place"]


def extended_accounts(session: Session) -> list[Account]:
    """Those that have a deadline of their own, and are not shut out."""
    return [a for a in accounts_in(session) if a.deadline and a.admitted and a.banned is None]


def submissions_of(session: Session, account: Account, most: int | None = None) -> list[Submission]:
    """Newest first."""
    check_rows(
        session, "submission", "account_id = :id OR typeof(account_id) != 'integer'", id=account.id
    )
    own = select(Submission).where(Submission.account_id == account.id)
    return list(session.exec(own.order_by(col(Submission.id).desc()).limit(most)))


def why_unplayed(session: Session, duel: int | None, author: int) -> str | None:
    """`None` unless that duel is over, and has no match. Only the author may see it."""
    if not session.exec(select(Tournament.id).where(Tournament.id == duel, UNPLAYED_DUEL)).first():
        return None
    withdrawn = Entry.tournament_id == duel, col(Entry.withdrawn).is_not(None)
    found = session.exec(select(Version, Entry.withdrawn).join(Entry).where(*withdrawn))
    reasons = [
        f"Version {version.number} was withdrawn: {why}"
        if version.author_id == author
        else "Another bot at the table could not play."
        for version, why in found
    ]
    return "\n".join(reasons) or "The fault was the host's, and not your bot's."


def history_of(session: Session, versions: Collection[int | None], most: int) -> list[RoundPart]:
    """Their latest rounds, oldest first."""
    own = select(RoundPart).where(col(RoundPart.version_id).in_(versions))
    latest = own.order_by(col(RoundPart.tournament_id).desc()).limit(most)
    return list(session.exec(latest))[::-1]


def save_meetings(session: Session, round: int, sums: dict[Pair, PairSums]) -> None:
    names = "first_id", "second_id", "tournament_id", *(each.name for each in fields(PairSums))
    rows = [
        dict(zip(names, (*pair, round, *astuple(own)), strict=True)) for pair, own in sums.items()
    ]
    if rows:
        session.connection().execute(sa.insert(Meeting), rows)


def check_sums(session: Session) -> None:
    """There are so many that they are checked only as the arena starts, and not on every read."""
    for table in ("meeting", "round_part"):
        check_rows(session, table)


def sums_by_pair(session: Session, version: int | None = None) -> dict[Pair, PairSums]:
    """Over all rounds, of one version or of all. Whatever has been voided is left out."""
    pair, round = (col(Meeting.first_id), col(Meeting.second_id)), col(Meeting.tournament_id)
    entries = sa.select(col(Entry.tournament_id), col(Entry.version_id)).join(Tournament)
    counted: list[sa.ColumnElement[bool]] = [
        sa.tuple_(round, each).not_in(entries.where(VOID)) for each in pair
    ]
    if version is not None:
        counted.append((pair[0] == version) | (pair[1] == version))
    totals = (func.sum(getattr(Meeting, each.name)) for each in fields(PairSums))
    rows = session.connection().execute(sa.select(*pair, *totals).where(*counted).group_by(*pair))
    return {(first, second): PairSums(*sums) for first, second, *sums in rows}
