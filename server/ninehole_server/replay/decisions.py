"""The requests that a stored match's bots were sent."""

from collections.abc import Container
from dataclasses import dataclass

from ninehole.rules import actions
from ninehole.rules.actions import Action
from ninehole.rules.menus import Menu
from ninehole.rules.options import Rules
from ninehole_server.model.matches import Fault, MatchRecord
from ninehole_server.replay.walk import deal_again, play_move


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
    for index, code in enumerate(actions.split(record.moves)):
        hole, seat, log = match.hole, match.hole.seat, match.logs[match.hole.seat]
        place, wanted = (hole.number, match.moves_in_hole), not holes or hole.number in holes
        if wanted:
            request = hole.observe(), hole.menu, bytes(log[log_sent[seat] :])
        log_sent[seat] = len(log)
        play_move(match, code, record.key.match_id)
        if wanted:
            played = index, *place, seat, actions.decode(code), faults.get(place)
            decisions.append(Decision(*(played + request), place <= forfeited_at.get(seat, place)))
    return decisions
