"""The finding that a bot mostly makes the moves of one of the strong samples."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from ninehole.rules.options import Rules, options_of


@dataclass(frozen=True)
class Likeness:
    sample: str
    same: int
    """In so many of the `positions`, it made that sample's move."""
    positions: int
    other_params: bool = False
    """The moves are those of the sample with other params than its usual ones."""

    @property
    def share(self) -> float:
        return round(self.same / max(1, self.positions), 3)

    @property
    def refusal(self) -> str:
        return f"it {self}, and the host does not accept such bots"

    def __str__(self) -> str:
        where = f"{self.share:.0%} of {self.positions} positions"
        sample = f"{self.sample} (with other params)" if self.other_params else self.sample
        return f"makes the same move as {sample} in {where}"


def likeness_in(known: Mapping[str, Likeness | None], rules: Rules, seats: int) -> Likeness | None:
    """If the bot has not been asked about this game, what was found in any other."""
    return known.get(game_key(rules, seats), next(filter(None, known.values()), None))


@lru_cache
def game_key(rules: Rules, seats: int) -> str:
    """The same for all games in which a bot is asked about the same positions."""
    one_hole = replace(rules, holes=1, play_to=None)
    text = json.dumps([options_of(one_hole), seats], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
