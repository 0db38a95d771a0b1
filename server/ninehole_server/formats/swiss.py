"""In each stage, bots with similar scores meet."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import combinations

from ninehole_server.formats.base import Pairs, ScheduledDeal
from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.ratings.standings import FormatScore

_BYE = ""  # No bot has this name.


class Swiss(Pairs):
    """A bot scores 1 for winning more matches than its rival, or for a bye, and half for a tie."""

    exports_all_withdrawals = True

    def __init__(self, tournament: TournamentSpec) -> None:
        super().__init__(tournament)
        bots = len(self.names)
        usual_stages = min(bots - 1 + bots % 2, (bots - 1).bit_length() + 2)
        self._stages = tournament.terms.stages or usual_stages
        self._scores = dict.fromkeys(self.names, 0.0)
        self._met: dict[str, Counter[str]] = {name: Counter() for name in (*self.names, _BYE)}

    def most_matches(self) -> int:
        return self._stages * (len(self.names) // 2) * self.tournament.rounds * 2

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        for stage in range(self._stages):
            scores = self.scores()
            field = [name for name in self.names if name not in self.out]
            field.sort(key=lambda name: scores[name].order, reverse=True)
            pairs = self._pair_up(field + [_BYE] * (len(field) % 2))
            playing = [pair for pair in pairs if _BYE not in pair]
            yield self.meet(stage, playing, range(self.tournament.rounds))
            for bot, rival in (*pairs, *(pair[::-1] for pair in pairs)):
                self._met[bot][rival] += 1
                if bot != _BYE:
                    lead = 1 if rival == _BYE else self.lead(stage, bot, rival)
                    self._scores[bot] += (lead > 0) + (lead == 0) / 2

    def scores(self) -> Mapping[str, FormatScore]:
        """Equal scores are split by the sum of the rivals' scores."""
        scores = {}
        for name, score in self._scores.items():
            of_rivals = sum(self._scores.get(rival, 0) for rival in self._met[name].elements())
            scores[name] = FormatScore((score, of_rivals), f"{score:g}")
        return scores

    def _pair_up(self, field: list[str]) -> list[tuple[str, str]]:
        """From the top down, each bot is paired with the next that it has not met. While that
        leaves a repeat, more and more of the lowest pairs are redone by an exact method."""
        fewest_byes = min((self._met[name][_BYE] for name in field if name != _BYE), default=0)

        def cost(bot: str, rival: str) -> int:
            if rival == _BYE:  # Sharing the byes fairly matters more than anything else.
                return (self._met[bot][_BYE] - fewest_byes) * len(field) * self._stages
            return self._met[bot][rival]

        pairs, rest = [], field.copy()
        while rest:
            bot = rest.pop(0)
            rest.remove(rival := min(rest, key=lambda other: cost(bot, other)))
            pairs.append((bot, rival))
        size = 1
        while any(cost(*pair) for pair in pairs) and size < len(pairs):
            size *= 2
            lower = {name for pair in pairs[-size:] for name in pair}
            pairs[-size:] = _cheapest_pairs([name for name in field if name in lower], cost)
        return pairs


def _cheapest_pairs(field: list[str], cost: Callable[[str, str], int]) -> list[tuple[str, str]]:
    import networkx  # Not at the top: it is slow to load, and seldom needed.

    graph: networkx.Graph[int] = networkx.Graph()
    for a, b in combinations(range(len(field)), 2):
        graph.add_edge(a, b, weight=-cost(field[a], field[b]) * len(field) ** 3 - (b - a) ** 2)
    matching = networkx.max_weight_matching(graph, maxcardinality=True)
    return [(field[a], field[b]) for a, b in sorted(map(sorted, matching))]
