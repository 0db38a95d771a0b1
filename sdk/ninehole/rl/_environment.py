"""A match, behind PettingZoo's turn-based API."""

import secrets
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ninehole.rl._encoding import Encoder, Observation
from ninehole.rules.dealing import Deal, secret_from_seed, shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.view import View


class GolfEnv(AECEnv[str, Observation, SupportsIndex | None]):
    """An episode is a match. Each hole pays a seat its rivals' mean score, less its own."""

    def __init__(
        self, rules: Rules | str = "six", seats: int = 2, render_mode: None = None
    ) -> None:
        if render_mode is not None:
            raise ValueError(f"render_mode must be None, not {render_mode!r}: nothing is drawn")
        self.metadata = {"name": "ninehole_v0", "render_modes": [], "is_parallelizable": False}
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(seats)]
        self._rules = Rules.preset(rules) if isinstance(rules, str) else rules
        self._secret, self._episode = secrets.token_bytes(32), 0
        self.reset()
        self._encoders = [Encoder(self._match.rules, seats, seat) for seat in range(seats)]

        sizes = {name: len(array) for name, array in self.observe("seat_0").items()}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=spaces.Box(-1, 1, (sizes["observation"],), np.float32),
                action_mask=spaces.Box(0, 1, (sizes["action_mask"],), np.int8),
            )
            for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.Discrete(sizes["action_mask"]) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[Any, Any] | None = None) -> None:
        """A seed deals as `play_match` does, and also fixes the unseeded episodes that follow."""
        if seed is not None:
            self._secret, self._episode = secret_from_seed(seed), 0
        seats = len(self.possible_agents)
        deal = Deal.of(self._secret, 0, self._episode, map(str, range(seats)))
        self._match = Match(self._rules, seats, shuffle_by(deal.key))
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
        view = self.view(agent)
        return self._encoders[view.seat].encode(view)

    def step(self, action: SupportsIndex | None) -> None:
        agent, match = self.agent_selection, self._match
        if match.over:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{agent} is to move, and None is only for an agent that is done")
        hole = match.hole
        match.play(hole.menu.find(self._encoders[hole.seat].action(action)))

        self._cumulative_rewards[agent] = 0.0
        self._clear_rewards()
        for name, score in zip(self.agents, hole.scores, strict=False):
            self.rewards[name] = (sum(hole.scores) - score) / (match.seats - 1) - score
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, match.over)
        self.agent_selection = self.agents[match.hole.seat]
