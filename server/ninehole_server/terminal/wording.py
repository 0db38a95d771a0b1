"""Phrases that several views share."""

import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # A spectator should not have to load numpy.
    from ninehole_server.ratings.fit import Estimate


def rating_cells(rating: "Estimate | None") -> list[str]:
    return [f"{rating.elo:.0f}", f"{rating.low:.0f} to {rating.high:.0f}"] if rating else ["-", "-"]


def date(seconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
