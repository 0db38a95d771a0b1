"""Decides whose each entry is, and the name that their versions are stored under."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ninehole_server.intake.downloads import Sender
from ninehole_server.intake.groups import Group, Groups
from ninehole_server.intake.rosters import Roster
from ninehole_server.model.people import Intake, Member, id_key
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import squashed
from ninehole_server.util.text import listed

if TYPE_CHECKING:
    from ninehole_server.store.authors import Authors

_SHORTEST_IN_A_NAME = 4  # A shorter id must be the whole of a file's name, as bot_2.py is not 2's.
_MOST_WORDS = 20
_NUMBER_COLUMNS = {"Canvas": "Canvas ID", "Moodle": "Identifier"}
_BEFORE_MOODLES_NUMBER = ("Participant", "Teilnehmer/in")
_NO_ROSTER, _NO_INTAKE = Roster(), Intake()


class Namesakes(InputError):
    """An entry fits several people or teams, whom the message names."""


class Members:
    """The roster's rows, and then anyone else whose submission has an id."""

    def __init__(
        self,
        database: Path,
        roster: Roster = _NO_ROSTER,
        earlier: Intake = _NO_INTAKE,
        is_optional: bool = False,
    ) -> None:
        """For late work, give the tournament's `earlier` intake."""
        self.is_optional = is_optional
        """The roster is the contest's, so it also comes with runs of the host's own bots."""
        self.roster, self.warnings = roster, roster.warnings
        self.has_roster, self.is_a_class = bool(roster.rows), bool(roster.rows or earlier.members)
        missing = {each.name for each in earlier.left_out if each.missing}
        self.sent_earlier = {
            m.identity
            for m in earlier.members
            if not (m.team or m.carried_from or m.bot in missing)
        }
        """Those who have already sent work of their own."""
        self.maybe_teams: list[str] = []
        """Senders from Canvas who have the id of a row, and not its name."""
        self._groups = Groups(roster.rows)
        self._teams: dict[Group, Member] = {}
        self._database = database
        self._by_id: defaultdict[str, set[str]] = defaultdict(set)
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._members: dict[str, Member] = {}
        self._without_ids: dict[str, Member] = {}
        for row in roster.rows:
            key = id_key(row.member.id)
            for id in row.ids:
                for form in (id, id.partition("@")[0]):
                    self._by_id[id_key(squashed(form))].add(key)
            for form in _name_forms(row.member.name):
                self._by_name[form].add(key)
        self.add([row.member for row in roster.rows])

    @property
    def all(self) -> tuple[Member, ...]:
        return *self._members.values(), *self._without_ids.values()

    @property
    def strays(self) -> list[Member]:
        """Those who sent something, and are neither on the roster nor merged with one who is."""
        on_roster = {member.bot for member in self.all if member.on_roster}
        return [member for member in self.all if member.bot not in on_roster]

    def lists(self, name_or_id: str) -> bool:
        is_a_name = squashed(name_or_id) in self._by_name
        return is_a_name or bool(self._rows_with(name_or_id) or self._groups.named(name_or_id))

    def may_own(self, file_name: str) -> bool:
        """Whether a file's name points to any person or group of the roster."""
        try:
            return bool(self.of_file(file_name) or self.team_of_file(file_name, set()))
        except Namesakes:
            return True

    @property
    def have_played(self) -> bool:
        return any(member.author for member in self.all)

    def is_team(self, member: Member | None) -> bool:
        return member in self._teams.values()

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
        for index in (self._by_id, self._by_name):
            if keys := index.get(id_key(squashed(name))):
                return self._only(keys, "Put the id in the file's name")
        for index in (self._by_id, self._by_name):
            if parts := _parts_among(name, index.keys()):
                keys = {key for part in parts for key in index[part]}
                return self._only(keys, "Put the id in the file's name")
        return None

    def team_of_file(self, name: str, senders: Set[tuple[str, str]]) -> Member | None:
        """A group is no team if one of its members is among those who sent their own work.

        If anyone did, the file must have just the group's name, as bot_monday.py may be a person's.
        """
        parts = [name] if senders else _parts_among(name, self._groups.forms)
        if self._groups.named(name):
            parts = [name]
        groups = [
            group
            for part in parts
            for group in self._groups.named(part)
            if not any(self._members[key].identity in senders for key in group.people)
        ]
        return self._team(groups) if groups else None

    def join_teams(self, senders: Set[tuple[str, str]]) -> None:
        """Give each team's bot to its members, but for those who sent their own."""
        for group, team in self._teams.items():
            for key in sorted(group.people):
                member = self._members[key]
                if member.team:
                    raise InputError(
                        f"the roster has {member.name} in both {member.team.name} and {team.name}, "
                        "and each of those sent a bot. Keep one of them in that row"
                    )
                if member.identity not in senders:
                    self._members[key] = replace(member, bot=team.bot, late=team.late, team=team)

    def of_senders(self, senders: Iterable[Sender]) -> dict[Sender, Member | InputError | None]:
        """A group may be named for a person. It is a team if any other sender can only be one."""
        senders = list(senders)
        teams = [sender for sender in senders if self._groups.named(sender.name)]
        if all(squashed(sender.name) in self._by_name for sender in teams):
            teams = []
        found = self._of_people([sender for sender in senders if sender not in teams])
        for sender in teams:
            try:
                found[sender] = self._of_team(sender)
            except Namesakes as error:
                found[sender] = error
        return found

    def _of_team(self, sender: Sender) -> Member:
        groups = self._groups.named(sender.name)
        keys = self._rows_with(sender.id) if sender.system == "Canvas" else None
        if keys and not (groups := [group for group in groups if group.people & keys]):
            raise Namesakes(f"the roster has its sender, {sender.number}, in another group")
        return self._team(groups, sender.late)

    def _team(self, groups: list[Group], late: bool = False) -> Member:
        if len(groups) > 1:
            names = listed([group.name for group in groups], "or")
            raise Namesakes(f"on the roster, it could be the group {names}. Rename one of them")
        (group,) = groups
        if group not in self._teams:
            (self._teams[group],) = self._enrolled([replace(group.as_member, late=late)])
        return self._teams[group]

    def _of_people(self, senders: list[Sender]) -> dict[Sender, Member | InputError | None]:
        """By the number in the file's name, or else by the name."""
        found: dict[Sender, Member | InputError | None] = {}
        numbered = {sender: self._by_number(sender) for sender in senders}
        claimed = set().union(*numbered.values())
        self.maybe_teams += (
            sender.name
            for sender, keys in numbered.items()
            if any(_has_another_name(self._members[key], sender) for key in keys)
        )
        for sender in senders:
            by_name = self._rows_named(sender)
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
        is_moodle = sender.system == "Moodle"
        keys = self._by_moodles_number(sender) if is_moodle else self._rows_with(sender.id)
        named = self._by_name.get(squashed(sender.name))
        return keys & named if named else keys

    def _by_moodles_number(self, sender: Sender) -> set[str]:
        """The number may be a group's, so the name must bear it out."""
        words = {word for word in _words(sender.name) if not word.isdecimal()}
        found = set()
        for prefix in _BEFORE_MOODLES_NUMBER if sender.number else ():
            is_anonymous = squashed(sender.name) == squashed(prefix)
            for key in self._rows_with(prefix + sender.number):
                if is_anonymous or words.intersection(_words(self._members[key].name)):
                    found.add(key)
        return found

    def _rows_named(self, sender: Sender) -> set[str]:
        """An older Moodle sends each member of a group a copy, under the name GROUP-PERSON."""
        names = [sender.name]
        for hyphen in re.finditer("-", sender.name if sender.system == "Moodle" else ""):
            if self._groups.named(sender.name[: hyphen.start()]):
                names.append(sender.name[hyphen.end() :])
        return next(filter(None, (self._by_name.get(squashed(name)) for name in names)), set())

    def _rows_with(self, id: str) -> set[str]:
        return self._by_id.get(id_key(squashed(id)), set())

    def _free_id(self, sender: Sender) -> str:
        taken = sender.system == "Moodle" or id_key(sender.number) in self._by_id
        return f"{sender.system} {sender.number}" if taken else sender.number

    def _only(self, keys: set[str], advice: str) -> Member:
        found = [member for key, member in self._members.items() if key in keys]
        if len(found) > 1:
            people = listed([f"{member.name} (id {member.id})" for member in found], "or")
            raise Namesakes(f"on the roster, it could be {people}. {advice}")
        return found[0]


def _parts_among(name: str, known: Set[str]) -> list[str]:
    """The runs of its words that are `known`. One that lies within another does not count, as
    golf-mossy-fox is from mossy-fox, and not from mossy."""
    words = _words(name)
    runs = {(a, b): "".join(words[a:b]) for b in range(len(words) + 1) for a in range(b)}
    forms = {at: id_key(run) for at, run in runs.items() if len(run) >= _SHORTEST_IN_A_NAME}
    found = [at for at, form in forms.items() if form in known]

    def is_within_another(start: int, end: int) -> bool:
        return any(a <= start and end <= b for a, b in found if (a, b) != (start, end))

    return list(dict.fromkeys(forms[at] for at in found if not is_within_another(*at)))


def _words(name: str) -> list[str]:
    parts = re.split(r"[\W_]+", unicodedata.normalize("NFC", name))
    return list(filter(None, map(squashed, parts)))[:_MOST_WORDS]


def _has_another_name(member: Member, sender: Sender) -> bool:
    if member.name == member.id or sender.name == sender.number:
        return False  # One of them has no name.
    return not any(word in squashed(sender.name) for word in _words(member.name))


def _name_forms(name: str) -> set[str]:
    """Canvas puts the last name first, and it may be any number of words."""
    words = list(filter(None, map(squashed, name.replace(",", " ").split())))
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}
