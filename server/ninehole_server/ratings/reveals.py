"""Each moment at which a card was first seen by any seat, and what it could have been."""

from typing import NamedTuple

from ninehole.rules import actions
from ninehole.rules.cards import JOKER, NO_CARD
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.walk import Move, before_each_move

DRAWN, UNCOVERED, TURNED, SCORED = range(4)
CODES = JOKER + 1


class Reveal(NamedTuple):
    hole: int
    how: int
    seat: int
    slot: int
    card: int
    last_round: bool
    next_seat: int
    """Who gets the card if it goes on the pile, or -1 if the hole ends first."""


class Reveals:
    """Each of `rows` is one reveal, and has a matching part of `grids` and of `pools`.

    `grids` has the cards that were then known in two seats: the reveal's seat and the next one.
    `pools` has the count of each card that it could have been. `holes` are the finished holes, and
    `discards_taken` counts how often each seat's discard was taken.
    """

    def __init__(self, record: MatchRecord, rules: Rules) -> None:
        self.rows: list[Reveal] = []
        self.grids, self.pools = bytearray(), bytearray()
        self.holes: list[Hole] = []
        self.discards_taken = [0] * len(record.totals)
        for move in before_each_move(record, rules):
            if not move.number:
                self._begin(move.hole)
            self._follow(move)

    def _begin(self, hole: Hole) -> None:
        self.holes.append(hole)
        cards = hole.cards
        known_by = zip(cards.grids, cards.known_by, strict=True)
        self._known = bytearray(card if seats else NO_CARD for card, seats in known_by)
        hidden = (card for card, known in zip(cards.grids, self._known, strict=True) if not known)
        self._unseen = _counts([*cards.stock, *hidden])
        self._discarder: int | None = None

    def _follow(self, move: Move) -> None:
        hole, seat, code = move.hole, move.seat, move.code
        cards, known, kind = hole.cards, self._known, code[0]
        place = seat * cards.size + code[1]
        if kind == actions.SWAP:
            hidden, known[place] = not known[place], hole.hand
            if hidden:
                self._note(hole, UNCOVERED, place, cards.grids[place], self._unseen)
        elif kind == actions.FLIP:
            self._reveal(hole, TURNED, place)
        elif kind == actions.PEEK:
            self._reveal(hole, TURNED, code[1] * cards.size + code[2])
        elif kind == actions.TRADE:
            other = code[2] * cards.size + code[3]
            known[place], known[other] = known[other], known[place]
        elif kind == actions.TAKE and self._discarder is not None:
            self.discards_taken[self._discarder] += 1
        if kind in (actions.SWAP, actions.DISCARD):
            self._discarder = seat

        # After a reshuffle, the stock holds old discards, and the unseen cards all lie in grids.
        pool = _counts(cards.stock) if kind == actions.DRAW and cards.reshuffles else self._unseen
        move.play()
        if kind == actions.DRAW:
            self._note(hole, DRAWN, place, hole.hand, pool)
        for place in range(len(known) if hole.scores else 0):
            self._reveal(hole, SCORED, place)

    def _reveal(self, hole: Hole, how: int, place: int) -> None:
        if not self._known[place]:
            self._note(hole, how, place, hole.cards.grids[place], self._unseen)
            self._known[place] = hole.cards.grids[place]

    def _note(self, hole: Hole, how: int, place: int, card: int, pool: bytearray) -> None:
        size, last_round = hole.cards.size, hole.finisher != NOBODY
        seat, slot = divmod(place, size)
        after = next(iter(hole.still_to_play), -1) if last_round else (seat + 1) % hole.seats
        self.rows.append(Reveal(hole.number, how, seat, slot, card, last_round, after))
        for start in (seat * size, max(after, 0) * size):
            self.grids += self._known[start : start + size]
        self.pools += pool
        pool[card] -= 1


def _counts(cards: bytearray | list[int]) -> bytearray:
    counts = bytearray(CODES)
    for card in filter(None, cards):
        counts[card] += 1
    return counts
