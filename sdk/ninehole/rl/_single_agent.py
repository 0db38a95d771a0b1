"""One seat of a match against fixed bots, behind Gymnasium's API."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ninehole._bot import Bot
from ninehole._local import LocalMatch
from ninehole.rl._encoding import Observation, encode, encoder_for
from ninehole.rl._environment import GolfEnv
from ninehole.rules.options import Rules
from ninehole.rules.view import View

_Rival = Bot | type[Bot]


class SingleAgentEnv(gymnasium.Env[Observation, Any]):
    """An episode is a match, from a random seat. The spaces and rewards are those of `GolfEnv`."""

    _local: LocalMatch | None = None

    def __init__(
        self,
        rivals: _Rival | Sequence[_Rival],
        rules: Rules | str = "six",
        render_mode: None = None,
    ) -> None:
        several = isinstance(rivals, Sequence) and not isinstance(rivals, str)
        self._rivals: list[Any] = list(rivals) if several else [rivals]  # type: ignore[arg-type]
        self._rules = Rules.preset(rules) if isinstance(rules, str) else rules
        for rival in self._rivals:
            if not issubclass(rival if isinstance(rival, type) else type(rival), Bot):
                example = "from sample_bots.greedy import Greedy"
                raise TypeError(f"a rival is a Bot or its class, not {rival!r:.60}. Try: {example}")
        all_seats = GolfEnv(self._rules, 1 + len(self._rivals), render_mode)
        self.observation_space = all_seats.observation_space("seat_0")
        self.action_space = all_seats.action_space("seat_0")

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if self._local:
            self._local.abandon()
        bots = self._rivals[:]
        self._seat, self._lead = int(self.np_random.integers(len(bots) + 1)), 0.0
        bots.insert(self._seat, Bot)  # It is never asked to move.
        self._local = LocalMatch(bots, self._rules, self.np_random.bytes(32), env=self)
        self._local.play_on(until_seat=self._seat)
        return encode(self.view()), {}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """For an action that is masked, the referee's default move is played."""
        local = self._started()
        match = local.match
        if match.over:
            raise gymnasium.error.ResetNeeded("the match is over: call reset")
        chosen = encoder_for(match.rules, match.seats, self._seat).action(action)
        code = match.hole.menu.code_of.get(chosen)
        match.play(code or match.hole.default_move())
        local.play_on(until_seat=self._seat)
        own, before = match.totals[self._seat], self._lead
        self._lead = (sum(match.totals) - own) / (match.seats - 1) - own
        return encode(self.view()), self._lead - before, match.over, False, {"illegal": not code}

    def view(self) -> View:
        """What the agent knows, as a `Bot` would be given it."""
        return self._started().match.hole.view_of(self._seat)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal, under the name that sb3-contrib's `MaskablePPO` asks for."""
        return encode(self.view())["action_mask"].astype(bool)

    def _started(self) -> LocalMatch:
        if self._local is None:
            raise gymnasium.error.ResetNeeded("no match has begun: call reset")
        return self._local
