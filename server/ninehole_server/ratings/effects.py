"""How much each param matters: a smooth curve for each, fitted to all the candidates at once."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from ninehole_server.model.spaces import Choices, Point, Range, Space, coordinates_by_param
from ninehole_server.ratings.strengths import Array

_KNOTS = 7
_BEND = 0.4  # Points a hole: about how much a curve's step may change from one knot to the next.
_SPREAD = 5.0  # Likewise, about how far apart two values may be.
_ERRORS = 3.0  # An effect is significant if two values are this many standard errors apart.


def effects_of(
    space: Space, points: Sequence[Sequence[Point]], scores: Sequence[Array], best: Point
) -> list[dict[str, Any]]:
    """Both lists are by generation and candidate. Only those of one generation are compared.

    Each curve is for the other ranges at their `best`, as the fit has a term for each two ranges.
    """
    values, blocks, ends, offsets = [], [], [0], []
    for _, allowed, own in coordinates_by_param(space):
        shown, shares = _shares(allowed, np.array(points)[:, :, own])
        values.append(shown)
        blocks.append(shares)
        offsets += [(np.array(points) - best)[:, :, own]] * isinstance(allowed, Range)
        ends.append(ends[-1] + len(shown))
    parts = list(map(slice, ends, ends[1:]))
    terms = np.dstack([*blocks, *(one * other for one, other in combinations(offsets, 2))])
    inputs, outputs = np.vstack([*terms - terms.mean(1, keepdims=True)]), np.concatenate(scores)
    prior = np.eye(inputs.shape[1]) / _SPREAD**2
    for allowed, part in zip(space.values(), parts, strict=True):
        if isinstance(allowed, Range):
            bends = np.diff(np.eye(part.stop - part.start), 2, axis=0)
            prior[part, part] += bends.T @ bends / _BEND**2

    noise = outputs.var() + 1e-9
    for _ in range(3):  # Each fit gives a better estimate of the noise, for the next.
        solver = np.linalg.solve(inputs.T @ inputs + noise * prior, inputs.T)
        heights = solver @ outputs
        freedom = max(1, len(outputs) - len(scores) - np.trace(solver @ inputs))
        noise = ((outputs - inputs @ heights) ** 2).sum() / freedom + 1e-9

    effects = []
    for (name, allowed), shown, part in zip(space.items(), values, parts, strict=True):
        curve, rows = heights[part], solver[part]
        errors = np.linalg.norm(rows[:, None] - rows, axis=2) * noise**0.5
        matters = float(curve.max() - curve.min())
        effect = {"param": name, "at": shown, "points": (curve - curve.max()).round(3).tolist()}
        significant = bool((curve[:, None] - curve > _ERRORS * errors + 0.005).any())
        effect |= {"choices": isinstance(allowed, Choices), "matters": round(matters, 3)}
        effects.append(effect | {"significant": significant})
    return effects


def _shares(allowed: Range | Choices, points: Array) -> tuple[list[Any], Array]:
    """The values that the curve is drawn at, and how much each of them counts for each point."""
    if isinstance(allowed, Choices):
        return list(allowed.choices), np.eye(allowed.coordinates)[points.argmax(-1)]
    knots = sorted({allowed.value_at([at]) for at in np.linspace(0, 1, _KNOTS).tolist()})
    played = [[allowed.value_at(point) for point in each] for each in points.tolist()]
    return knots, np.stack([np.interp(played, knots, one) for one in np.eye(len(knots))], -1)
