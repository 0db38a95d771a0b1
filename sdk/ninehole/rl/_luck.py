"""How lucky each seat's cards are, in points whose mean is zero however the seats play.

When a card is first seen by anyone, it could equally have been any unseen card. Give each of those
a worth, using only what was known before. The luck is this card's worth less their mean worth.
So a poor estimate of worth removes less noise, but it cannot add bias.
"""

from ninehole.rules import actions
from ninehole.rules.cards import NO_CARD
from ninehole.rules.hole import Hole
from ninehole.rules.match import Match
from ninehole.rules.odds import Odds
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY

_FLIP, _DRAW, _SWAP, _PEEK, _TRADE = (
    actions.FLIP, actions.DRAW, actions.SWAP, actions.PEEK, actions.TRADE,
)  # fmt: skip

# The share of a card's gain that lasts to the end of the hole, fitted to the samples' play.
_SCORED, _TURNED, _LAST_DRAW, _EARLY_DRAW, _ON_PILE = 1.0, 0.3, 0.95, 0.45, 0.4
_USUAL_DRAW = 2.0  # A card on the pile is of use only if it gains more than a draw would.
_ANY_SLOT = -1


class Luck:
    """Follows one match after another. Cards that always score alike are counted together."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._alike = rules, rules._scorer.alike
        self._size = rules.rows * rules.columns
        pack = [self._alike[card] for card in rules._pack]
        self._pack = bytes(map(pack.count, range(len(self._alike))))
        self._hole: Hole | None = None
        self._known = bytearray()  # By place, the cards that any seat has seen.
        self._unseen = bytearray()  # By card, how many copies.
        self._luck: list[float] = []

    def play(self, match: Match, code: bytes) -> list[float]:
        """Make the move. By seat, returns the points that the cards it shows are likely to save."""
        hole, size = match.hole, self._size
        self._luck = [0.0] * hole.seats
        if hole is not self._hole:
            self._begin(hole)
        kind, seat, known = code[0], hole.seat, self._known
        if kind == _FLIP:
            self._turn(hole, seat * size + code[1], _TURNED)
        elif kind == _PEEK:
            self._turn(hole, code[1] * size + code[2], _TURNED)
        elif kind == _SWAP:
            self._swap(hole, seat * size + code[1])
        elif kind == _TRADE:
            mine, theirs = seat * size + code[1], code[2] * size + code[3]
            known[mine], known[theirs] = known[theirs], known[mine]

        match.play(code)
        if kind == _DRAW and not hole.cards.reshuffles:  # A reshuffled stock holds no unseen card.
            share = _EARLY_DRAW if hole.finisher == NOBODY else _LAST_DRAW
            self._see(hole.hand, seat, _ANY_SLOT, 0.0, share)
        if hole.scores:
            for place in range(len(known)):
                self._turn(hole, place, _SCORED)
        return self._luck

    def _begin(self, hole: Hole) -> None:
        self._hole, self._unseen = hole, bytearray(self._pack)
        self._known = bytearray(hole.seats * self._size)
        self._see(hole.cards.upcard, hole.first, _ANY_SLOT, _USUAL_DRAW, _ON_PILE)
        for place, peeked in enumerate(hole.cards.known_by):
            if peeked:
                self._turn(hole, place, _TURNED)

    def _turn(self, hole: Hole, place: int, share: float) -> None:
        if self._known[place] == NO_CARD:
            card = hole.cards.grids[place]
            self._see(card, place // self._size, place % self._size, 0.0, share)
            self._known[place] = card

    def _swap(self, hole: Hole, place: int) -> None:
        if self._known[place] == NO_CARD:
            is_last_turn = hole.finisher != NOBODY and not hole.still_to_play
            share, next_seat = 0.0 if is_last_turn else _ON_PILE, (hole.seat + 1) % hole.seats
            self._see(hole.cards.grids[place], next_seat, _ANY_SLOT, _USUAL_DRAW, share)
        self._known[place] = hole.hand

    def _see(self, card: int, seat: int, slot: int, least: float, share: float) -> None:
        """A card's worth is its gain in the slot. For `_ANY_SLOT` it is its best, or `least`."""
        odds = Odds(self._rules._scorer, self._rules._terms, bytes(self._unseen))
        grid = bytes(self._known[seat * self._size : (seat + 1) * self._size])
        card = self._alike[card]
        found = total = 0.0
        for other in range(len(self._unseen)):
            copies = self._unseen[other]
            if copies:
                gains = odds.gains(grid, other)
                worth = max(least, max(gains)) if slot == _ANY_SLOT else gains[slot]
                total += copies * worth
                if other == card:
                    found = worth
        self._luck[seat] += share * (found - total / odds.size)
        self._unseen[card] -= 1
