"""The cost of a move is the judge's best value, less its value of the move that was played."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ninehole import Action, MatchInfo, Rules, View
from ninehole._judging import Questions
from ninehole_server.judge.kinds import FAULT, kind_of
from ninehole_server.judge.values import Judge
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.decisions import Decision, decisions_of

WORTH_SHOWING = 0.5  # Points. A replay stops at a move that cost this much.
_NEARLY_BEST = 0.1


@dataclass(frozen=True)
class Mistake:
    """A move that cost anything at all. `view` is what its seat saw, and all that the judge did."""

    match: str
    seats: tuple[str, ...]
    hole: int
    move: int
    view: View
    played: Action
    best: Action
    nearly_best: tuple[Action, ...]
    """These include the best."""
    cost: float
    kind: str


class Seated(NamedTuple):
    record: MatchRecord
    seat: int


Valued = tuple[Decision, View, list[float]]
"""A move that had a choice, with the judge's value of each legal action."""


def valued_moves(
    judge: Judge, rules: Rules, seated: Sequence[Seated], holes: Container[int] = ()
) -> list[list[Valued]]:
    """A list for each seat that is given. If `holes` are given, only those are judged."""
    records = {record.key: record for record, _ in seated}
    decisions = {key: decisions_of(record, rules, holes) for key, record in records.items()}
    priced, asked = [], []
    for record, seat in seated:
        info = MatchInfo(seat=seat, seats=len(record.key.seats), rules=rules)
        chosen: list[Decision] = []
        seen: list[bytes | View] = []
        for decision in (each for each in decisions[record.key] if each.seat == seat):
            seen.append(decision.events)
            if len(decision.menu.actions) > 1:
                chosen.append(decision)
                seen.append(View(rules, info.seats, seat, decision.data, decision.menu))
        priced.append(chosen)
        asked.append(Questions(info, seen))
    answers = zip(priced, asked, judge.values(asked), strict=True)
    return [
        list(zip(chosen, questions.views, values, strict=True))
        for chosen, questions, values in answers
    ]


def mistakes_in(
    judge: Judge, rules: Rules, record: MatchRecord, holes: Container[int] = ()
) -> list[Mistake]:
    """Those of every seat, in the order of play."""
    seated = [Seated(record, seat) for seat in range(len(record.key.seats))]
    moves = (move for own in valued_moves(judge, rules, seated, holes) for move in own)
    found = mistakes_among(record, moves)
    return sorted(found, key=lambda mistake: (mistake.hole, mistake.move))


def mistakes_among(record: MatchRecord, valued: Iterable[Valued]) -> Iterator[Mistake]:
    match = record.key.match_id
    for decision, view, values in valued:
        actions, most, played = view.legal_actions, max(values), decision.played
        if (cost := most - values[actions.index(played)]) > 0:
            best = actions[values.index(most)]
            within = min(cost, _NEARLY_BEST)
            good = (a for a, v in zip(actions, values, strict=True) if most - v < within)
            kind = kind_of(view, played, best) if decision.asked and not decision.fault else FAULT
            where = match, record.key.seats, decision.hole, decision.move
            yield Mistake(*where, view, played, best, tuple(good), cost, kind)
