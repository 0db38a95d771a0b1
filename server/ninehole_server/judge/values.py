"""What a judge is, and the usual one: champion, in this process."""

from collections.abc import Sequence
from typing import Protocol

from ninehole import Bot, Rules
from ninehole._judging import Questions, ask

Values = list[list[float]]
"""By view and legal action."""


class Judge(Protocol):
    name: str
    hash: str | None
    """Of its bot's version. The usual judge is not read as a version, and has none."""

    def values(self, asked: Sequence[Questions]) -> list[Values]: ...


class _JudgeInProcess:
    hash: str | None = None

    def __init__(self, name: str, kind: type[Bot]) -> None:
        self.name, self._kind = name, kind

    def values(self, asked: Sequence[Questions]) -> list[Values]:
        return ask(self._kind, {}, asked)


def usual_judge(rules: Rules, seats: int) -> Judge | None:
    """Champion, if it has weights for these rules."""
    from sample_bots.champion import _weights, bot  # Not at the top: numpy is slow.

    has_weights = _weights.find_network(_weights.SHIPPED, rules, seats > 2)
    return _JudgeInProcess("champion", bot._Judge) if has_weights else None
