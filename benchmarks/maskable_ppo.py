"""sb3-contrib's MaskablePPO against `counter`: on a Gymnasium id, and then on `VectorEnv`.

python -m benchmarks.maskable_ppo [STEPS]

It needs `pip install sb3-contrib`, which brings PyTorch.
"""

import sys
import time
from statistics import fmean
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecEnv, VecMonitor, VecNormalize

from ninehole import Rules
from ninehole.rl import VectorEnv

MATCHES = 256
SETTINGS: dict[str, Any] = {"rivals": "counter", "rules": Rules(holes=1), "remove_luck": True}


class ForStableBaselines(VecEnv):  # type: ignore[misc]
    """Stable-Baselines3 has its own vector API, which is not Gymnasium's."""

    def __init__(self, env: VectorEnv) -> None:
        self._env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Any:
        seen, _ = self._env.reset(seed=self._seeds)
        self._reset_seeds()
        return seen

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        seen, rewards, ended, _, info = self._env.step(self._actions)
        infos = [
            {"terminal_observation": info["final_obs"][row]} if over else {}
            for row, over in enumerate(ended)
        ]
        return seen, rewards, ended, infos

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> Any:
        return getattr(self._env, method_name)()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name)] * self._env.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self._env, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self._env.num_envs

    def close(self) -> None:
        self._env.close()


def train(name: str, env: Any, steps: int) -> None:
    env = VecNormalize(env, norm_obs=False)  # Scales the rewards.
    model = MaskablePPO(
        "MlpPolicy", env, n_steps=16, batch_size=512, n_epochs=4, learning_rate=1e-3, gamma=1.0,
        gae_lambda=0.8, ent_coef=0.03, stats_window_size=2000, seed=1,
    )  # fmt: skip
    began = time.process_time()
    model.learn(steps)
    speed = model.num_timesteps / (time.process_time() - began)
    reward = fmean(episode["r"] for episode in model.ep_info_buffer)
    print(f"{name}: {speed:,.0f} steps a second of CPU; at the end, {reward:+.1f} points a hole")


def main(steps: str = "600000") -> None:
    torch.set_num_threads(1)
    singles = make_vec_env("ninehole/Golf-v0", MATCHES, env_kwargs=SETTINGS)
    train("ninehole/Golf-v0", singles, int(steps))
    train("VectorEnv", VecMonitor(ForStableBaselines(VectorEnv(MATCHES, **SETTINGS))), int(steps))


if __name__ == "__main__":
    main(*sys.argv[1:])
