"""What every format offers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

from ninehole.rules.dealing import Deal
from ninehole_server.model.matches import MatchKey, MatchRecord, MatchSpec, Result, Withdrawal
from ninehole_server.model.stages import Stage, Tie
from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.ratings.standings import FormatScore

Pair = tuple[str, str]


class ScheduledDeal(NamedTuple):
    """One deal for one table of bots. It is played once in each rotation."""

    stage: int
    round: int
    table: tuple[str, ...]
    extension: int = 0


class Format:
    """Play goes in steps. The next step is asked for only when the last one has all its results.

    A new format needs `most_matches` and `steps`. The steps may depend only on the results and on
    who was `out` at the time, because a resume and the standings work them out again.
    """

    only_pairs: ClassVar[bool] = False
    """It pairs bots by their results, so it needs two seats and cannot take late entries."""
    stops_early: ClassVar[bool] = False
    """`stops_after` may end play in the middle of a step."""
    has_tiebreaks: ClassVar[bool] = False
    """It may add rounds beyond the tournament's. `most_matches` grows as they are scheduled."""
    exports_all_withdrawals: ClassVar[bool] = False
    """Each exported match names every withdrawn bot, so that `verify` can excuse their rivals."""

    def __init__(self, tournament: TournamentSpec) -> None:
        self.tournament, self.names = tournament, tournament.names
        self.step = 0
        self.out: set[str] = set()
        self._seat_names = tournament.seat_names
        self._entrants = {seat: name for name, seat in self._seat_names.items()}
        self._steps: Iterator[Iterable[ScheduledDeal]] | None = None

    def most_matches(self) -> int:
        raise NotImplementedError

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        raise NotImplementedError

    def next_step(self, withdrawals: Mapping[str, Withdrawal]) -> Iterable[ScheduledDeal] | None:
        """`None` after the last. A bot is `out` from the step after the one that withdrew it."""
        self.step += 1
        self.out = {name for name, gone in withdrawals.items() if gone.step < self.step}
        self._steps = self._steps or self.steps()
        return next(self._steps, None)

    def matches_of(self, scheduled: ScheduledDeal, redeal: int = 0) -> Iterator[MatchSpec]:
        """With a `redeal` number above 0, each rotation gets cards of its own."""
        stage, round, table, extension = scheduled
        seats = [self._seat_names[name] for name in table]
        deal = Deal.of(self.tournament.extensions[extension].secret, stage, round, seats)
        return (MatchSpec.of(deal, n, extension, redeal, self._entrants) for n in range(len(table)))

    def spec_of(self, key: MatchKey) -> MatchSpec:
        """The spec that a stored match was played from."""
        scheduled = ScheduledDeal(key.stage, key.round, key.seats, key.extension)
        return next(spec for spec in self.matches_of(scheduled, key.redeal) if spec.key == key)

    def params_in(self, key: MatchKey, seat: int) -> dict[str, Any]:
        """Those that a seat had for this match alone."""
        return {}

    def first_rotation(self) -> int:
        return 0

    def matches_sharing(self, key: MatchKey) -> int:
        """How many matches are played with this one's cards."""
        return 1 if key.redeal else self.tournament.seats

    def stand_ins(self, key: MatchKey) -> dict[str, str]:
        """Bots that have another bot's cards in this match, and whose cards they have."""
        return {}

    def add(self, result: Result) -> None:
        """Results come in the order of the schedule."""

    def stops_after(self, record: MatchRecord) -> bool:
        """Takes each finished match, in the order of the schedule. Returns whether play ends."""
        self.add(record.result)
        return False

    def scores(self, voided: Collection[str] = ()) -> Mapping[str, FormatScore] | None:
        """The scores that rank the bots, or `None` if Elo ranks them.

        Voiding can be undone at any time, so it changes these scores and never the steps.
        """
        return None

    def stages(self, voided: Collection[str] = ()) -> list[Stage]:
        """Its ties so far, if bots meet in pairs."""
        return []

    def outcome(self, id: int, finished: bool, withdrawn: Collection[str]) -> dict[str, Any] | None:
        """A JSON document to store beside the matches, as of the latest one."""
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
            self.wins[result.stage][name] += result.places.count(1) == place == 1
            self.points[result.stage][name] += total

    def meet(self, stage: int, pairs: list[Pair], rounds: range) -> Iterator[ScheduledDeal]:
        return (ScheduledDeal(stage, round, pair) for round in rounds for pair in pairs)

    def tie_between(self, stage: int, bot: str, rival: str) -> Tie:
        """As it stands."""
        wins, points = self.wins[stage], self.points[stage]
        return Tie((bot, rival), (wins[bot], wins[rival]), (points[bot], points[rival]))

    def lead(self, stage: int, bot: str, rival: str) -> int:
        """In matches won. A bot that has been withdrawn is behind one that has not."""
        if bot in self.out or rival in self.out:
            return (rival in self.out) - (bot in self.out)
        return self.wins[stage][bot] - self.wins[stage][rival]
