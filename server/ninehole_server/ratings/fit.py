"""The Bradley-Terry fit, on the Elo scale, with 95% intervals."""

import math
from dataclasses import dataclass

from ninehole_server.ratings.tally import TableTally, Tally

Tables = dict[tuple[str, ...], TableTally]

MEAN = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
PRIOR_TIES = 1.0  # Imaginary ties, shared among a bot's rivals. An unbeaten bot's Elo stays finite.
_CHI_SQUARE_95 = 3.841459


@dataclass(frozen=True, slots=True)
class Estimate:
    elo: float
    low: float
    high: float


class Fit:
    """Bots that are not linked by matches fall in separate groups, each with a mean of 1500."""

    def __init__(self, tally: Tally, prior: float = PRIOR_TIES) -> None:
        from ninehole_server.ratings.strengths import Strengths  # Not at the top: numpy is slow.

        self._groups = [Strengths(tables, prior) for tables in _linked(tally.tables)]
        self._group_of = {bot: group for group in self._groups for bot in group.index}

    @property
    def groups(self) -> list[list[str]]:
        return [list(group.index) for group in self._groups]

    def rating(self, bot: str) -> Estimate | None:
        group = self._group_of.get(bot)
        if group is None:
            return None
        above = _in_elo(group.estimate(group.unit(bot) - 1 / len(group.index), _CHI_SQUARE_95))
        return Estimate(MEAN + above.elo, MEAN + above.low, MEAN + above.high)

    def gap(self, bot: str, other: str, chi_square: float = _CHI_SQUARE_95) -> Estimate | None:
        """How far `bot` is above `other`, if matches link them."""
        group = self._group_of.get(bot)
        if group is None or other not in group.index:
            return None
        return _in_elo(group.estimate(group.unit(bot) - group.unit(other), chi_square))

    def tells_apart(self, bot: str, other: str) -> bool:
        gap = self.gap(bot, other)
        return gap is not None and not gap.low <= 0 <= gap.high


def _linked(tables: Tables) -> list[Tables]:
    parent: dict[str, str] = {}

    def find(bot: str) -> str:
        while parent.setdefault(bot, bot) != bot:
            parent[bot] = parent[parent[bot]]
            bot = parent[bot]
        return bot

    played = sorted(names for names in tables if len(set(names)) > 1)
    for names in played:
        for name in names:
            parent[find(name)] = find(names[0])
    groups: dict[str, Tables] = {}
    for names in played:
        groups.setdefault(find(names[0]), {})[names] = tables[names]
    return list(groups.values())


def _in_elo(logits: tuple[float, float, float]) -> Estimate:
    return Estimate(*(ELO_PER_LOGIT * value for value in logits))
