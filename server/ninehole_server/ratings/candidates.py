"""How a tuning's candidates compare with each other, on the same cards."""

import numpy as np

from ninehole.rules.options import Rules
from ninehole_server.model.matches import MatchRecord
from ninehole_server.ratings.duel import edges_of
from ninehole_server.ratings.luck import Luck, usual_weights
from ninehole_server.ratings.luck_weights import LuckWeights
from ninehole_server.ratings.reveals import Reveals
from ninehole_server.ratings.strengths import Array

_POINTS_A_FAULT = 1.0  # A hole. Otherwise a poor bot could gain by having default moves played.


class CandidateScores:
    """Takes a match of each candidate in turn, all with the same cards and seat. Then the next."""

    def __init__(self, name: str, rules: Rules, candidates: int) -> None:
        self.faults = 0
        self._name, self._rules, self._candidates = name, rules, candidates
        self._luck, self._weights = Luck(rules), LuckWeights(usual_weights(judged=False))
        self._same_cards: list[tuple[Array, Array, int]] = []
        self._points, self._holes = np.zeros(candidates), np.zeros(candidates)

    def add(self, record: MatchRecord) -> None:
        seat, seen = record.key.seats.index(self._name), Reveals(record, self._rules)
        (sides, edges), faults = edges_of(seat, seen), record.result.faults[seat]
        self.faults += faults
        self._same_cards.append((edges, sides @ self._luck.measure(seen), faults))
        if len(self._same_cards) == self._candidates:
            self._close_deal()

    def take(self) -> Array:
        """Each one's points a hole above the mean candidate, since the last call."""
        scores: Array = self._points / self._holes
        self._points[:] = self._holes[:] = 0
        return scores - float(scores.mean())

    def _close_deal(self) -> None:
        """The weights learn from how the candidates differ, in the holes that all reached."""
        played, self._same_cards = self._same_cards, []
        shared = min(len(edges) for edges, _, _ in played)
        mean_edges = np.mean([edges[:shared] for edges, _, _ in played], axis=0)
        mean_luck = np.mean([luck[:shared] for _, luck, _ in played], axis=0)
        self._points += np.sum(mean_edges - self._weights.worth(mean_luck))
        for number, (edges, luck, faults) in enumerate(played):
            later = np.sum(edges[shared:] - self._weights.worth(luck[shared:]))
            above = self._weights.correct(edges[:shared] - mean_edges, luck[:shared] - mean_luck)
            self._points[number] += above * shared + later - _POINTS_A_FAULT * faults * len(edges)
            self._holes[number] += len(edges)
