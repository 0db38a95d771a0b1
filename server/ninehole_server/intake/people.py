"""Decides whose each entry is, and the name that their versions are stored under."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ninehole_server.intake.downloads import Sender
from ninehole_server.intake.locating import default_name, is_sample
from ninehole_server.intake.rosters import RosterRow, squashed
from ninehole_server.model.intake import Member, id_key
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import listed, shell_line

_SHORTEST_IN_A_NAME = 4  # A shorter id must be the whole of a file's name, as bot_2.py is not 2's.
_MOST_WORDS = 20
_NUMBER_COLUMNS = {"Canvas": "Canvas ID", "Moodle": "Identifier"}


class Members:
    """The roster's rows, and then anyone else whose submission has an id."""

    def __init__(self, database: Path, roster: Sequence[RosterRow] = ()) -> None:
        self.warnings: list[str] = []
        self.has_roster = bool(roster)
        self._database = database
        self._by_id: defaultdict[str, set[str]] = defaultdict(set)
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._members: dict[str, Member] = {}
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
        return tuple(self._members.values())

    def is_known(self, id: str) -> bool:
        return id_key(id) in self._by_id or id_key(id) in self._stored[0]

    def current(self, name: str) -> str:
        """What a bot is called now, if it has been renamed or merged."""
        return self._stored[1].get(name, name) if self._members else name

    def with_id(self, id: str, name: str) -> Member:
        """For an entry to which the tournament file gives an `id`."""
        if id_key(id) not in self._members:
            self.add([Member(id, name, on_roster=False)])
        return self._members[id_key(id)]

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
        """One that is stored keeps its bot's name. A new one gets its own name, if that is free."""
        if not members:
            return
        stored, former = self._stored
        owned = {member.bot for member in (*stored.values(), *self._members.values())}
        namesakes = Counter(m.name for m in members if id_key(m.id) not in stored)
        for member in members:
            if old := stored.get(id_key(member.id)):
                bot = old.bot
                if old.name == bot == former.get(member.name):  # The host has renamed them.
                    member = replace(member, name=bot)
                if member.on_roster and member.name not in (old.name, bot):
                    self.warnings.append(
                        f"Id {member.id} was {old.name}, and the roster now says {member.name}. "
                        f"Its results stay under {bot}. To change that: "
                        + shell_line(["ninehole", "rename", bot, member.name])
                    )
            else:
                bot = member.name
                is_clear = namesakes[bot] == 1 and not is_sample(bot)
                for attempt in range(len(owned) + len(former) + 2):
                    if (attempt or is_clear) and bot not in owned and bot not in former:
                        break
                    more = f", {attempt + 1}" * (attempt > 0)
                    bot = default_name(f"{member.name:.50} ({member.id:.40}{more})")
            owned.add(bot)
            self._members[id_key(member.id)] = replace(member, bot=bot)

    @cached_property
    def _stored(self) -> tuple[dict[str, Member], dict[str, str]]:
        """The stored members, and the former names of bots."""
        # Not at the top: the store is slow to load, and a run with no ids does not need it yet.
        from ninehole_server.store.database import NoDatabase, reading
        from ninehole_server.store.members import names_in

        with suppress(NoDatabase), reading(self._database) as session:
            names = names_in(session)
            return names.members, names.former
        return {}, {}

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
            raise InputError(f"on the roster, it could be {people}. {advice}")
        return found[0]


def _name_forms(name: str) -> set[str]:
    """Canvas puts the last name first, and it may be any number of words."""
    words = list(filter(None, map(squashed, name.replace(",", " ").split())))
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}
