"""Which duels are judged. It costs about ten times what a match between quick bots does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ninehole.rules.options import Rules
from ninehole_server.model.matches import MatchRecord
from ninehole_server.model.tournaments import TournamentSpec

WhenToJudge = Literal["never", "if slow", "always"]

_FIXED_DEALS = range(10, 1001)  # Fewer give no verdict, and more take minutes to judge.
_SLOW_ANSWER, _SLOW_SHARE = 0.002, 0.25  # Seconds, and the share of answers that take so long.


def when_to_judge(tournament: TournamentSpec) -> WhenToJudge:
    """A seed must give the same result on any machine, so then the bots' speed has no say."""
    if tournament.format != "duel":
        return "never"
    if tournament.duel_terms.fixed_length and tournament.rounds in _FIXED_DEALS:
        return "always"
    return "never" if tournament.seeded or tournament.rounds < _FIXED_DEALS[0] else "if slow"


def is_slow(answer_times: Sequence[float]) -> bool:
    return sum(time > _SLOW_ANSWER for time in answer_times) > _SLOW_SHARE * len(answer_times)


def judged(record: MatchRecord, rules: Rules) -> MatchRecord:
    """With its `judged_luck`, unless champion has no weights for the rules."""
    from ninehole_server.judge.luck import measure  # Not at the top: numpy is slow.

    return replace(record, judged_luck=record.judged_luck or measure(record, rules))
