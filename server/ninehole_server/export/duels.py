"""What `duel --json` prints, and what is kept of a duel for `versions`."""

from ninehole_server.export.reports import Document
from ninehole_server.ratings.duel import Duel

_HABITS = (
    *("points", "finished", "lines_matched", "points_cancelled", "discards_taken"),
    *("face_down", "points_face_down", "points_from_knocks"),
)


def habits_of(duel: Duel, name: str) -> dict[str, float]:
    """Means for a hole."""
    habits = duel.habits[name]
    return {key: round(habits[key] / max(1, habits["holes"]), 4) for key in _HABITS}


def duel_document(duel: Duel, tournament: int) -> Document:
    (low, high), gap, savings = duel.interval, duel.elo_gap(), duel.savings()
    figures = {
        "margin": duel.margin.value,
        "margin_error": duel.margin.error,
        "margin_low": low,
        "margin_high": high,
        "raw_margin": duel.raw_margin.value,
        "raw_margin_error": duel.raw_margin.error,
        "equal_within": duel.equal_within,
        "saving": savings[0] if savings else None,
        "elo_gap": gap.elo if gap else None,
        "elo_gap_low": gap.low if gap else None,
        "elo_gap_high": gap.high if gap else None,
    }
    return {
        "tournament": str(tournament),
        "verdict": duel.verdict,
        "matches": duel.matches,
        **{key: value and round(value, 6) for key, value in figures.items()},
        "wins_disagree": duel.wins_disagree(),
        "bots": [
            {
                "name": name,
                "win_rate": round(duel.win_rate(name), 4),
                "faults": int(duel.habits[name]["faults"]),
                "per_hole": habits_of(duel, name),
            }
            for name in duel.names
        ],
        "deals": [
            {"margin": round(swing.margin, 4), "hole": swing.hole, "matches": swing.matches}
            for swing in duel.swings
        ],
    }
