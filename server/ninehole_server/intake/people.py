"""Decides whose each entry is, and the name that their versions are stored under."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ninehole_server.intake.downloads import Sender
from ninehole_server.intake.rosters import RosterRow
from ninehole_server.model.people import Member, id_key
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import squashed
from ninehole_server.util.text import listed

if TYPE_CHECKING:
    from ninehole_server.store.authors import Authors

_SHORTEST_IN_A_NAME = 4  # A shorter id must be the whole of a file's name, as bot_2.py is not 2's.
_MOST_WORDS = 20
_NUMBER_COLUMNS = {"Canvas": "Canvas ID", "Moodle": "Identifier"}


class Namesakes(InputError):
    """An entry fits several people, whom the message names."""


class Members:
    """The roster's rows, and then anyone else whose submission has an id."""

    def __init__(
        self, database: Path, roster: Sequence[RosterRow] = (), is_a_class: bool = False
    ) -> None:
        """It `is_a_class` if it has a roster, or if people are in it already."""
        self.warnings: list[str] = []
        self.has_roster, self.is_a_class = bool(roster), bool(roster) or is_a_class
        self._database = database
        self._by_id: defaultdict[str, set[str]] = defaultdict(set)
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._members: dict[str, Member] = {}
        self._without_ids: dict[str, Member] = {}
        for row in roster:
            key = id_key(row.member.id)
            for id in row.ids:
                for form in (id, id.partition("@")[0]):
                    self._by_id[id_key(squashed(form))].add(key)
            for form in _name_forms(row.member.name):
                self._by_name[form].add(key)
        self.add([row.member for row in roster])

    @property
    def all(self) -> tuple[Member, ...]:
        return *self._members.values(), *self._without_ids.values()

    def is_known(self, id: str) -> bool:
        """In a class, any id is taken for somebody's."""
        return self.is_a_class or self._authors.with_id(id) is not None

    def current(self, name: str) -> str:
        """What a bot is called now, if it has been renamed or merged."""
        author = self._authors.named(name) if self.all else None
        return author.name if author else name

    def with_id(self, id: str, name: str) -> Member:
        """For an entry to which the tournament file gives an `id`."""
        if id_key(id) not in self._members:
            self.add([Member(id, name, on_roster=False)])
        return self._members[id_key(id)]

    def stranger(self, name: str) -> Member:
        """For someone who sent a bot, and has no id."""
        if name not in self._without_ids:
            (self._without_ids[name],) = self._enrolled([Member("", name, on_roster=False)])
        return self._without_ids[name]

    def of_file(self, name: str) -> Member | None:
        """By an id or a name, which may be only a part of the file's name."""
        if merged := [m for m in self._members.values() if m.bot == self.current(name) != name]:
            return merged[0]
        words = list(filter(None, map(squashed, re.split(r"[\W_]+", name))))[:_MOST_WORDS]
        runs = {"".join(words[a:b]) for b in range(len(words) + 1) for a in range(b)}
        for forms in ({squashed(name)}, {run for run in runs if len(run) >= _SHORTEST_IN_A_NAME}):
            for index in (self._by_id, self._by_name):
                if keys := {key for form in forms for key in index.get(id_key(form), ())}:
                    return self._only(keys, "Put the id in the file's name")
        return None

    def of_senders(self, senders: Iterable[Sender]) -> dict[Sender, Member | InputError | None]:
        """By the number in the file's name, or else by the name."""
        found: dict[Sender, Member | InputError | None] = {}
        senders = list(senders)
        numbered = {sender: self._by_number(sender) for sender in senders}
        claimed = set().union(*numbered.values())
        for sender in senders:
            by_name = self._by_name.get(squashed(sender.name), set())
            if sender.system == "Canvas" and 2 * len(claimed) >= len(senders):
                by_name = set()  # The roster has Canvas's ids, so this is somebody else.
            keys = numbered[sender] or by_name - claimed
            advice = f'Put "{sender.id}" in a column "{_NUMBER_COLUMNS[sender.system]}" of theirs'
            try:
                found[sender] = self._only(keys, advice) if keys else None
            except InputError as error:
                found[sender] = error
        namesakes = Counter(sender.name for sender in senders)
        # Moodle's numbers change with each assignment, so they only tell namesakes apart.
        strangers = {
            sender: Member(self._free_id(sender), sender.name, on_roster=False)
            for sender in senders
            if found[sender] is None and (sender.system == "Canvas" or namesakes[sender.name] > 1)
        }
        self.add([m for m in strangers.values() if id_key(m.id) not in self._members])
        for sender in senders:
            if isinstance(member := strangers.get(sender) or found[sender], Member):
                key = id_key(member.id)
                found[sender] = self._members[key] = replace(self._members[key], late=sender.late)
        return found

    def add(self, members: Sequence[Member]) -> None:
        self._members |= {id_key(member.id): member for member in self._enrolled(members)}

    def _enrolled(self, members: Sequence[Member]) -> list[Member]:
        """With the names that their bots will be stored under."""
        found = zip(members, self._authors.enrol(members) if members else (), strict=True)
        return [replace(m, bot=self._authors.owner(a).name, author=a.id) for m, a in found]

    @cached_property
    def _authors(self) -> "Authors":
        """A copy, whose changes are not saved."""
        # Not at the top: the store is slow to load, and a run with no people does not need it yet.
        from ninehole_server.store.authors import Authors, authors_in
        from ninehole_server.store.database import NoDatabase, reading

        with suppress(NoDatabase), reading(self._database) as session:
            return Authors(authors_in(session).rows)
        return Authors()

    def _by_number(self, sender: Sender) -> set[str]:
        """A number that leads to one row, and a name that leads to another, agree by chance."""
        keys = self._by_id.get(id_key(squashed(sender.id)), set()) if sender.number else set()
        named = self._by_name.get(squashed(sender.name))
        return keys & named if named else keys

    def _free_id(self, sender: Sender) -> str:
        taken = sender.system == "Moodle" or id_key(sender.number) in self._by_id
        return f"{sender.system} {sender.number}" if taken else sender.number

    def _only(self, keys: set[str], advice: str) -> Member:
        found = [member for key, member in self._members.items() if key in keys]
        if len(found) > 1:
            people = listed([f"{member.name} (id {member.id})" for member in found], "or")
            raise Namesakes(f"on the roster, it could be {people}. {advice}")
        return found[0]


def _name_forms(name: str) -> set[str]:
    """Canvas puts the last name first, and it may be any number of words."""
    words = list(filter(None, map(squashed, name.replace(",", " ").split())))
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}
