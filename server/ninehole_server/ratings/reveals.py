"""Each moment at which a card was first seen by any seat, and what it could have been."""

from collections.abc import Iterable

import numpy as np

from ninehole.rules import actions
from ninehole.rules.cards import JOKER, NO_CARD
from ninehole.rules.hole import Hole
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.walk import deal_again

DRAWN, UNCOVERED, TURNED, SCORED = range(4)
CODES = JOKER + 1
FIELDS = ("hole", "how", "seat", "slot", "card", "finisher", "next_seat")
_ROW = np.dtype([(name, np.int64) for name in FIELDS])


class Reveals:
    """`rows`, `grids`, `all_grids` and `pools` are arrays with an item for each reveal.

    A row's `next_seat` gets the card if it goes on the pile, and is -1 if the hole ends first.
    `all_grids` has the cards that were then known, and `grids` those of its seat and the next one.
    `pools` has the count of each card that it could have been. `holes` are the finished holes, and
    `discards_taken` counts how often each seat's discard was taken.
    """

    def __init__(self, record: MatchRecord, rules: Rules) -> None:
        self._seats, self._size = len(record.key.seats), rules.rows * rules.columns
        self.holes: list[Hole] = []
        self.discards_taken = [0] * self._seats
        self._rows: list[int] = []
        self._grids, self._pools = bytearray(), bytearray()
        match = deal_again(rules, self._seats, record.key.deal_key, logged=False)
        codes = iter(actions.split(record.moves))
        while len(self.holes) == len(match.scores) and not match.over:
            self._follow_hole(match, codes)

        self.rows = np.array(self._rows, np.int64).view(_ROW, np.recarray)
        self.all_grids = np.frombuffer(self._grids, np.uint8).reshape(-1, self._seats, self._size)
        sides = np.column_stack((self.rows.seat, np.maximum(self.rows.next_seat, 0)))
        self.grids = self.all_grids[np.arange(len(sides))[:, None], sides]
        self.pools = np.frombuffer(self._pools, np.uint8).reshape(-1, CODES)

    def _follow_hole(self, match: Match, codes: Iterable[bytes]) -> None:
        hole, size, discarder = match.hole, self._size, None
        self.holes.append(hole)
        cards = hole.cards
        dealt = list(zip(cards.grids, cards.known_by, strict=True))
        self._known = known = bytearray([card if seats else NO_CARD for card, seats in dealt])
        in_grids = [card for card, seats in dealt if not seats]
        self._unseen = unseen = _counts([*cards.stock, *in_grids])
        for code in codes:
            kind, seat = code[0], hole.seat
            if kind == actions.DRAW:
                # A reshuffled stock holds old discards, and the unseen cards all lie in grids.
                pool = _counts(cards.stock) if cards.reshuffles else unseen
                match.play(code)
                self._note(hole, DRAWN, seat, 0, hole.hand, pool)
                continue
            if kind == actions.SWAP:
                place, discarder = seat * size + code[1], seat
                was_known, known[place] = known[place], hole.hand
                if not was_known:
                    self._note(hole, UNCOVERED, seat, code[1], cards.card(seat, code[1]), unseen)
            elif kind == actions.DISCARD:
                discarder = seat
            elif kind == actions.TAKE and discarder is not None:
                self.discards_taken[discarder] += 1
            elif kind == actions.FLIP:
                self._reveal(hole, TURNED, seat * size + code[1], unseen)
            elif kind == actions.PEEK:
                self._reveal(hole, TURNED, code[1] * size + code[2], unseen)
            elif kind == actions.TRADE:
                place, other = seat * size + code[1], code[2] * size + code[3]
                known[place], known[other] = known[other], known[place]
            match.play(code)
            if hole.scores:
                while NO_CARD in known:
                    self._reveal(hole, SCORED, known.index(NO_CARD), unseen)
                return

    def _reveal(self, hole: Hole, how: int, place: int, pool: bytearray) -> None:
        if not self._known[place]:
            seat, slot = divmod(place, self._size)
            card = hole.cards.card(seat, slot)
            self._note(hole, how, seat, slot, card, pool)
            self._known[place] = card

    def _note(self, hole: Hole, how: int, seat: int, slot: int, card: int, pool: bytearray) -> None:
        if hole.finisher != NOBODY:
            next_seat = next(iter(hole.still_to_play), -1)
        elif how == UNCOVERED and _ends_at_once(hole, slot):
            next_seat = -1
        else:
            next_seat = (seat + 1) % self._seats
        self._rows += (hole.number, how, seat, slot, card, hole.finisher, next_seat)
        self._grids += self._known
        self._pools += pool
        pool[card] -= 1


def _ends_at_once(hole: Hole, slot: int) -> bool:
    """Whether a swap into this slot ends the hole, as the rules give no last round."""
    rules = hole.rules
    is_last_card = hole.cards.face_down[hole.seat] == 1 << slot
    return is_last_card and not rules.last_round and not rules.swap_face_down


def _counts(cards: Iterable[int]) -> bytearray:
    counts = bytearray(CODES)
    for card in filter(None, cards):
        counts[card] += 1
    return counts
