"""The grids that champion ships weights for. The host imports this, so it needs no numpy."""

from ninehole import Rules

GRIDS = (2, 2), (2, 3), (3, 3), (2, 4), (2, 5), (3, 4)


def has_usual_grid(rules: Rules) -> bool:
    """A grid on its side is read just the same, as a network sees only its lines."""
    return tuple(sorted((rules.rows, rules.columns))) in GRIDS
