"""Fitting a network to its own play."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence

import numpy as np

from ._game import Floats, Game
from ._network import Network, keep_freed_memory
from ._selfplay import Lessons, SelfPlay

_SEATS_A_ROUND = 256
_BATCH = 256
_REMEMBERED = 32  # Rounds. Older lessons came from too poor a network.
_REPEATS = 4  # How often a lesson is used, on average.
_LAST_RATE = 2e-5
_PATTERN_RATE = 0.3


class _Adam:
    """The Adam optimiser, for one array."""

    def __init__(self) -> None:
        self._steps = 0
        self._mean = self._square = np.zeros((), np.float32)

    def step(self, gradient: Floats, rate: float) -> Floats:
        self._steps += 1
        # Without the small terms, unused weights decay into subnormal floats, which are slow.
        self._mean = 0.9 * self._mean + 0.1 * (gradient + 1e-20)
        self._square = 0.999 * self._square + 0.001 * (gradient * gradient + 1e-12)
        rate *= (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        change: Floats = -rate * self._mean / np.sqrt(self._square)
        return change


class _Teacher:
    def __init__(self, network: Network) -> None:
        self._network, self._traits = network, _traits(network.game)
        self._adams: dict[str, _Adam] = defaultdict(_Adam)

    def teach(self, lessons: Lessons, rate: float) -> None:
        layers, gradients = self._network.layers, self._network.gradients(*lessons)
        for name, gradient in gradients.items():
            own_rate = rate * _PATTERN_RATE if name == "patterns" else rate
            layers[name] += self._adams[name].step(gradient, own_rate)
        # Most patterns are rare, so each also learns from those that are like it.
        by_trait = self._adams["traits"].step(self._traits.T @ gradients["patterns"], rate)
        layers["patterns"] += self._traits @ by_trait


def _traits(game: Game) -> Floats:
    """By pattern: its cards, its shape (such as a pair and an unknown card), and their values."""
    shapes: dict[tuple[int, int, int], int] = {}
    traits = np.zeros((len(game.patterns), game.kinds + 4 * len(game.patterns)), np.float32)
    for row, pattern in zip(traits, game.patterns.tolist(), strict=True):
        known = Counter(kind for kind in pattern if kind < game.kinds)
        shape = pattern.count(game.unknown), known.total(), len(known)
        start = game.kinds + 4 * shapes.setdefault(shape, len(shapes))
        in_order = sorted(known, key=lambda kind: (known[kind], game.values[kind]))
        row[in_order] = [known[kind] / 2 for kind in in_order]
        row[start : start + 1 + len(known)] = [1, *(game.values[in_order] / game.unit - 1)]
    return traits[:, : game.kinds + 4 * len(shapes)].copy()


def learn(
    network: Network, seats: Sequence[int], turns: int, rate: float, seed: int
) -> Iterator[int]:
    """Improve the network in place, at each table size by turns. Yields the turns played so far."""
    keep_freed_memory()
    rng, teacher = np.random.default_rng(seed), _Teacher(network)
    tables = [(SelfPlay(network, size, seed), _SEATS_A_ROUND // size) for size in seats]
    recent: deque[Lessons] = deque(maxlen=_REMEMBERED)
    yield (played := 0)
    while played < turns:
        for table, holes in tables:
            recent.append(table.play(holes))
            fresh = len(recent[-1].targets)
            for _ in range(-(-fresh * _REPEATS // _BATCH)):
                features, targets = recent[rng.integers(len(recent))]
                rows = rng.integers(len(targets), size=_BATCH)
                batch = features.after(np.zeros_like(rows), rows)
                slowed = max(_LAST_RATE, rate * (1 - played / turns))
                teacher.teach(Lessons(batch, targets[rows]), slowed)
            played += fresh
        yield played
