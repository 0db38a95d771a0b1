"""The margin between two bots, played in this process."""

from statistics import fmean, stdev

from ninehole import Bot, Rules, play_match


def margin(bot: type[Bot], rival: type[Bot], preset: str, seeds: range) -> tuple[float, float]:
    """Points a hole over mirrored deals, and the standard error."""
    rules, margins = Rules.preset(preset) if isinstance(preset, str) else preset, []
    for seed in seeds:
        first = play_match([bot, rival], rules=rules, seed=seed).totals
        second = play_match([rival, bot], rules=rules, seed=seed).totals
        margins.append((first[1] - first[0] + second[0] - second[1]) / (2 * rules.holes))
    return fmean(margins), stdev(margins) / len(seeds) ** 0.5
