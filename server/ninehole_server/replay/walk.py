"""Plays a stored match again: hole by hole, which is quick, or with a pause at each move."""

from collections.abc import Iterator

from ninehole.rules import actions, events
from ninehole.rules.actions import IllegalMove
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.hole import Hole
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.replaying import PlayedHole, play_moves
from ninehole.rules.view import View
from ninehole_server.model.matches import MatchRecord


class Move:
    """One move, numbered from 0 in its hole. `hole` changes in place when the move is played."""

    __slots__ = ("_match", "_match_id", "_played", "code", "hole", "log_start", "number", "seat")

    def __init__(self, match: Match, code: bytes, match_id: str) -> None:
        self.hole, self.number, self.seat = match.hole, match.moves_in_hole, match.hole.seat
        self.code, self._match, self._played = code, match, False
        self._match_id = match_id
        self.log_start = len(match.logs[0])
        """Where its events begin in each seat's log. The logs are always equally long."""

    def play(self) -> None:
        if not self._played:
            self._played = True
            try:
                self._match.play(self.code)
            except IllegalMove as error:
                raise misplayed(self._match, self._match_id, error) from None

    @property
    def action(self) -> actions.Action:
        try:
            return actions.decode(self.code)
        except ValueError as error:
            raise misplayed(self._match, self._match_id, error) from None

    @property
    def events(self) -> list[events.Event]:
        """The events that the mover got for this move. Read them before the next move is played."""
        return list(events.decode(bytes(self._match.logs[self.seat][self.log_start :])))


def misplayed(match: Match, match_id: str, error: ValueError) -> IllegalMove:
    """The error of the match's next move, with where that is, if the match has an id."""
    place = f"match {match_id}, hole {match.hole.number + 1}, move {match.moves_in_hole}: "
    return IllegalMove(f"{place if match_id else ''}{error}")


def deal_again(rules: Rules, seats: int, deal_key: bytes) -> Match:
    return Match(rules, seats, shuffle_by(deal_key))


def walk(match: Match, codes: bytes, match_id: str = "") -> Iterator[Move]:
    """Gives each move before it is played. To see what it does, call its `play`."""
    for code in actions.split(codes):
        yield (move := Move(match, code, match_id))
        move.play()


def before_each_move(record: MatchRecord, rules: Rules) -> Iterator[Move]:
    key = record.key
    return walk(deal_again(rules, len(key.seats), key.deal_key), record.moves, key.match_id)


def after_each_move(record: MatchRecord, rules: Rules) -> Iterator[Move]:
    for move in before_each_move(record, rules):
        move.play()
        yield move


def played_holes(record: MatchRecord, rules: Rules) -> list[PlayedHole]:
    match = deal_again(rules, len(record.key.seats), record.key.deal_key)
    try:
        return play_moves(match, record.moves)
    except IllegalMove as error:
        raise misplayed(match, record.key.match_id, error) from None


def finished_holes(record: MatchRecord, rules: Rules) -> list[Hole]:
    return [played.hole for played in played_holes(record, rules) if played.hole.scores]


def position_at(record: MatchRecord, rules: Rules, hole: int, move: int) -> View:
    """What the seat that made this move saw."""
    moves = before_each_move(record, rules)
    return next(m.hole.view() for m in moves if (m.hole.number, m.number) == (hole, move))
