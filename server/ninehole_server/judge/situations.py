"""Finds when a bot makes a kind of mistake.

A chance is a move at which that mistake was possible. Its stake is what the mistake would have
cost. A bot that errs alike everywhere loses the same share of its stakes in every situation, so a
situation is named only if the bot loses a far larger share there, and that is not luck.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

from ninehole import View
from ninehole.rules.view import FACE_UP_PART
from ninehole_server.judge.costs import Valued
from ninehole_server.judge.kinds import kinds_of, lead_of
from ninehole_server.model.matches import MatchRecord
from ninehole_server.util.text import count

if TYPE_CHECKING:
    from numpy import bool_, float64
    from numpy.typing import NDArray

_TIMES_AS_MUCH = 2.0  # Compared with elsewhere: how often it errs, and the share of stakes lost.
_LEAST_SHARE = 0.25  # Of the kind's cost.
_LEAST_EXCESS = 0.15  # Its share of the cost, less its share of the stakes.
_FALSE_ALARMS = 0.01  # At most, for one kind.
# To save time, after this many moves with no mistake, one such move stands for several.
_ALL_COUNTED, _SEVERAL = 1000, 7
_LEADS, _TURNS = (5, 10), (1, 2, 3, 4, 6, 8, 12)


class Facts(NamedTuple):
    """What a situation is made of."""

    last_round: bool
    lead: float
    face_down: int
    rival_face_down: int
    """The fewest that any rival has."""
    turn: int

    def groups(self) -> dict[str, str]:
        """The group that the move is in, by each way to split a cost."""
        side, first = "behind" if self.lead < 0 else "ahead", self.turn - self.turn % 3
        return {
            "lead": f"{side} by {'under 10' if abs(self.lead) < 10 else '10 or more'}",
            "face_down": count(self.face_down, "card"),
            "rival_face_down": count(self.rival_face_down, "card"),
            "turn": f"{first} to {first + 2}",
        }


def facts_of(view: View) -> Facts:
    down = [cards.count(0) for cards in view._rows(FACE_UP_PART)]
    own = down.pop(view.seat)
    return Facts(view.last_round, lead_of(view), own, min(down), view.turn)


class Situation(NamedTuple):
    when: str
    share_of_cost: float
    rate: float
    """The share of its chances there at which the bot made the mistake."""
    rate_elsewhere: float

    @property
    def words(self) -> str:
        return f"{self.share_of_cost:.0%} of this cost comes when {self.when}"


class _Condition(NamedTuple):
    fact: str
    words: str
    holds: "NDArray[bool_]"


class Chances:
    """Each chance that one bot had to make each kind of mistake."""

    def __init__(self, seats: int) -> None:
        self._seats, self._best_moves = seats, 0
        self._holes: dict[tuple[bytes, int], int] = {}
        """A number for each. Holes that had the same cards count as one."""
        self._rows: defaultdict[str, array[float]] = defaultdict(lambda: array("f"))
        """By kind, end to end: each chance's hole, weight, stake, cost and facts."""

    @property
    def kinds(self) -> list[str]:
        return list(self._rows)

    def add(self, record: MatchRecord, moves: Iterable[Valued]) -> None:
        for decision, view, values in moves:
            if decision.fault or not decision.asked:
                continue
            actions, most, weight = view.legal_actions, max(values), 1
            best = actions[values.index(most)]
            if decision.played == best:
                self._best_moves += 1
                if self._best_moves > _ALL_COUNTED:
                    if self._best_moves % _SEVERAL:
                        continue
                    weight = _SEVERAL
            worse = [at for at, value in enumerate(values) if value < most]
            kinds = kinds_of(view, [actions[at] for at in worse], best)
            by_kind: defaultdict[str, list[int]] = defaultdict(list)
            for at, kind in zip(worse, kinds, strict=True):
                by_kind[kind].append(at)
            hole = self._holes.setdefault((record.key.deal_key, decision.hole), len(self._holes))
            played, facts = actions.index(decision.played), facts_of(view)
            lost = most - values[played]
            for kind, ways in by_kind.items():
                costs = [most - values[at] for at in ways]
                if played not in ways and lost >= min(costs):
                    continue  # It did no better, so this does not show that it avoids the mistake.
                stake, cost = weight * sum(costs) / len(costs), lost if played in ways else 0.0
                self._rows[kind].fromlist([hole, weight, stake, cost, *facts])

    def situation_of(self, kind: str) -> Situation | None:
        """It has one condition, or two if each stands out among the chances that meet the other."""
        import numpy as np  # Not at the top: numpy is slow.

        if kind not in self._rows:
            return None
        rows = np.array(self._rows[kind], float).reshape(-1, 4 + len(Facts._fields))
        measures, facts = rows.T[:4], rows.T[4:]
        conditions = list(_conditions(facts, self._seats))

        def clearest(given: _Condition | None) -> _Condition | None:
            among = given.holds if given else slice(None)
            part = measures[:, among]
            tried = [each for each in conditions if not given or each.fact != given.fact]
            scores = [_evidence(part, each.holds[among]) for each in tried]
            if max(scores) < NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(tried)):
                return None
            return tried[scores.index(max(scores))]

        if not (first := clearest(None)):
            return None
        choices = [[first]]
        # The first may only have stood in for a better one, so it is chosen again.
        if (second := clearest(first)) and (again := clearest(second)):
            choices.insert(0, [each for each in conditions if each is again or each is second])
        _, weights, _, costs = measures
        for chosen in choices:
            inside = np.all([each.holds for each in chosen], axis=0)
            if (share := float(costs[inside].sum() / costs.sum())) >= _LEAST_SHARE:
                rates = (
                    float(np.sum(costs[part] > 0) / weights[part].sum())
                    for part in (inside, ~inside)
                )
                return Situation(" and ".join(each.words for each in chosen), share, *rates)
        return None


def _conditions(facts: "NDArray[float64]", seats: int) -> Iterator[_Condition]:
    """Of two that fit equally well, the earlier is named."""
    last_round, lead, own, rival, turn = facts
    yield _Condition("last_round", "it is the last round", last_round == 1)
    yield _Condition("last_round", "it is not the last round", last_round == 0)
    for side, points in ("behind", -lead), ("ahead", lead):
        yield _Condition("lead", f"it is {side}", points > 0)
        for least in _LEADS:
            yield _Condition("lead", f"it is {side} by {least} or more", points >= least)
    nearest = "the rival" if seats == 2 else "the rival nearest to finishing"
    for who, down in ("it", own), (nearest, rival):
        numbers = range(int(down.max()) + 1)
        for number in numbers:
            yield _Condition(who, f"{who} has {count(number, 'card')} face down", down == number)
        for number in numbers[1:]:
            cards = f"{count(number, 'card')} face down"
            yield _Condition(who, f"{who} has at most {cards}", down <= number)
            yield _Condition(who, f"{who} has at least {cards}", down >= number)
    for turns in _TURNS:
        first = "its first turn" if turns == 1 else f"its first {turns} turns"
        yield _Condition("turn", f"it is in {first}", turn < turns)
        yield _Condition("turn", f"it is past {first}", turn >= turns)


def _evidence(measures: "NDArray[float64]", inside: "NDArray[bool_]") -> float:
    """How many standard errors the cost inside is above its share, or 0 if it is not far above."""
    import numpy as np

    holes, weights, stakes, costs = measures
    share_of_stakes = stakes[inside].sum() / stakes.sum()
    if costs[inside].sum() <= (share_of_stakes + _LEAST_EXCESS) * costs.sum():
        return 0.0
    for done, possible in (costs > 0, weights), (costs, stakes):
        there = done[inside].sum() * possible[~inside].sum()
        elsewhere = done[~inside].sum() * possible[inside].sum()
        if there <= _TIMES_AS_MUCH * elsewhere:
            return 0.0
    sides = inside - share_of_stakes
    excesses = costs - stakes * costs.sum() / stakes.sum()
    # The first variance allows for moves of one hole that are alike. It is too small if one side
    # has few chances, and the second is not.
    by_hole = np.bincount(holes.astype(int), sides * excesses)
    pooled = np.sum(excesses**2) * np.sum((sides * stakes) ** 2) / np.sum(stakes**2)
    return float(by_hole.sum() / max(np.sum(by_hole**2), pooled) ** 0.5)
