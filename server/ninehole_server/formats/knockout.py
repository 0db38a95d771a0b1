"""The loser of each tie goes out. Bots are seeded in the order in which they were entered."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from ninehole_server.formats.base import Pair, Pairs, ScheduledDeal
from ninehole_server.model.stages import Stage, Tie
from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.ratings.standings import FormatScore


class Knockout(Pairs):
    has_tiebreaks = True

    def __init__(self, tournament: TournamentSpec) -> None:
        super().__init__(tournament)
        self._stages = (len(self.names) - 1).bit_length()
        self._reached = dict.fromkeys(self.names, 0)
        self._tiebreaks: Counter[tuple[int, Pair]] = Counter()
        """By stage and pair, the rounds that were added."""
        self._decided: list[list[Tie]] = []
        seeds = [0]
        for stage in range(self._stages):  # The top seeds meet last, and get any byes.
            seeds = [each for seed in seeds for each in (seed, (2 << stage) - 1 - seed)]
        self._field = [self.names[seed] if seed < len(self.names) else "" for seed in seeds]
        """Who is left, in the order of the bracket. An empty place is ""."""

    def most_matches(self) -> int:
        return ((len(self.names) - 1) * self.tournament.rounds + self._tiebreaks.total()) * 2

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        rounds = self.tournament.rounds
        for stage in range(self._stages):
            ties = self._pairs()
            pairs = [(bot, rival) for bot, rival in ties if bot and rival]
            yield self.meet(stage, pairs, range(rounds))
            for extra in range(rounds, rounds + self.tournament.terms.tiebreak_rounds):
                pairs = [p for p in pairs if self.out.isdisjoint(p) and not self.lead(stage, *p)]
                if pairs:
                    self._tiebreaks.update((stage, pair) for pair in pairs)
                    yield self.meet(stage, pairs, range(extra, extra + 1))
            self._decided.append([self._decide(stage, tie) for tie in ties])
            self._field = [tie.winner for tie in self._decided[-1]]
            self._reached |= dict.fromkeys(filter(None, self._field), stage + 1)

    def scores(self, voided: Collection[str] = ()) -> Mapping[str, FormatScore]:
        """The rivals of a voided bot keep the stages that they reached."""
        scores = {}
        for name, stage in self._reached.items():
            left = 1 << (self._stages - stage)
            title = {1: "won", 2: "final"}.get(left, f"last {left}")
            scores[name] = FormatScore((stage,), "void" if name in voided else title)
        return scores

    def stages(self, voided: Collection[str] = ()) -> list[Stage]:
        """The whole bracket, with empty places in the stages to come."""
        ties = [*self._decided]
        if (now := len(ties)) < self._stages:
            ties.append([self.tie_between(now, *pair) for pair in self._pairs()])
        while len(ties) < self._stages:
            ties.append([Tie(("", ""))] * (len(ties[-1]) // 2))
        titles = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}
        return [Stage(titles.get(len(own), f"Last {2 * len(own)}"), tuple(own)) for own in ties]

    def _pairs(self) -> list[Pair]:
        return list(zip(self._field[::2], self._field[1::2], strict=True))

    def _decide(self, stage: int, pair: Pair) -> Tie:
        """By matches won, then by points, and then by seed."""
        winner = min(
            (name for name in pair if name and name not in self.out),
            key=lambda n: (-self.wins[stage][n], self.points[stage][n], self.names.index(n)),
            default="",
        )
        tie, extra = self.tie_between(stage, *pair), self._tiebreaks[stage, pair]
        reasons = {
            "bye": not all(pair),
            "withdrawal": not self.out.isdisjoint(pair),
            "tie-break" if extra else "matches": tie.wins[0] != tie.wins[1],
            "points": tie.points[0] != tie.points[1],
        }
        decided_by = next((reason for reason, holds in reasons.items() if holds), "seed")
        return replace(tie, winner=winner, decided_by=decided_by, tiebreak_rounds=extra)
