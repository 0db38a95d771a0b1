"""A match, behind PettingZoo's turn-based API."""

import secrets
from typing import Any, SupportsIndex

from gymnasium import spaces
from pettingzoo import AECEnv

from ninehole.rl._common import METADATA, deal_match, masked_space, read_render_mode, read_rules
from ninehole.rl._drawing import draw
from ninehole.rl._encoder import Encoder
from ninehole.rl._encoding import Observation, encode
from ninehole.rules.dealing import secret_from_seed
from ninehole.rules.options import Rules
from ninehole.rules.view import View


class GolfEnv(AECEnv[str, Observation, SupportsIndex | None]):
    """An episode is a match. Each hole pays a seat its rivals' mean score, less its own."""

    metadata = METADATA | {"name": "ninehole_v0", "is_parallelizable": False}

    def __init__(
        self, rules: Rules | str = "six", seats: int = 2, render_mode: str | None = None
    ) -> None:
        self.render_mode = read_render_mode(render_mode)
        self._encoder = Encoder(read_rules(rules, seats), seats)
        self.possible_agents = [f"seat_{seat}" for seat in range(seats)]
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: masked_space(self._encoder) for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.Discrete(self._encoder.actions) for agent in self.possible_agents
        }
        self._secret, self._episode = secrets.token_bytes(32), 0
        self.reset()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[Any, Any] | None = None) -> None:
        """A seed deals as `play_match` does, and also fixes the unseeded episodes that follow."""
        if seed is not None:
            self._secret, self._episode = secret_from_seed(seed), 0
        self._match = deal_match(self._encoder, self._secret, self._episode)
        self._episode += 1

        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[self._match.hole.seat]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def view(self, agent: str) -> View:
        """What the agent knows, as a `Bot` would be given it."""
        return self._match.hole.view_of(self.possible_agents.index(agent))

    def observe(self, agent: str) -> Observation:
        return encode(self.view(agent))

    def render(self) -> str | None:
        """What the seat that is to move knows."""
        return draw(self._match, self._match.hole.seat) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release. PettingZoo asks for this wherever there is a `render`."""

    def step(self, action: SupportsIndex | None) -> None:
        agent, match = self.agent_selection, self._match
        if match.over:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{agent} is to move, and None is only for an agent that is done")
        hole = match.hole
        match.play(self._encoder.code(hole.seat, action))

        self._cumulative_rewards[agent] = 0.0
        self._clear_rewards()
        for name, score in zip(self.agents, hole.scores, strict=False):
            self.rewards[name] = (sum(hole.scores) - score) / (match.seats - 1) - score
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, match.over)
        self.agent_selection = self.agents[match.hole.seat]
