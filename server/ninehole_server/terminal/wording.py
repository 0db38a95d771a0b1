"""Phrases that several views share."""

import time
from typing import TYPE_CHECKING

from ninehole_server.util.text import elo_text

if TYPE_CHECKING:  # A spectator should not have to load numpy.
    from ninehole_server.ratings.fit import Estimate


def rating_cells(rating: "Estimate | None") -> list[str]:
    if rating is None:
        return ["-", "-"]
    return [elo_text(rating.elo), f"{elo_text(rating.low)} to {elo_text(rating.high)}"]


def date(seconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
