"""From one seat's view back to a whole hole."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from ninehole.rules import menus
from ninehole.rules.dealing import Shuffle, shuffle_by
from ninehole.rules.hole import Hole
from ninehole.rules.view import _CARDS, _FACE_UP, _KNOWN_BY, HEADER, NOBODY, View


class Hidden(NamedTuple):
    """All that a view leaves out."""

    grids: bytes
    stock: list[int]
    restocked: set[int]
    """The places that hide a card drawn since the last reshuffle."""
    shuffle: Shuffle
    """For the reshuffles to come."""


def guess(view: View, rng: Random) -> Hidden:
    """Every arrangement that agrees with the view is equally likely."""
    grids = bytearray(view._part(_CARDS))
    pile, recycled = view._pile_and_recycled()
    unknown = [place for place, card in enumerate(grids) if not card]
    unseen = bytearray(view.rules._pack)
    for card in filter(None, grids + pile + recycled):
        unseen.remove(card)
    if view.drawn:
        unseen.remove(view.drawn._code)

    stock, restocked = rng.sample(recycled, len(recycled)), []
    if len(stock) > view.stock_size:
        # Rivals drew the others and laid them face down, so each lies where some rival knows it.
        known_by = view._part(_KNOWN_BY)
        suspects = [place for place in unknown if known_by[place]]
        restocked = rng.sample(suspects, len(stock) - view.stock_size)
        for place in restocked:
            grids[place] = stock.pop()
            unknown.remove(place)
    rest = rng.sample(unseen, len(unseen))
    for place in unknown:
        grids[place] = rest.pop()
    return Hidden(bytes(grids), stock + rest, set(restocked), shuffle_by(rng.randbytes(16)))


def rebuild(view: View, hidden: Hidden) -> Hole:
    """The hole, with no logs, at the decision that the view is of."""
    rules, seats, seat = view.rules, view.seats, view.seat
    hole = Hole(rules, view.hole, partial(_only_reshuffle, hidden.shuffle), [], view.totals)

    cards = hole.cards
    faces = zip(hidden.grids, view._part(_FACE_UP), view._part(_KNOWN_BY), strict=True)
    for place, (card, face_up, known_by) in enumerate(faces):
        if face_up:
            cards.lay_up(*divmod(place, cards.size), card)
        else:
            cards.lay_down(*divmod(place, cards.size), card, known_by)
    pile, recycled = view._pile_and_recycled()
    cards.pile, cards.stock, cards.stock_size = bytearray(pile), hidden.stock[:], view.stock_size
    # A view tells whether the stock is recycled, but not how often it has been.
    cards.reshuffles, cards._restocked = int(bool(recycled)), hidden.restocked.copy()

    hole.phase, hole.hand, hole.finisher, hole.knocker, to_play, *_ = HEADER.unpack_from(view._data)
    hole.seat, hole.menu = seat, view._menu
    order = [(other - hole.first) % seats for other in range(seats)]
    hole.turns = [view.turn + (place < order[seat]) for place in order]
    if view.phase == "opening":
        hole.turns = [0] * seats
    if hole.finisher != NOBODY:
        following = ((seat + step) % seats for step in range(1, seats + 1))
        hole.still_to_play = [other for other in following if other != hole.finisher][:to_play]
        hole._turn_menu = menus.turn(rules.final_turn_take, False)
    return hole


def _only_reshuffle(shuffle: Shuffle, cards: Sequence[int], hole: int, count: int) -> list[int]:
    return shuffle(cards, hole, count) if count else list(cards)
