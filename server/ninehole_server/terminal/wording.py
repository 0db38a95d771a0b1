"""Phrases that several views share."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ninehole_server.util.text import count

if TYPE_CHECKING:  # A spectator should not have to load numpy.
    from ninehole_server.ratings.fit import Estimate


def rating_cells(rating: "Estimate | None") -> list[str]:
    return [f"{rating.elo:.0f}", f"{rating.low:.0f} to {rating.high:.0f}"] if rating else ["-", "-"]


def date(seconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def margin_line(matches: int, margin: float, low: float, high: float) -> str:
    form = "+.3f" if min(abs(low), abs(high)) < 0.01 else "+.2f"
    return (
        f"{count(matches, 'match')}: {margin:{form}} points a hole ({low:{form}} to {high:{form}})"
    )


def outcome_line(outcome: Mapping[str, Any]) -> str:
    """Of a stored duel."""
    first, second = (bot["name"] for bot in outcome["bots"])
    verdicts = {"first": f"{first} is better", "second": f"{second} is better"}
    verdict = verdicts.get(outcome["verdict"], outcome["verdict"].capitalize())
    figures = (outcome[key] for key in ("matches", "margin", "margin_low", "margin_high"))
    return f"{verdict}, after {margin_line(*figures)} for {first}."
