"""The requests that a stored match's bots were sent."""

from collections.abc import Container
from dataclasses import dataclass

from ninehole.rules.actions import Action
from ninehole.rules.menus import Menu
from ninehole.rules.options import Rules
from ninehole_server.model.matches import Fault, MatchRecord
from ninehole_server.replay.walk import deal_again, walk


@dataclass(frozen=True)
class Decision:
    """One request as the bot got it. `index` counts moves from the start of the match."""

    index: int
    hole: int
    move: int
    seat: int
    played: Action
    fault: Fault | None
    data: bytes
    menu: Menu
    events: bytes
    asked: bool
    """A bot that has forfeited is asked for no more moves, and default ones are played."""


def decisions_of(record: MatchRecord, rules: Rules, holes: Container[int] = ()) -> list[Decision]:
    """If `holes` are given, only theirs."""
    match = deal_again(rules, len(record.key.seats), record.key.deal_key)
    faults = {(fault.hole, fault.move): fault for fault in record.faults}
    forfeited_at = {f.seat: (f.hole, f.move) for f in record.faults if f.seat in record.forfeits}
    decisions, log_sent = [], [0] * match.seats
    for index, move in enumerate(walk(match, record.moves, record.key.match_id)):
        hole, seat, place = move.hole, move.seat, (move.hole.number, move.number)
        if not holes or hole.number in holes:
            played = index, *place, seat, move.action, faults.get(place)
            request = hole.observe(), hole.menu, bytes(match.logs[seat][log_sent[seat] :])
            decisions.append(Decision(*(played + request), place <= forfeited_at.get(seat, place)))
        log_sent[seat] = move.log_start
    return decisions
