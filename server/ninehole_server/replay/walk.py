"""Plays a stored match again: hole by hole, which is quick, or move by move."""

from ninehole.rules import actions
from ninehole.rules.actions import IllegalMove
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.hole import Hole
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.replaying import PlayedHole, play_moves
from ninehole.rules.view import View
from ninehole_server.model.matches import MatchRecord


def deal_again(rules: Rules, seats: int, deal_key: bytes, logged: bool = True) -> Match:
    return Match(rules, seats, shuffle_by(deal_key), logged)


def play_move(match: Match, code: bytes, match_id: str) -> None:
    try:
        match.play(code)
    except IllegalMove as error:
        raise _misplayed(match, match_id, error) from None


def played_holes(record: MatchRecord, rules: Rules) -> list[PlayedHole]:
    match = deal_again(rules, len(record.key.seats), record.key.deal_key, logged=False)
    try:
        return play_moves(match, record.moves)
    except IllegalMove as error:
        raise _misplayed(match, record.key.match_id, error) from None


def finished_holes(record: MatchRecord, rules: Rules) -> list[Hole]:
    return [played.hole for played in played_holes(record, rules) if played.hole.scores]


def position_at(record: MatchRecord, rules: Rules, hole: int, move: int) -> View:
    """What the seat that made this move saw."""
    match = deal_again(rules, len(record.key.seats), record.key.deal_key)
    codes = iter(actions.split(record.moves))
    while (match.hole.number, match.moves_in_hole) != (hole, move):
        play_move(match, next(codes), record.key.match_id)
    return match.hole.view()


def _misplayed(match: Match, match_id: str, error: IllegalMove) -> IllegalMove:
    """The error of the match's next move, with where that is, if the match has an id."""
    place = f"match {match_id}, hole {match.hole.number + 1}, move {match.moves_in_hole}: "
    return IllegalMove(f"{place if match_id else ''}{error}")
