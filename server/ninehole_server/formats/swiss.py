"""In each stage, bots with similar scores meet."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from ninehole_server.formats.base import Pair, Pairs, ScheduledDeal
from ninehole_server.model.stages import Stage, Tie
from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.ratings.standings import FormatScore

Cost = Callable[[str, str], int]
_BYE = ""  # No bot has this name.


class Swiss(Pairs):
    """A bot scores 1 for winning more matches than its rival, or for a bye, and half for a tie."""

    exports_all_withdrawals = True

    def __init__(self, tournament: TournamentSpec) -> None:
        super().__init__(tournament)
        bots = len(self.names)
        usual_stages = min(bots - 1 + bots % 2, (bots - 1).bit_length() + 2)
        self._stages = tournament.terms.stages or usual_stages
        self._meetings: dict[str, list[tuple[str, float]]] = {name: [] for name in self.names}
        """For each bot, its rival in each stage and what it scored."""
        self._met: dict[str, Counter[str]] = {name: Counter() for name in self.names}
        self._ties: list[list[Tie]] = []

    def most_matches(self) -> int:
        return self._stages * (len(self.names) // 2) * self.tournament.rounds * 2

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        for stage in range(self._stages):
            scores = self.scores()
            field = [name for name in self.names if name not in self.out]
            field.sort(key=lambda name: scores[name].order, reverse=True)
            pairs = self._pair_up(field)
            playing = [pair for pair in pairs if _BYE not in pair]
            self._ties.append([Tie(pair) for pair in pairs])
            yield self.meet(stage, playing, range(self.tournament.rounds))
            self._ties[stage] = [self._decide(stage, pair) for pair in pairs]
            for bot, rival in (*pairs, *(pair[::-1] for pair in pairs)):
                if bot != _BYE:
                    lead = 1 if rival == _BYE else self.lead(stage, bot, rival)
                    self._met[bot][rival] += 1
                    self._meetings[bot].append((rival, (lead > 0) + (lead == 0) / 2))

    def scores(self, voided: Collection[str] = ()) -> Mapping[str, FormatScore]:
        """Equal scores are split by the sum of the rivals' scores.

        A meeting with a voided bot counts as a bye. The voided bot's own result is `void`.
        """
        meetings = {
            name: [(_BYE, 1) if r in voided and name not in voided else (r, s) for r, s in own]
            for name, own in self._meetings.items()
        }
        totals = {name: sum(score for _, score in own) for name, own in meetings.items()}
        scores = {}
        for name, total in totals.items():
            of_rivals = sum(totals.get(rival, 0) for rival, _ in meetings[name])
            title = "void" if name in voided else f"{total:g}"
            scores[name] = FormatScore((total, of_rivals), title)
        return scores

    def stages(self, voided: Collection[str] = ()) -> list[Stage]:
        def shown(stage: int, tie: Tie) -> Tie:
            if not tie.decided_by:
                return self.tie_between(stage, *tie.bots)
            left = [name for name in tie.bots if name not in voided]
            is_void = len(left) == 1 and all(tie.bots)
            return replace(tie, winner=left[0], decided_by="void") if is_void else tie

        return [
            Stage(f"Stage {stage + 1}", tuple(shown(stage, tie) for tie in ties))
            for stage, ties in enumerate(self._ties)
        ]

    def _decide(self, stage: int, pair: Pair) -> Tie:
        tie = self.tie_between(stage, *pair)
        if _BYE in pair:
            return replace(tie, winner=max(pair), decided_by="bye")
        if not (lead := self.lead(stage, *pair)):
            return replace(tie, decided_by="level")
        decided_by = "matches" if self.out.isdisjoint(pair) else "withdrawal"
        return replace(tie, winner=pair[lead < 0], decided_by=decided_by)

    def _pair_up(self, field: list[str]) -> list[Pair]:
        """What matters most is to share the byes fairly, then to avoid repeats, and then to give
        the bye to the lowest bot. The `field` has the best bot first."""
        fewest_byes = min((self._met[name][_BYE] for name in field), default=0)

        def cost(bot: str, rival: str) -> int:
            if rival == _BYE:
                return (self._met[bot][_BYE] - fewest_byes) * (len(field) + 1) * self._stages
            return self._met[bot][rival]

        if len(field) % 2 == 0:
            return _pairs_from_the_top(field, cost)
        if not self.tournament.terms.lowest_bye:
            return _pairs_from_the_top([*field, _BYE], cost)
        lowest = next(name for name in reversed(field) if not cost(name, _BYE))
        pairs = _pairs_from_the_top([name for name in field if name != lowest], cost)
        if not any(cost(*pair) for pair in pairs):
            return [*pairs, (lowest, _BYE)]
        bots_below = {name: number for number, name in enumerate(reversed(field))}

        def cost_with_place(bot: str, rival: str) -> int:
            return cost(bot, rival) * len(field) + (bots_below[bot] if rival == _BYE else 0)

        return _cheapest_pairs([*field, _BYE], cost_with_place)


def _pairs_from_the_top(field: list[str], cost: Cost) -> list[Pair]:
    """From the top down, each bot is paired with the next that it has not met. While that
    leaves a repeat, more and more of the lowest pairs are redone by an exact method."""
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


def _cheapest_pairs(field: list[str], cost: Cost) -> list[Pair]:
    import networkx  # Not at the top: it is slow to load, and seldom needed.

    graph: networkx.Graph[int] = networkx.Graph()
    for a, b in combinations(range(len(field)), 2):
        graph.add_edge(a, b, weight=-cost(field[a], field[b]) * len(field) ** 3 - (b - a) ** 2)
    matching = networkx.max_weight_matching(graph, maxcardinality=True)
    return [(field[a], field[b]) for a, b in sorted(map(sorted, matching))]
