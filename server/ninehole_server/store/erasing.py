"""Erases a person. Their matches stay, under a name that says nothing."""

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import Any

from sqlmodel import Session, col, delete, select, tuple_, update

from ninehole_server.model.bots import BotVersion, split_version
from ninehole_server.model.tournaments import ANONYMOUS_SEAT
from ninehole_server.store.arena_tables import Account, Arena, Submission
from ninehole_server.store.authors import authors_in
from ninehole_server.store.loading import REPLACED
from ninehole_server.store.tables import (
    Author,
    Blob,
    Entry,
    Fault,
    Game,
    Match,
    Omission,
    Output,
    Participant,
    Seat,
    Tournament,
    Version,
    VersionFile,
)
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.store.versions import launch_of
from ninehole_server.util.names import squashed

_NO_LAUNCH = launch_of(BotVersion.external(""))
_SHORTEST_WORD = 3  # A shorter id or name, such as 7, is as likely to mean something else.
# Text that the host, or somebody else's bot, may have put their name in.
_REASONS: list[Any] = [Tournament.void_reason, Entry.void_reason, Omission.cause, Account.banned]
_TITLES: list[Any] = [Tournament.name, Arena.notice]  # A number here, as in CS 101, is no id.


def erase(session: Session, author: Author) -> list[int]:
    """Returns the tournaments whose deals derive from their name, and so no longer verify."""
    authors = authors_in(session)
    people = authors.merged_with(author)
    keys = [person.id for person in people]
    words = {word for person in people if not person.deleted for word in _names_and_ids(person)}
    versions = select(Version.id).where(Version.author_id == author.id)
    entries = session.exec(select(Entry).where(col(Entry.version_id).in_(versions))).all()
    files = {path for entry in entries for path in _paths_of(entry)}
    named = [entry for entry in entries if not ANONYMOUS_SEAT.fullmatch(entry.name)]

    for person in people:
        name = f"Deleted {person.id}"
        erased = Author(name=name, display_name=name, deleted=True)
        for column in Author.model_fields.keys() - {"id", "merged_into"}:
            setattr(person, column, getattr(erased, column))
    authors.note_changes()
    _erase_seat_names(session, named)
    for entry in entries:
        _erase_entry(session, entry)
    accounts = select(Account.id).where(col(Account.author_id).in_(keys))
    session.exec(delete(Submission).where(col(Submission.account_id).in_(accounts)))
    session.exec(delete(Account).where(col(Account.author_id).in_(keys)))
    _erase_participation(session, keys)
    own = col(Version.author_id) == author.id
    session.exec(update(Version).where(own).values(params={}, launch=_NO_LAUNCH, likenesses={}))
    session.exec(delete(VersionFile).where(col(VersionFile.version_id).in_(versions)))
    session.exec(delete(Blob).where(col(Blob.hash).not_in(select(VersionFile.blob_hash))))
    _erase_mentions(session, words, files, author.name)
    return sorted({entry.tournament_id for entry in named})


def _erase_participation(session: Session, keys: list[int | None]) -> None:
    """If a team was left out, that stays on record, as its members' grades rest on it."""
    own = col(Omission.author_id).in_(keys)
    of_a_team = select(Participant).where(Participant.team_id == Omission.author_id).exists()
    session.exec(delete(Omission).where(own, ~of_a_team))
    cause = "its team's submission was erased"
    session.exec(update(Omission).where(own).values(cause=cause, plays_like=None))
    took_part = update(Participant).where(col(Participant.author_id).in_(keys))
    session.exec(took_part.values(on_roster=False, late=False, team_id=None))


def _names_and_ids(person: Author) -> list[str]:
    words = person.name, person.real_name, person.display_name, person.person_id
    return list(filter(None, [*words, *person.former_names]))


def _paths_of(entry: Entry) -> list[str]:
    origin, file = entry.launch["origin"].replace("\\", "/"), entry.launch["entry"]
    return [origin, f"{origin}/{file}"]


def _erase_seat_names(session: Session, entries: Iterable[Entry]) -> None:
    """A later version has the first one's seat name and then its number, as a gauntlet needs."""
    firsts: dict[tuple[int, str], int] = {}
    for entry in sorted(entries, key=lambda entry: entry.number):
        base, version = split_version(entry.name)
        seat = f"erased-{firsts.setdefault((entry.tournament_id, base), entry.number)}"
        tournament = session.get_one(Tournament, entry.tournament_id)
        if lobby := tournament.lobby:
            seats = {name: token for name, token in lobby["seats"].items() if name != entry.name}
            tournament.lobby = lobby | {"seats": seats}
        entry.name = seat if version is None else f"{seat}@{version}"


def _erase_entry(session: Session, entry: Entry) -> None:
    session.exec(delete(Game).where(col(Game.tournament_id) == entry.tournament_id))
    entry.launch, entry.output, entry.void_reason = _NO_LAUNCH, "", None
    entry.ending = "@" if (entry.ending or "").startswith("@") else ""
    if entry.withdrawn and entry.replaced_by is None:
        entry.withdrawn = "it was withdrawn"
    elif entry.withdrawn:
        entry.withdrawn = REPLACED
    own = Match.tournament_id == entry.tournament_id, Seat.entry_number == entry.number
    seats = select(Seat.match_id, Seat.seat).join(Match).where(*own)
    for table, change in (
        (Output, delete(Output)),
        (Fault, update(Fault).values(detail="", trace="")),
    ):
        session.exec(change.where(tuple_(table.match_id, table.seat).in_(seats)))
    if (tournament := session.get_one(Tournament, entry.tournament_id)).format == "duel":
        tournament.outcome = find_tournament(session, str(tournament.id)).outcome  # With new names.


def _erase_mentions(session: Session, words: set[str], files: set[str], new: str) -> None:
    """In other rows. Someone else who has the same name keeps it."""
    words = {word for word in words if len(word) >= _SHORTEST_WORD}
    pattern, names = _any_of(words), _any_of(word for word in words if not word.isdecimal())
    for column in _REASONS:
        _replace_in(session, column, pattern, new)
    for column in _TITLES:
        _replace_in(session, column, names, new)
    in_file_names = {squashed("".join(order)) for w in words for order in _orders(w)}

    def is_theirs(folder: str, argument: str) -> bool:
        path = posixpath.normpath(posixpath.join(folder, argument).replace("\\", "/"))
        parts = set(map(squashed, re.split(r"[/\\_.@:]", argument)))
        return bool(path in files or pattern.search(argument) or parts & in_file_names)

    _erase_arguments(session, is_theirs)


def _replace_in(session: Session, column: Any, pattern: re.Pattern[str], new: str) -> None:
    for text in session.exec(select(column).distinct()).all():
        if text and pattern.search(text):
            changed = {column.key: pattern.sub(new, text)}
            session.exec(update(column.class_).where(column == text).values(changed))


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    """As whole words, in any case."""
    either = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])", re.IGNORECASE)


def _orders(name: str) -> list[list[str]]:
    """A file's name may have the last name first."""
    words = name.split()
    return [words[at:] + words[:at] for at in range(len(words))]


def _erase_arguments(session: Session, is_theirs: Callable[[str, str], bool]) -> None:
    """Their files, as they were typed. A flag that named the tournament is not needed again."""
    for tournament in session.exec(select(Tournament).where(Tournament.format != "arena")):
        kind = dict(tournament.kind or {})
        if "flags" in kind:
            kind["flags"] = {key: value for key, value in kind["flags"].items() if key != "name"}
            others = [a for a in kind["arguments"] or () if not is_theirs(kind["folder"], a)]
            if len(others) < len(kind["arguments"] or ()):
                kind["arguments"] = (
                    others if len(others) > 1 else None
                )  # One would face the samples.
        elif kind.get("typed") and is_theirs("", kind["typed"]):
            kind["typed"] = None
        tournament.kind = kind or tournament.kind
