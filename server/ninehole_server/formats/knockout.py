"""The loser of each tie goes out. Bots are seeded in the order in which they were entered."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from ninehole_server.formats.base import Pairs, ScheduledDeal
from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.ratings.standings import FormatScore


class Knockout(Pairs):
    has_tiebreaks = True

    def __init__(self, tournament: TournamentSpec) -> None:
        super().__init__(tournament)
        self._stages = (len(self.names) - 1).bit_length()
        self._reached = dict.fromkeys(self.names, 0)
        self._tiebreak_deals = 0

    def most_matches(self) -> int:
        return ((len(self.names) - 1) * self.tournament.rounds + self._tiebreak_deals) * 2

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        seeds, rounds = [0], self.tournament.rounds
        for stage in range(self._stages):  # The top seeds meet last, and get any byes.
            seeds = [each for seed in seeds for each in (seed, (2 << stage) - 1 - seed)]
        field = [self.names[seed] if seed < len(self.names) else None for seed in seeds]
        for stage in range(self._stages):
            ties = list(zip(field[::2], field[1::2], strict=True))
            pairs = [(bot, rival) for bot, rival in ties if bot and rival]
            yield self.meet(stage, pairs, range(rounds))
            for extra in range(rounds, rounds + self.tournament.terms.tiebreak_rounds):
                pairs = [p for p in pairs if self.out.isdisjoint(p) and not self.lead(stage, *p)]
                if pairs:
                    self._tiebreak_deals += len(pairs)
                    yield self.meet(stage, pairs, range(extra, extra + 1))
            field = [self._winner(stage, tie) for tie in ties]
            self._reached |= dict.fromkeys(filter(None, field), stage + 1)

    def scores(self, voided: Collection[str] = ()) -> Mapping[str, FormatScore]:
        """The rivals of a voided bot keep the stages that they reached."""
        scores = {}
        for name, stage in self._reached.items():
            left = 1 << (self._stages - stage)
            title = {1: "won", 2: "final"}.get(left, f"last {left}")
            scores[name] = FormatScore((stage,), "void" if name in voided else title)
        return scores

    def _winner(self, stage: int, tie: tuple[str | None, str | None]) -> str | None:
        """By matches won, then by points, and then by seed."""
        return min(
            (name for name in tie if name and name not in self.out),
            key=lambda n: (-self.wins[stage][n], self.points[stage][n], self.names.index(n)),
            default=None,
        )
