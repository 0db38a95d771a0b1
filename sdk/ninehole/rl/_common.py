"""What the three environments have in common: their settings, spaces and deals."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ninehole.rl._encoder import Encoder
from ninehole.rules.dealing import Deal, shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import Rules, for_seats

METADATA: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 1}


def read_rules(rules: Rules | str, seats: int) -> Rules:
    if not isinstance(rules, Rules | str):
        raise TypeError(f'rules is a Rules or a preset\'s name such as "six", not {rules!r:.60}')
    return for_seats(Rules.preset(rules) if isinstance(rules, str) else rules, seats)


def read_render_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, "ansi"):
        raise ValueError(f'render_mode must be None or "ansi", not {render_mode!r}')
    return render_mode


def flat_space(encoder: Encoder) -> spaces.Box:
    return spaces.Box(-1, 1, (encoder.inputs,), np.float32)


def masked_space(encoder: Encoder) -> spaces.Dict:
    mask = spaces.Box(0, 1, (encoder.actions,), np.int8)
    return spaces.Dict(observation=flat_space(encoder), action_mask=mask)


def deal_match(encoder: Encoder, secret: bytes, episode: int) -> Match:
    """A match with no bots in it. The first episode has the cards that `play_match` deals."""
    deal = Deal.of(secret, 0, episode, map(str, range(encoder.seats)))
    match = Match(encoder.rules, encoder.seats, shuffle_by(deal.key))
    match.logs.clear()  # Nobody listens to the events.
    return match
