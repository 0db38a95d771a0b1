"""How a tuning's candidates compare with each other, on the same cards."""

import numpy as np

from ninehole.rules.options import Rules
from ninehole_server.model.matches import MatchRecord
from ninehole_server.ratings.duel import edges_of
from ninehole_server.ratings.luck import Luck, usual_weights
from ninehole_server.ratings.margins import LuckWeights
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
        self._scores: list[Array] = []

    def add(self, record: MatchRecord) -> None:
        seat, seen = record.key.seats.index(self._name), Reveals(record, self._rules)
        (sides, edges), faults = edges_of(seat, seen), record.result.faults[seat]
        self.faults += faults
        self._same_cards.append((edges, sides @ self._luck.measure(seen), faults))
        if len(self._same_cards) == self._candidates:
            edges, luck, penalties = map(np.array, zip(*self._same_cards, strict=True))
            corrected = map(self._weights.correct, edges - edges.mean(0), luck - luck.mean(0))
            self._scores.append(np.array([*corrected]) - _POINTS_A_FAULT * penalties)
            self._same_cards = []

    def take(self) -> Array:
        """Each one's points a hole above the mean candidate, since the last call."""
        scores: Array = np.mean(self._scores, axis=0)
        self._scores = []
        return scores - float(scores.mean())
