"""One bot's margin over another, from matches in this process with the luck taken out."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from ninehole import Bot, Rules
from ninehole.rl._luck import Luck
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats

_DEALS_AT_ONCE = 128


class Margin(NamedTuple):
    points: float
    """A hole."""
    error: float
    """With 95% confidence."""
    holes: int

    def __str__(self) -> str:
        return f"{self.points:+.2f} ± {self.error:.2f} a hole, in {self.holes:,} holes"


def margin_of(bot: Bot, rival: Bot, rules: Rules, deals: int) -> Margin:
    """Each deal is played from both seats. It is one hole, unless the rules have `play_to`.

    Each object plays at all the tables, so it must remember nothing.
    """
    rules = for_seats(rules if rules.play_to else replace(rules, holes=1), 2)
    keys = [sha256(b"benchmark %d" % deal).digest() for deal in range(deals)]
    batches = [keys[start : start + _DEALS_AT_ONCE] for start in range(0, deals, _DEALS_AT_ONCE)]
    leads, holes = np.zeros(deals), np.zeros(deals)
    for bots, sign in ((bot, rival), 1), ((rival, bot), -1):
        played = np.concatenate([_play(bots, rules, batch) for batch in batches])
        leads += sign * played[:, 0]
        holes += played[:, 1]
    points = leads.sum() / holes.sum()
    error = (leads - points * holes).std(ddof=1) / holes.mean() / deals**0.5
    return Margin(float(points), 1.96 * float(error), int(holes.sum()))


def _play(bots: Sequence[Bot], rules: Rules, keys: Sequence[bytes]) -> list[tuple[float, int]]:
    """For each match, seat 0's lead less its luck, as `VectorEnv` finds it, and the holes."""
    matches = [Match(rules, 2, shuffle_by(key), logged=False) for key in keys]
    followers = [Luck(rules) for _ in keys]
    lucks = [0.0] * len(keys)
    while live := [number for number, match in enumerate(matches) if not match.over]:
        for seat, bot in enumerate(bots):
            asked = [n for n in live if not matches[n].over and matches[n].hole.seat == seat]
            views = [matches[number].view() for number in asked]
            for number, action in zip(asked, bot.act_many([bot] * len(views), views), strict=True):
                match = matches[number]
                saved = followers[number].play(match, match.hole.menu.find(action))
                lucks[number] += saved[0] - saved[1]
    return [
        (match.totals[1] - match.totals[0] - luck, len(match.scores))
        for match, luck in zip(matches, lucks, strict=True)
    ]
