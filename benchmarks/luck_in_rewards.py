"""How much of the variance of a hole's reward is left by `remove_luck`, in the samples' self-play.

python -m benchmarks.luck_in_rewards
"""

import numpy as np

from ninehole import Bot, Rules
from ninehole.rl import VectorEnv, number_of
from sample_bots.counter import Counter
from sample_bots.random import Random
from sample_bots.tactician import Tactician

HOLES = 1000


def compare(preset: str, bot: Bot) -> str:
    rules = Rules.preset(preset, holes=1)
    envs = [VectorEnv(HOLES, rules=rules, remove_luck=remove) for remove in (False, True)]
    for env in envs:
        env.reset(seed=1)
    paid, playing = np.zeros((2, HOLES)), np.ones(HOLES, bool)
    while playing.any():
        numbers = [
            number_of(view, bot.act(view)) if wanted else 0
            for view, wanted in zip(envs[0].views(), playing, strict=True)
        ]
        for total, env in zip(paid, envs, strict=True):
            _, _, ended, _, info = env.step(numbers)
            total += playing * info["rewards"][:, 0]
        playing &= ~ended
    plain, steady = paid
    error = 1.96 * (plain - steady).std() / HOLES**0.5
    return f"{steady.var() / plain.var():.0%} | {(steady - plain).mean():+.2f} ± {error:.2f}"


def main() -> None:
    print("| Rules | Bot | Variance left | Change in the mean |\n|---|---|---|---|")
    cases: list[tuple[str, Bot]] = [("six", Random()), ("six", Counter())]
    cases += [(preset, Tactician()) for preset in ("six", "four", "nine", "cambio")]
    for preset, bot in cases:
        print(f"| `{preset}` | `{type(bot).__name__.lower()}` | {compare(preset, bot)} |")


if __name__ == "__main__":
    main()
