"""The groups that a roster puts people in. A group is a team only if a submission has its name."""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass, field

from ninehole_server.intake.rosters import RosterRow
from ninehole_server.model.people import Member, id_key
from ninehole_server.util.names import squashed


@dataclass(eq=False)
class Group:
    name: str
    people: set[str] = field(default_factory=set)
    """The keys of their ids."""

    @property
    def as_member(self) -> Member:
        """The id keeps it apart from a person of the same name, and is the same every week."""
        return Member(f"group:{_spelling(self.name)}", self.name)


class Groups:
    def __init__(self, rows: Iterable[RosterRow]) -> None:
        groups: dict[str, Group] = {}
        for row in rows:
            for name in row.groups:
                groups.setdefault(_spelling(name), Group(name)).people.add(id_key(row.member.id))
        self._by_form: defaultdict[str, list[Group]] = defaultdict(list)
        for group in groups.values():
            form = squashed(group.name)
            for prefix in ("", "group", "team") if form.isdecimal() else ("",):
                self._by_form[prefix + form].append(group)

    @property
    def forms(self) -> Set[str]:
        """Their names, squashed."""
        return self._by_form.keys()

    def named(self, name: str) -> list[Group]:
        """Canvas drops punctuation from a name, so more than one may fit."""
        return self._by_form.get(squashed(name), [])


def _spelling(name: str) -> str:
    """`Team 1` and `team_1` are one group, but `Team 1.1` and `Team 11` are two."""
    return "".join(name.casefold().replace("_", " ").split())
