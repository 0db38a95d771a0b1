"""One seat of a match against fixed bots, behind Gymnasium's API."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ninehole.rl._batch import Batch
from ninehole.rl._common import METADATA, flat_space, masked_space, read_render_mode, read_rules
from ninehole.rl._drawing import draw
from ninehole.rl._encoding import encode
from ninehole.rl._rivals import Rival, Rivals, read_rivals
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.view import View


class SingleAgentEnv(gymnasium.Env[Any, Any]):
    """An episode is a match, from a random seat. The spaces and rewards are those of `GolfEnv`."""

    metadata = METADATA.copy()  # Gymnasium's own vector environments write to it.

    def __init__(
        self,
        rivals: Rival | Sequence[Rival],
        rules: Rules | str = "six",
        render_mode: str | None = None,
        *,
        remove_luck: bool = False,
    ) -> None:
        self.render_mode = read_render_mode(render_mode)
        bots = read_rivals(rivals)
        self._batch = Batch(read_rules(rules, 1 + len(bots)), 1 + len(bots), 1, remove_luck)
        self._rivals = Rivals(bots, self._batch, self)
        self.observation_space = masked_space(self._batch.encoder)
        self.action_space = gymnasium.spaces.Discrete(self._batch.encoder.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._batch.take_rewards()
        self._rivals.begin(0, self.np_random)
        self._rivals.play_on([0])
        return self._observe()

    def step(self, action: SupportsIndex) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """For an action that is masked, the referee's default move is played."""
        match, seat = self._match(), self._rivals.agent_seats[0]
        if match.over:
            raise gymnasium.error.ResetNeeded("the match is over: call reset")
        if match.hole.seat != seat:
            raise gymnasium.error.ResetNeeded("a rival did not finish its move: call reset")
        code = self._batch.encoder.code(seat, action)
        illegal = code not in match.hole.menu.allowed
        self._batch.play(0, match.hole.default_move() if illegal else code)
        self._rivals.play_on([0])
        seen, info = self._observe()
        reward = float(self._batch.take_rewards()[0, seat])
        return seen, reward, match.over, False, info | {"illegal": illegal}

    def view(self) -> View:
        """What the agent knows, as a `Bot` would be given it."""
        return self._match().hole.view_of(self._rivals.agent_seats[0])

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal, under the name that sb3-contrib's `MaskablePPO` asks for."""
        return encode(self.view())["action_mask"].astype(bool)

    def render(self) -> Any:
        """What the agent knows."""
        return draw(self._match(), self._rivals.agent_seats[0]) if self.render_mode else None

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        return encode(self.view()), {}

    def _match(self) -> Match:
        match: Match | None = self._batch.matches[0]
        if match is None:
            raise gymnasium.error.ResetNeeded("no match has begun: call reset")
        return match


class FlatEnv(SingleAgentEnv):
    """What `gymnasium.make` gives. As in `VectorEnv`, the mask is in the info."""

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        # Stable-Baselines3 asks every id for "rgb_array". Gymnasium warns of a mode that it lacks.
        super().__init__(render_mode=render_mode if render_mode == "ansi" else None, **settings)
        self.observation_space = flat_space(self._batch.encoder)

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        seen = encode(self.view())
        return seen["observation"], {"action_mask": seen["action_mask"]}
