"""What every format offers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, NamedTuple

from ninehole_server.model.matches import Result
from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.ratings.standings import FormatScore


class ScheduledDeal(NamedTuple):
    """One deal, to be played in every rotation."""

    stage: int
    round: int
    table: tuple[str, ...]
    wave: int = 0


class Format:
    """Play goes in steps. Each is asked for only when all the results of the last have been added.

    The steps must follow from those results and from who was `out` at the time, since a resume and
    the standings work them out again.
    """

    only_pairs: ClassVar[bool] = False
    """Such a format pairs bots by their results, so it cannot take late entries either."""

    def __init__(self, tournament: TournamentSpec) -> None:
        self.tournament, self.names = tournament, tournament.names
        self.out: set[str] = set()

    def most_matches(self) -> int:
        raise NotImplementedError

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        raise NotImplementedError

    def add(self, result: Result) -> None:
        """Results come in the order of the schedule."""

    def merits(self) -> Mapping[str, FormatScore] | None:
        """What ranks the bots, if Elo does not."""
        return None


class Pairs(Format):
    """A format in which two bots meet for some deals, and one of them comes out ahead."""

    only_pairs = True

    def __init__(self, tournament: TournamentSpec) -> None:
        super().__init__(tournament)
        self.wins: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.points: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def add(self, result: Result) -> None:
        for name, place, total in zip(result.bots, result.places, result.totals, strict=True):
            self.wins[result.stage][name] += place == 1
            self.points[result.stage][name] += total

    def meet(
        self, stage: int, pairs: list[tuple[str, str]], rounds: range
    ) -> Iterator[ScheduledDeal]:
        return (ScheduledDeal(stage, round, pair) for round in rounds for pair in pairs)

    def lead(self, stage: int, bot: str, rival: str) -> int:
        """In matches won. A bot that has been withdrawn is behind one that has not."""
        if bot in self.out or rival in self.out:
            return (rival in self.out) - (bot in self.out)
        return self.wins[stage][bot] - self.wins[stage][rival]
