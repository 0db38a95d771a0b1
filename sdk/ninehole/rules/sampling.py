"""From one seat's view back to a whole hole."""

from collections.abc import Sequence
from functools import partial
from random import Random

from ninehole.rules import menus
from ninehole.rules.dealing import Shuffle, shuffle_by
from ninehole.rules.hole import Hole
from ninehole.rules.phases import OPENING
from ninehole.rules.view import CARDS_PART, FACE_UP_PART, HEADER, KNOWN_BY_PART, NOBODY, View


class Hidden:
    """All that a view leaves out.

    `restocked` is the places that hide a card drawn since the last reshuffle. `shuffle` is for the
    reshuffles to come.
    """

    def __init__(
        self, grids: bytes, stock: bytes, restocked: frozenset[int], shuffle: Shuffle
    ) -> None:
        self.grids, self.stock, self.restocked, self.shuffle = grids, stock, restocked, shuffle


def guess(view: View, rng: Random) -> Hidden:
    """Every arrangement that agrees with the view is equally likely."""
    grids = bytearray(view._part(CARDS_PART))
    unknown = [place for place in range(len(grids)) if not grids[place]]
    stock, restocked = _shuffled(view._recycled(), rng), []
    if len(stock) > view.stock_size:
        # Rivals drew the others and laid them face down, so each lies where some rival knows it.
        # A view does not say which of those places were filled since the reshuffle.
        known_by = view._part(KNOWN_BY_PART)
        suspects = [place for place in unknown if known_by[place]]
        restocked = rng.sample(suspects, len(stock) - view.stock_size)
        for place in restocked:
            grids[place] = stock.pop()
            unknown.remove(place)
    rest = _shuffled(_in_pack_order(view, view._unplaced(True)), rng)
    for place in unknown:
        grids[place] = rest.pop()
    shuffle = shuffle_by(rng.randbytes(16))
    return Hidden(bytes(grids), bytes(stock + rest), frozenset(restocked), shuffle)


def _in_pack_order(view: View, copies: bytes) -> bytes:
    """The last copies in the pack. This order decides what a seeded `rng` deals."""
    left, pack = bytearray(copies), view._rules._pack
    cards, first = bytearray(len(pack)), len(pack)
    for card in reversed(pack):
        if left[card]:
            left[card] -= 1
            first -= 1
            cards[first] = card
    return bytes(cards[first:])


def _shuffled(cards: bytes, rng: Random) -> bytearray:
    """Just what `rng.sample(cards, len(cards))` gives, in a fraction of the time."""
    if type(rng) is not Random:
        return bytearray(rng.sample(cards, len(cards)))
    pool, chosen, random_bits = bytearray(cards), bytearray(len(cards)), rng.getrandbits
    bits = len(cards).bit_length()
    for left in range(len(cards), 0, -1):
        if not left >> (bits - 1):
            bits -= 1
        at = random_bits(bits)
        while at >= left:
            at = random_bits(bits)
        chosen[len(cards) - left] = pool[at]
        pool[at] = pool[left - 1]
    return chosen


def rebuild(view: View, hidden: Hidden) -> Hole:
    """The hole, with no logs, at the decision that the view is of."""
    rules, seats, seat = view._rules, view._seats, view._seat
    hole = Hole(rules, view.hole, partial(_only_reshuffle, hidden.shuffle), [], view.totals)

    cards = hole.cards
    grids, face_up, known_by = hidden.grids, view._part(FACE_UP_PART), view._part(KNOWN_BY_PART)
    for place in range(len(grids)):
        owner, slot = place // cards.size, place % cards.size
        if face_up[place]:
            cards.lay_up(owner, slot, grids[place])
        else:
            cards.lay_down(owner, slot, grids[place], known_by[place])
    cards.pile_size, cards.stock_size = 0, view.stock_size
    for card in view._pile():
        cards.discard(card)
    cards.set_stock(hidden.stock)
    # A view tells whether the stock is recycled, but not how often it has been.
    cards.reshuffles, cards._restocked = int(bool(view._recycled())), hidden.restocked

    hole.phase, hole.hand, hole.finisher, hole.knocker, to_play, *_ = HEADER.unpack_from(view._data)
    hole.ask(seat, view._menu)
    if hole.phase != OPENING:
        turn, own_place = view.turn, (seat - hole.first) % seats
        for other in range(seats):
            hole.turns[other] = turn + ((other - hole.first) % seats < own_place)
    if hole.finisher != NOBODY:
        following = [(seat + step) % seats for step in range(1, seats + 1)]
        hole.still_to_play = tuple([each for each in following if each != hole.finisher][:to_play])
        hole._turn_menu = menus.turn(rules.final_turn_take, False)
    return hole


def _only_reshuffle(shuffle: Shuffle, cards: Sequence[int], hole: int, count: int) -> Sequence[int]:
    return shuffle(cards, hole, count) if count else cards
