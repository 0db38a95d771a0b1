"""Many matches at once, behind Gymnasium's vector API."""

import secrets
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ninehole.rl._batch import Batch
from ninehole.rl._common import METADATA, deal_match, flat_space, read_render_mode, read_rules
from ninehole.rl._drawing import draw
from ninehole.rl._encoding import encode
from ninehole.rl._rivals import Rival, Rivals, read_rivals
from ninehole.rules.actions import IllegalMove
from ninehole.rules.dealing import secret_from_seed
from ninehole.rules.options import Rules
from ninehole.rules.view import View

Floats = NDArray[np.float32]
Booleans = NDArray[np.bool_]
Info = dict[str, Any]


class VectorEnv(gymnasium.vector.VectorEnv[Floats, ArrayLike, NDArray[Any]]):
    """Each row plays as a `SingleAgentEnv` does or, with no rivals, as a `GolfEnv` does.

    In self-play, a row shows the seat that is to move, and its reward is for the seat that moved.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int,
        rivals: Rival | Sequence[Rival] | None = None,
        rules: Rules | str = "six",
        *,
        seats: int | None = None,
        remove_luck: bool = False,
        copy: bool = True,
        render_mode: str | None = None,
    ) -> None:
        """With `copy=False`, each step writes over the observations that the last one returned."""
        if not isinstance(num_envs, int | np.integer) or num_envs < 1:
            raise ValueError(f"num_envs is the number of matches, 1 or more, not {num_envs!r:.60}")
        bots = None if rivals is None else read_rivals(rivals)
        if bots is not None:
            if seats not in (None, 1 + len(bots)):
                raise ValueError(f"seats is {seats}, but the agent and rivals fill {1 + len(bots)}")
            seats = 1 + len(bots)
        elif seats is None:
            seats = 2
        self.num_envs, self.render_mode = int(num_envs), read_render_mode(render_mode)
        self._batch = batch = Batch(read_rules(rules, seats), seats, self.num_envs, remove_luck)
        self._rivals = None if bots is None else Rivals(bots, batch, self)
        self._copy, self._ready = copy, False
        self._rows = np.arange(self.num_envs)
        self._seen = np.zeros((self.num_envs, batch.encoder.inputs), np.float32)
        # By row, what the next match is dealt from: with rivals, and without.
        self._rngs: dict[int, np.random.Generator] = {}
        self._deals: dict[int, tuple[bytes, int]] = {}
        for row in range(self.num_envs):
            self._seed(row, secrets.randbits(128))

        self.single_observation_space = flat_space(batch.encoder)
        self.single_action_space = gymnasium.spaces.Discrete(batch.encoder.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, Info]:
        """As in Gymnasium, row `i` gets the seed `seed + i`, or `seed[i]` of a list."""
        if options and "reset_mask" in options:
            raise ValueError("reset_mask is not supported: a finished match starts again by itself")
        for row, own in enumerate(self._read_seeds(seed)):
            if own is not None:
                self._seed(row, own)
        self._ready = False
        self._batch.take_rewards()
        self._begin(range(self.num_envs))
        return self._observe()

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[Any], Booleans, Booleans, Info]:
        """A finished match starts again. For a masked number, the default move is played."""
        self._check_ready()
        numbers = self._read_numbers(actions)
        self._ready = False  # It stays so if a rival raises an exception.
        illegal = np.zeros(self.num_envs, np.int8)
        finished = self._batch.play_numbers(numbers.data, illegal.data)
        if self._rivals:
            finished = self._rivals.play_on(range(self.num_envs))

        by_seat, movers = self._batch.take_rewards(), self._seats
        ended, cut = np.zeros(self.num_envs, bool), np.zeros(self.num_envs, bool)
        info: Info = {"rewards": by_seat, "illegal": illegal.view(bool)}
        if finished:
            ended[finished] = True
            last = np.full(self.num_envs, None)
            for row in finished:
                last[row] = encode(self._view(row))["observation"]
            info |= {"final_obs": last, "_final_obs": ended.copy()}
            info |= {"final_info": {}, "_final_info": ended.copy()}
        self._begin(finished)
        seen, now = self._observe()
        return seen, by_seat[self._rows, movers], ended, cut, info | now

    def action_masks(self) -> Booleans:
        """Which actions are legal, with a row for each match."""
        self._check_ready()
        return self._masks.astype(bool)

    def views(self) -> list[View]:
        """What the seat of each row knows, as a `Bot` would be given it."""
        self._check_ready()
        return [self._view(row) for row in range(self.num_envs)]

    def render(self) -> Any:
        """What the seat of each row knows."""
        self._check_ready()
        if self.render_mode is None:
            return None
        return tuple([draw(match, match.hole.seat) for match in self._batch.matches])

    def _seed(self, row: int, seed: int) -> None:
        if self._rivals:
            self._rngs[row], _ = seeding.np_random(seed)
        else:
            self._deals[row] = secret_from_seed(seed), 0

    def _begin(self, rows: Sequence[int]) -> None:
        if self._rivals:
            for row in rows:
                self._rivals.begin(row, self._rngs[row])
            self._rivals.play_on(rows)
        else:
            for row in rows:
                secret, episode = self._deals[row]
                self._batch.matches[row] = deal_match(self._batch.encoder, secret, episode)
                self._deals[row] = secret, episode + 1

    def _observe(self) -> tuple[Floats, Info]:
        if self._copy:
            self._seen = np.zeros(self._seen.shape, np.float32)
        else:
            self._seen.fill(0)
        self._masks = np.zeros((self.num_envs, self._batch.encoder.actions), np.int8)
        self._seats = np.zeros(self.num_envs, np.int64)
        self._batch.observe(self._seen.ravel().data, self._masks.ravel().data, self._seats.data)
        self._ready = True
        return self._seen, {"seat": self._seats.copy(), "action_mask": self._masks.copy()}

    def _view(self, row: int) -> View:
        view: View = self._batch.matches[row].hole.view_of(int(self._seats[row]))
        return view

    def _read_seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return []
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            return range(int(seed), int(seed) + self.num_envs)
        if isinstance(seed, str) or np.ndim(seed) != 1 or len(seed) != self.num_envs:
            raise ValueError(f"seed is a whole number or {self.num_envs} of them, not {seed!r:.60}")
        return [None if own is None else int(own) for own in seed]

    def _read_numbers(self, actions: ArrayLike) -> NDArray[np.int64]:
        numbers, count = np.asarray(actions), self._batch.encoder.actions
        if numbers.shape != (self.num_envs,) or numbers.dtype.kind not in "iu":
            raise ValueError(
                f"step takes a whole number for each of the {self.num_envs} matches, "
                f"not an array of {numbers.dtype} with the shape {numbers.shape}"
            )
        if numbers.min() < 0 or numbers.max() >= count:
            row = ((numbers < 0) | (numbers >= count)).argmax()
            problem = f"there is no action {numbers[row]}: they run from 0 to {count - 1}"
            raise IllegalMove(f"row {row}: {problem}")
        return np.ascontiguousarray(numbers, np.int64)

    def _check_ready(self) -> None:
        if not self._ready:
            raise gymnasium.error.ResetNeeded("no matches are in play: call reset")
