"""Who is this? Every bot name and every person is one author, and all else refers to its key.

A session has an audience, which is the host unless `seen_by` says otherwise. Whatever is read
through the session has the names, and only the fields, that this audience may see.
"""

import re
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from sqlmodel import Session, col, select

from ninehole.rules.spelling import plain_choice, unknown
from ninehole_server.model.bots import SAMPLES
from ninehole_server.model.people import HOST, Audience, Member, id_key
from ninehole_server.store.damage import check_rows
from ninehole_server.store.documents import parse
from ninehole_server.store.tables import Author
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import first_free, spellings
from ninehole_server.util.text import listed, shell_line

_RANDOM_NAME = re.compile(r"Entrant \d{5}")


class Authors:
    """All the authors of a store. Without a session it only shows what names people would get."""

    def __init__(
        self, rows: Iterable[Author] = (), audience: Audience = HOST, session: Session | None = None
    ) -> None:
        self.rows, self.audience, self._session = list(rows), audience, session
        self.note_changes()

    def note_changes(self) -> None:
        """Call this after a change to a name, an id or a merge."""
        self._by_key = {row.id: row for row in self.rows}
        self._by_id = {id_key(row.person_id): row for row in self.rows if row.person_id}
        self._by_name = {name: row for row in self.rows for name in row.former_names}
        self._by_name |= {row.name: row for row in self.rows}
        self._forget_shown_names()

    def _forget_shown_names(self) -> None:
        for cached in ("names", "_people"):
            vars(self).pop(cached, None)

    def __getitem__(self, key: int | None) -> Author:
        return self._by_key[key]

    def owner(self, author: Author) -> Author:
        """The author itself, or the one that it was merged into."""
        return author if author.merged_into is None else self.owner(self[author.merged_into])

    def merged_with(self, author: Author) -> list[Author]:
        """The author, and all that were merged into it."""
        return [row for row in self.rows if self.owner(row) is author]

    def named(self, name: str) -> Author | None:
        """The one that a bot which is entered under this name belongs to."""
        return self.owner(self._by_name[name]) if name in self._by_name else None

    def with_id(self, id: str) -> Author | None:
        return self._by_id.get(id_key(id))

    def is_person(self, key: int | None) -> bool:
        return self.owner(self[key]).id in self._people

    def name_of(self, key: int | None) -> str:
        return self.names[self.owner(self[key]).id]

    @cached_property
    def names(self) -> dict[int | None, str]:
        """By key, for the audience. No two are the same, and a sample always has its own."""
        owners = [row for row in self.rows if row.merged_into is None]
        if not self.audience.public:
            return {row.id: row.name for row in owners}
        taken: dict[str, int | None] = {}
        for row in (row for row in owners if row.id not in self._people):
            is_hidden = self.audience.numbered_bots and row.name not in SAMPLES
            taken[f"Bot {row.id}" if is_hidden else row.name] = row.id
        for row in (row for row in owners if row.id in self._people):
            wanted = row.real_name or row.name
            if self.audience.display_names:
                wanted = str(self._people[row.id].display_name)
            free = first_free(wanted, " ({})", lambda name: name in taken or name in SAMPLES)
            taken[free] = row.id
        return {key: name for name, key in taken.items()}

    @cached_property
    def _people(self) -> dict[int | None, Author]:
        """By key: the author if it is a person, or else a person who was merged into it."""
        people = [row for row in self.rows if row.display_name]
        merged = {self.owner(row).id: row for row in people}
        return merged | {row.id: row for row in people if row.merged_into is None}

    @property
    def has_people(self) -> bool:
        return bool(self._people)

    def find(self, typed: str, merged: bool = False) -> Author | None:
        """By a name, an id or a display name. The public know only the names that they are shown.

        With `merged`, it does not go on to the author that the one found was merged into.
        """
        if self.audience.public:
            return next((self[key] for key, name in self.names.items() if name == typed), None)
        found = self.with_id(typed) or self._by_name.get(typed) or self._in_any_spelling(typed)
        return self.owner(found) if found and not merged else found

    def require(self, typed: str, what: str = "bot", merged: bool = False) -> Author:
        if (found := self.find(typed, merged)) is None:
            raise InputError(unknown(what, typed, self.names.values()))
        return found

    def _in_any_spelling(self, typed: str) -> Author | None:
        wanted = typed.casefold()
        people = [
            row
            for row in self.rows
            if row.display_name
            and wanted in (row.display_name.casefold(), (row.real_name or row.name).casefold())
        ]
        if len(names := sorted({self.owner(row).name for row in people})) > 1:
            raise InputError(f'"{typed}" could be {listed(names, "or")}. Give the id')
        files = filter(None, map(self._by_name.get, spellings(typed)))
        return people[0] if people else next(files, None)

    def add(self, name: str, display_name: str | None = None) -> Author:
        """If the name is taken, the new author gets one like it."""
        name = first_free(name, " ({})", self._by_name.__contains__)
        self.rows.append(author := Author(name=name, display_name=display_name))
        if self._session:
            self._session.add(author)
            self._session.flush()
        self._by_key[author.id] = self._by_name[name] = author
        self._forget_shown_names()
        return author

    def require_free(self, name: str, author: Author) -> None:
        """The author may take back a name that it once had, but not one of anybody else's."""
        holder = self._by_name.get(name, author)
        if (owner := self.owner(holder)) is not author:
            merge = shell_line(["ninehole", "merge", author.name, owner.name])
            raise InputError(f"the name {name} is taken. If they are one entrant: {merge}")
        if holder is not author and holder.name == name:
            raise InputError(f"{name} is kept for the entrant that was merged into {author.name}")

    def for_bot(self, name: str) -> Author:
        return self.named(name) or self.add(name)

    def enrol(self, members: Sequence[Member]) -> list[Author]:
        """The author of each. It is added if it is new, and takes any edits to the roster."""
        known = list(map(self._known_as, members))
        to_name = [not a or _needs_name(a, m) for m, a in zip(members, known, strict=True)]
        namesakes = Counter(m.name for m, needed in zip(members, to_name, strict=True) if needed)
        for author, needed in zip(known, to_name, strict=True):
            if author and needed:  # All let go first, as two may have swapped their names.
                for name in (author.name, *author.former_names):
                    self._by_name.pop(name, None)
        display_names, authors = {row.display_name for row in self.rows}, []
        for member, author, needed in zip(members, known, to_name, strict=True):
            if needed:
                author = self._give_name(author, member, shared=namesakes[member.name] > 1)
            assert author
            if author.person_id in member.other_ids and not self.with_id(member.id):
                author.person_id = member.id
            is_random = _RANDOM_NAME.fullmatch(author.display_name or "")
            if member.on_roster and (
                member.display_name or (member.display_name == "" and not is_random)
            ):
                author.display_name = member.display_name
            while not author.display_name:
                random_name = f"Entrant {10_000 + secrets.randbelow(90_000)}"
                author.display_name = None if random_name in display_names else random_name
            display_names.add(author.display_name)
            authors.append(author)
        self.note_changes()
        return authors

    def _known_as(self, member: Member) -> Author | None:
        if member.author is not None:
            return self[member.author]
        if member.id:
            others = filter(None, map(self.with_id, member.other_ids))
            namesakes = (author for author in others if author.real_name == member.name)
            return self.with_id(member.id) or next(namesakes, None)
        same = (row for row in self.rows if row.real_name == member.name and not row.person_id)
        named = self._by_name.get(member.name)
        return named if named and named.real_name else next(same, None)

    def _give_name(self, author: Author | None, member: Member, shared: bool) -> Author:
        """Someone new takes over the bot that has their name or id, unless it is another's."""
        name, holder = member.name, self._by_name.get(member.name)
        is_clear = not (shared or plain_choice(name) in SAMPLES)
        for found in (holder if is_clear else None, self._by_name.get(member.id)):
            if not author and found and found.name in (name, member.id) and _is_unclaimed(found):
                author = found
                del self._by_name[found.name]
        if name in self._by_name or not is_clear:
            name = f"{name:.50} ({member.id:.40})" if member.id else f"{name:.90} (2)"
            name = first_free(name, " ({})", self._by_name.__contains__)
        author = author or self.add(name)
        author.name, author.real_name, author.former_names = name, member.name, []
        author.person_id = author.person_id or member.id or None
        self._by_name[name] = author
        return author


def _is_unclaimed(author: Author) -> bool:
    """Somebody who joined an arena chose their own name, so that proves nothing."""
    joined = author.display_name and not author.real_name
    return not (author.person_id or joined or author.name in SAMPLES)


def _needs_name(author: Author, member: Member) -> bool:
    """A name that the host has given by `rename` stays until the roster has a new one."""
    if author.deleted or not member.on_roster or member.name in author.former_names:
        return False
    fits = author.name == member.name or author.name.startswith(f"{member.name:.50} (")
    return member.name != author.real_name or not fits


def authors_in(session: Session) -> Authors:
    """They are read once in a transaction."""
    audience = session.info.get("audience", HOST)
    if (authors := session.info.get("authors")) is None:
        check_rows(session, "author")
        rows = session.exec(select(Author).order_by(col(Author.id))).all()
        for row in rows:
            parse(list[str], row.former_names, f"table author, id {row.id}: former_names")
        authors = session.info["authors"] = Authors(rows, audience, session)
    elif authors.audience != audience:
        authors = session.info["authors"] = Authors(authors.rows, audience, session)
    found: Authors = authors
    return found


@contextmanager
def seen_by(session: Session, audience: Audience) -> Iterator[None]:
    before, session.info["audience"] = session.info.get("audience", HOST), audience
    try:
        if audience.numbered_bots and not authors_in(session).has_people:
            raise InputError("--display-names: they come from a roster, and none has been used")
        yield
    finally:
        session.info["audience"] = before
