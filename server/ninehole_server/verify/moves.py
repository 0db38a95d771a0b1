"""Checking the holes, moves and scores of one exported match against the rules."""

import json
from functools import lru_cache

from ninehole.rules import actions
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.replaying import play_moves
from ninehole.rules.scoring import find_places
from ninehole_server.replay.documents import MOVES_CACHED, action_text, hole_summary, move_document
from ninehole_server.replay.walk import deal_again
from ninehole_server.util.text import count
from ninehole_server.verify.schema import ExportedMatch

_KINDS = {
    action_text(actions.encode(kind)).split()[0]: kind
    for kind in range(actions.FLIP, actions.PASS + 1)
}


class Invalid(Exception):
    """The message continues a sentence that names the line and the match."""


def check_same(where: str, what: str, stated: object, actual: object, source: str) -> None:
    if stated != actual:
        shown, expected = json.dumps(stated), json.dumps(actual)
        raise Invalid(f"{where}: the {what} is {shown}, but by {source} it is {expected}")


def check_moves(match: ExportedMatch, rules: Rules, deal_key: bytes) -> None:
    """Single moves are looked at only to check faults, or to name what is wrong."""
    if rules.play_to is None:
        check_same("", "number of holes", len(match.holes), rules.holes, "the rules")
    game = deal_again(rules, len(match.seats), deal_key)
    if match.faults or match.forfeits or not _plays_as_stated(match, game):
        game = deal_again(rules, len(match.seats), deal_key)
        _check_each_move(match, game)
    check_same("", "total", match.totals, list(game.totals), "the holes")
    places = find_places(game.totals, match.forfeits)
    check_same("", "placing", match.places, list(places), "the totals")


def _plays_as_stated(match: ExportedMatch, game: Match) -> bool:
    """Whether its actions finish the game, and give the very holes that it states."""
    try:
        codes = [_code_of(move["action"]) for hole in match.holes for move in hole["moves"]]
        holes = play_moves(game, b"".join(codes))
    except actions.IllegalMove:
        return False
    return game.over and match.holes == [
        hole_summary(played.hole)
        | {"moves": list(map(move_document, played.movers, played.codes, played.hands))}
        for played in holes
    ]


def _check_each_move(match: ExportedMatch, game: Match) -> None:
    faults = {(fault.hole, fault.move): fault.seat for fault in match.faults}
    last_fault = {seat: at for at, seat in sorted(faults.items()) if seat in match.forfeits}
    if unexplained := {*match.forfeits} - last_fault.keys():
        raise Invalid(f": seat {min(unexplained)} forfeits with no fault")
    for number, stated in enumerate(match.holes):
        if game.over:
            raise Invalid(f": it goes on after hole {number}, which ends it by the rules")
        hole, where = game.hole, f", hole {number + 1}"
        dealt = hole_summary(hole)
        check_same(where, "deal", stated["grids"], dealt["grids"], "the key")
        check_same(where, "upcard", stated["upcard"], dealt["upcard"], "the key")
        check_same(where, "first seat", stated["first"], dealt["first"], "the rules")
        for index, move in enumerate(stated["moves"]):
            at, action, seat = f"{where}, move {index}", move["action"], hole.seat
            code = _code_of(action)
            if code not in hole.menu.allowed:
                raise Invalid(f'{at}: "{action}" is not legal here')
            check_same(at, "seat", move["seat"], seat, "the rules")
            position = number, index
            faulted = faults.pop(position, None)
            if faulted is not None:
                check_same(at, "seat at fault", faulted, seat, "the rules")
            defaulted = faulted is not None or position > last_fault.get(seat, position)
            if defaulted and code != hole.default_move():
                raise Invalid(f'{at}: "{action}" is not the default move, which a fault brings')
            game.play(code)
            drawn = move_document(seat, code, hole.hand).get("card")
            check_same(at, "card drawn", move.get("card"), drawn, "the key")
        if not hole.scores:
            at = f"{where}, move {len(stated['moves'])}"
            raise Invalid(f"{at}: the moves stop before the hole is over")
        check_same(where, "scoring", stated["scores"], list(hole.scores), "the rules")
    if not game.over:
        reached = f"no total has reached {game.rules.play_to}"
        raise Invalid(f": it stops after {count(len(match.holes), 'hole')}, when {reached}")
    if faults:
        raise Invalid(": a fault is charged to a move that was never made")


@lru_cache(MOVES_CACHED)
def _code_of(text: str) -> bytes:
    """The code of the action that is written exactly so, or else a code that is never legal."""
    name, *fields = text.split(" ")
    try:
        code = actions.encode(_KINDS[name], *map(int, fields))
        if action_text(code) == text:
            return code
    except (KeyError, ValueError):
        pass
    return bytes(actions.CODE_SIZE)
