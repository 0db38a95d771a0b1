"""The margin between two bots, played in this process."""

from ninehole import Bot, Rules
from ninehole._local import LocalMatch
from ninehole.rules.dealing import secret_from_seed
from ninehole.rules.match import Match
from ninehole_server.ratings.margins import Mean


def margin(bot: type[Bot], rival: type[Bot], preset: str, seeds: range) -> tuple[float, float]:
    """Points a hole over mirrored deals, and the standard error."""
    rules, mean = Rules.preset(preset) if isinstance(preset, str) else preset, Mean()
    for seed in seeds:
        first, second = _play([bot, rival], rules, seed), _play([rival, bot], rules, seed)
        lead = first.totals[1] - first.totals[0] + second.totals[0] - second.totals[1]
        mean.add(lead, len(first.scores) + len(second.scores))
    return mean.value, mean.error


def _play(bots: list[type[Bot]], rules: Rules, seed: int) -> Match:
    """As `play_match`, whose result does not say how many holes there were."""
    local = LocalMatch(bots, rules, secret_from_seed(seed))
    while not (match := local.match).over:
        match.play(match.hole.menu.find(local.catch_up(match.hole.seat).act(match.view())))
    return match
