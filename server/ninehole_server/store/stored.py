"""A stored tournament and its entries, as they are read."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ninehole.rules.dealing import commitment
from ninehole_server.model.likeness import Likeness
from ninehole_server.model.matches import Withdrawal
from ninehole_server.model.people import Intake, Member
from ninehole_server.model.tournaments import (
    ANONYMOUS_SEAT,
    TournamentSpec,
)
from ninehole_server.store.documents import Launch
from ninehole_server.util.names import first_free


@dataclass(frozen=True, kw_only=True)
class StoredEntry:
    number: int
    seat: str
    """The name that its deals derive from. It is "" if the audience may not learn that."""
    author: int
    bot: str
    """Its author's name."""
    version_id: int
    version: int
    hash: str
    is_sample: bool
    is_remote: bool
    deleted: bool
    confined: bool
    withdrawal: Withdrawal | None
    void: bool
    replaced_by: int | None
    plays_like: Likeness | None = None
    # The public have none of these.
    void_reason: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    launch: Launch | None = None

    @property
    def is_verifiable(self) -> bool:
        return bool(self.seat) and not (self.deleted and self.seat.startswith("erased-"))


@dataclass(frozen=True, kw_only=True)
class StoredTournament(TournamentSpec):
    """As the audience of its session may see it. Its entrants have the names that they have now."""

    id: int
    scheduled: int
    started_at: int
    finished: bool
    sessions: int
    void: bool
    entries: Mapping[str, StoredEntry]
    matches: int
    intake: Intake
    hidden: frozenset[str] = frozenset()
    """The entrants that a report is not to list."""
    # The public have none of these.
    void_reason: str | None = None
    lobby: dict[str, Any] | None = None
    shows_errors: bool = False
    """Whether what is read for it has the text of faults, and what its bots printed."""

    def relabelled(self, names: Iterable[str]) -> Self:
        """Whatever is read for the copy has these names, in order, in place of the entrants'."""
        labels = dict(zip(self.names, names, strict=False))
        groups = tuple(tuple(labels[name] for name in group) for group in self.intake.identical)
        lobby = self.lobby and self.lobby | {
            "seats": {labels[name]: token for name, token in self.lobby["seats"].items()}
        }
        entries = {labels[name]: entry for name, entry in self.entries.items()}
        intake = replace(self.intake, identical=groups)
        return replace(self, entries=entries, intake=intake, lobby=lobby)

    def with_only(self, names: Collection[str]) -> Self:
        return replace(self, entries={n: e for n, e in self.entries.items() if n in names})

    def members_of(self, bot: str) -> list[Member]:
        return [member for member in self.intake.members if member.bot == bot]

    @property
    def seat_names(self) -> dict[str, str]:
        return {name: entry.seat or name for name, entry in self.entries.items()}

    @property
    def exported_names(self) -> dict[str, str]:
        """By entrant. A match keeps the names that it was played under, unless they say nothing."""
        seats = {n: s for n, s in self.seat_names.items() if not ANONYMOUS_SEAT.fullmatch(s)}
        taken = set(seats.values())
        for name in self.entries.keys() - seats.keys():
            seats[name] = first_free(name, " ({})", taken.__contains__)
        return seats

    @property
    def is_verifiable(self) -> bool:
        """Whether the audience has all the names that its deals derive from."""
        return all(entry.is_verifiable for entry in self.entries.values())

    @property
    def deleted(self) -> set[str]:
        return {name for name, entry in self.entries.items() if entry.deleted}

    @property
    def replaced(self) -> dict[str, str]:
        names, entries = self.names, self.entries.items()
        return {name: names[e.replaced_by] for name, e in entries if e.replaced_by is not None}

    @property
    def names(self) -> list[str]:
        return list(self.entries)

    @property
    def commitment(self) -> str:
        return commitment(self.secret)

    @property
    def commitments(self) -> list[str]:
        """Oldest first. Matches that are added once it is over have a new secret."""
        return list(dict.fromkeys(commitment(each.secret) for each in self.extensions))

    def is_from_seed(self, secret: bytes) -> bool:
        """`seeded` is about the first secret. One that an update brings is always random."""
        return self.seeded and secret == self.extensions[0].secret

    @property
    def abandoned(self) -> bool:
        """A single match that did not reach its end. It has no result, and cannot be resumed."""
        return self.format == "match" and not (self.finished or self.matches)

    @property
    def withdrawals(self) -> dict[str, Withdrawal]:
        return {name: entry.withdrawal for name, entry in self.entries.items() if entry.withdrawal}

    @property
    def withdrawn(self) -> dict[str, str]:
        return {name: withdrawal.reason for name, withdrawal in self.withdrawals.items()}

    @property
    def voided(self) -> set[str]:
        return {name for name, entry in self.entries.items() if entry.void}

    @property
    def void_reasons(self) -> dict[str, str]:
        return {
            name: ": ".join(filter(None, ["the host voided it", entry.void_reason]))
            for name, entry in self.entries.items()
            if entry.void
        }

    @property
    def not_counted(self) -> dict[str, str]:
        """The bots whose matches do not count, and why."""
        return self.withdrawn | self.void_reasons
