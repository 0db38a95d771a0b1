"""Which of two bots is better, by how much, and why."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from ninehole.rules.options import Rules
from ninehole_server.model.kinds import DuelTerms
from ninehole_server.model.matches import MatchRecord
from ninehole_server.ratings.duel_margin import DuelMargin, Played
from ninehole_server.ratings.fit import Estimate, Fit
from ninehole_server.ratings.luck import Luck, duel_measures, usual_weights
from ninehole_server.ratings.margins import FEWEST_DEALS, Mean, Verdict
from ninehole_server.ratings.reveals import Reveals
from ninehole_server.ratings.strengths import Array
from ninehole_server.ratings.tally import Tally

_DEALS_SHOWN = 3
_HABITS = (
    *("points", "finished", "lines_matched", "points_cancelled", "discards_taken"),
    *("face_down", "points_face_down", "points_from_knocks"),
)


@dataclass(frozen=True)
class Swing:
    """A deal on which the results differed. `hole` is where they differed most."""

    margin: float
    hole: int
    matches: tuple[str, str]
    """The ids of two matches in which the bots had each other's cards."""


class DuelStats:
    """Takes matches in the order of the schedule. Margins are points a hole, for the first bot.

    A bot's edge in a match is its rivals' mean score minus its own. The margin is the first bot's
    edge over the second. If each plays other rivals instead, it is the difference of their edges.
    """

    def __init__(
        self, names: tuple[str, str], rules: Rules, per_deal: int, terms: DuelTerms
    ) -> None:
        self.names, self.rules, self.terms = names, rules, terms
        self.matches = 0
        self.swings: list[Swing] = []
        self.habits = {name: defaultdict[str, float](float) for name in names}
        self._per_deal = per_deal
        self._edges = {name: Mean() for name in names}
        self._luck, self._tally = Luck(rules), Tally()
        self._margin = DuelMargin(terms)
        self._deal: list[tuple[MatchRecord, Played]] = []

    @property
    def margin(self) -> Mean:
        return self._margin.corrected

    @property
    def raw_margin(self) -> Mean:
        return self._margin.raw

    def add(self, record: MatchRecord) -> bool:
        """Returns whether there is a verdict, and so no need to play on.

        Either all the records of a duel have their `judged_luck`, or none has.
        """
        seats, seen = record.key.seats, Reveals(record, self.rules)
        name = next(name for name in self.names if name in seats)
        sides, edges = edges_of(seats.index(name), seen)
        self._edges[name].add(float(edges.sum()), len(edges))
        side = self.names.index(name)
        sign, luck = (1, -1)[side], sides @ self._measure(record, seen)
        self._deal.append((record, Played(side, sign * edges, sign * luck)))
        self._tally.add(record.key.deal_key, seats, record.places)
        self.matches += 1
        for seat, bot in enumerate(seats):
            if bot in self.names:
                _count_habits(self.habits[bot], record, seen, seat)
        if len(self._deal) < self._per_deal:
            return False
        self._close_deal()
        return self._margin.stopped_at is not None

    @property
    def verdict(self) -> Verdict:
        return self._margin.verdict

    def document(self, complete: bool, scheduled: int) -> dict[str, Any]:
        """The figures of `duel --json`. A duel that is not `complete` has no verdict."""
        verdict = self.verdict if complete else "undecided"
        low, high = self.margin.interval(sequential=not self.terms.fixed_length)
        gap = Fit(self._tally).gap(*self.names)
        figures = {
            "margin": self._margin.estimate,
            "margin_error": self.margin.error,
            "margin_low": low,
            "margin_high": high,
            "raw_margin": self.raw_margin.value,
            "raw_margin_error": self.raw_margin.error,
            "equal_within": self.terms.equal_within,
            "saving": self._saving(),
            "elo_gap": gap.elo if gap else None,
            "elo_gap_low": gap.low if gap else None,
            "elo_gap_high": gap.high if gap else None,
        }
        return {
            "verdict": verdict,
            "matches": self.matches,
            "matches_needed": self._matches_needed(scheduled) if verdict == "undecided" else None,
            **{key: value and round(value, 6) for key, value in figures.items()},
            "wins_disagree": gap is not None and self._wins_disagree(gap),
            "bots": list(map(self._bot_document, self.names)),
            "deals": [
                {"margin": round(swing.margin, 4), "hole": swing.hole, "matches": swing.matches}
                for swing in self.swings
            ],
        }

    def _measure(self, record: MatchRecord, seen: Reveals) -> Array:
        bots = [(name == self.names[0]) - (name == self.names[1]) for name in record.key.seats]
        return duel_measures(self._luck.measure(seen), record, bots, self.terms.method)

    def _bot_document(self, name: str) -> dict[str, Any]:
        habits = self.habits[name]
        return {
            "name": name,
            "win_rate": round(habits["wins"] / max(1, habits["matches"]), 4),
            "faults": int(habits["faults"]),
            "per_hole": {key: round(habits[key] / max(1, habits["holes"]), 4) for key in _HABITS},
        }

    def _matches_needed(self, scheduled: int) -> int | None:
        """About how many more would give a verdict, if the margin and its spread stay as now."""
        deals = self.margin.deals_for_verdict(self.terms.equal_within, not self.terms.fixed_length)
        least = scheduled if self.terms.fixed_length else 0
        return deals and max(1, max(least, deals * self._per_deal) - self.matches)

    def _wins_disagree(self, gap: Estimate) -> bool:
        """Whether wins favour the loser on points, or clearly favour a bot when points do not."""
        if self.verdict in ("first", "second"):
            return gap.elo * self.margin.value < -1e-6
        return gap.low > 0 or gap.high < 0

    def _saving(self) -> float | None:
        """How many times more matches the same error would need with independent deals."""
        if self.margin.count < 2 or self.margin.variance < 1e-12:
            return None
        if self.margin.count < FEWEST_DEALS:  # Too few for a reliable variance, so claim no saving.
            return 1.0
        edges = [edge.variance for edge in self._edges.values()]
        independent = edges[0] if self._per_deal == 2 else 2 * sum(edges)
        return independent / (self.margin.variance * self._per_deal)

    def _close_deal(self) -> None:
        records, deal = zip(*self._deal, strict=True)
        self._deal = []
        judged = records[0].judged_luck is not None
        if abs(raw := self._margin.add(deal, usual_weights(judged), judged)) > 1e-9:
            holes, half = min(record.holes for record in records), len(deal) // 2
            edges = [match.edges[:holes] for match in deal]
            first = int(np.argmax([raw * (edges[n] + edges[n + half]).sum() for n in range(half)]))
            hole = int(np.argmax(raw * (edges[first] + edges[first + half])))
            match_ids = records[first].key.match_id, records[first + half].key.match_id
            swing = Swing(raw, hole, match_ids)
            self.swings = sorted([*self.swings, swing], key=lambda s: -abs(s.margin))[:_DEALS_SHOWN]


def edges_of(seat: int, seen: Reveals) -> tuple[Array, Array]:
    """By seat, how much its luck counts for this one. And by hole, this seat's edge."""
    scores = np.array([hole.scores for hole in seen.holes])
    sides = np.where(np.arange(scores.shape[1]) == seat, 1, -1 / (scores.shape[1] - 1))
    return sides, scores @ -sides


def _count_habits(habits: dict[str, float], record: MatchRecord, seen: Reveals, seat: int) -> None:
    habits["matches"] += 1
    habits["wins"] += (record.places[seat] == 1) / record.places.count(1)
    habits["faults"] += sum(fault.seat == seat for fault in record.faults)
    habits["discards_taken"] += seen.discards_taken[seat]
    for hole in seen.holes:
        scorer, grid = hole.rules._scorer, hole.cards.grid(seat)
        score, values = scorer.score(grid), [scorer.values[card] for card in grid]
        hidden = [v for slot, v in enumerate(values) if hole.cards.face_down[seat] >> slot & 1]
        habits["holes"] += 1
        habits["points"] += hole.scores[seat]
        habits["finished"] += hole.finisher == seat
        habits["lines_matched"] += len(scorer.cancelled(grid))
        habits["points_cancelled"] += sum(values) - score
        habits["face_down"] += len(hidden)
        habits["points_face_down"] += sum(hidden)
        habits["points_from_knocks"] += hole.scores[seat] - score
