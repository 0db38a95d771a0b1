"""One match, as practice."""

from collections.abc import Iterable, Iterator

from ninehole_server.formats.base import Format, ScheduledDeal
from ninehole_server.model.matches import MatchKey, MatchSpec


class SingleMatch(Format):
    """Of the deal's rotations, it plays the one that gives seat 0 to the first bot."""

    def most_matches(self) -> int:
        return 1

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        yield [ScheduledDeal(0, 0, tuple(self.names))]

    def matches_of(self, scheduled: ScheduledDeal, redeal: int = 0) -> Iterator[MatchSpec]:
        return (s for s in super().matches_of(scheduled) if s.key.seats[0] == self.names[0])

    def key(self) -> MatchKey:
        return next(self.matches_of(ScheduledDeal(0, 0, tuple(self.names)))).key

    def first_rotation(self) -> int:
        return self.key().rotation

    def matches_sharing(self, key: MatchKey) -> int:
        return 1
