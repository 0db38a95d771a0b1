"""The order of play in one hole."""

from collections.abc import Sequence
from typing import Any

from ninehole.rules import actions, events, menus, phases
from ninehole.rules.actions import IllegalMove
from ninehole.rules.cards import NO_CARD
from ninehole.rules.dealing import Shuffle
from ninehole.rules.events import (
    DISCARDED,
    DREW,
    FLIPPED,
    HOLE_STARTED,
    KNOCKED,
    LAST_ROUND,
    PASSED,
    PEEKED,
    RESHUFFLED,
    SWAPPED,
    TOOK,
    TRADED,
)
from ninehole.rules.layout import Layout
from ninehole.rules.options import Rules
from ninehole.rules.phases import DRAWN, FLIP, OPENING, PEEK_OWN, PEEK_TRADE, TAKEN, TRADE, TURN
from ninehole.rules.pickling import by_slots
from ninehole.rules.scoring import settle_knock
from ninehole.rules.view import NOBODY, View

_FLIP, _DRAW, _TAKE, _SWAP = actions.FLIP, actions.DRAW, actions.TAKE, actions.SWAP
_DISCARD, _KNOCK, _PEEK, _TRADE = actions.DISCARD, actions.KNOCK, actions.PEEK, actions.TRADE


class Hole:
    """`seat` is to choose from `menu`, until `scores` is set. Events go to the `logs`, if any."""

    __slots__ = (
        "_drawn_menu", "_flips_after_discard", "_flips_as_turn", "_logs", "_powers",
        "_swaps_face_down", "_taken_menu", "_turn_limit", "_turn_menu", "cards", "finisher",
        "first", "hand", "knocker", "menu", "number", "phase", "rules", "scores", "seat", "seats",
        "still_to_play", "turns",
    )  # fmt: skip

    def __init__(
        self,
        rules: Rules,
        number: int,
        shuffle: Shuffle,
        logs: list[bytearray],
        totals: Sequence[int],
    ) -> None:
        self.rules, self.number, self.seats = rules, number, len(totals)
        self.cards = Layout(rules, totals, number, shuffle)
        self.first = self.seat = number % self.seats
        self.phase = OPENING
        self.menu = menus.NOTHING
        self.hand = NO_CARD
        self.turns = [0] * 8  # Compiled, a C array for any table.
        self.finisher = self.knocker = NOBODY
        self.still_to_play: tuple[int, ...] = ()
        self.scores: tuple[int, ...] = ()

        self._logs = tuple(logs)
        self._turn_menu = menus.turn(True, rules.knock)
        self._drawn_menu = menus.swaps(self.cards.size, True)
        self._taken_menu = menus.swaps(self.cards.size, False)
        # Rules that every turn needs. They are quicker to read from here.
        self._powers, self._turn_limit = rules._powers, rules.turn_limit
        self._swaps_face_down = rules.swap_face_down
        self._flips_after_discard, self._flips_as_turn = rules.flip_after_discard, rules.flip_turn
        self._open()

    def play(self, code: bytes) -> None:
        if code not in self.menu.allowed:
            try:
                action = actions.decode(code)
            except ValueError as error:
                raise IllegalMove(str(error)) from None
            raise actions.refusal(action, self.menu.actions)
        kind = code[0]
        if kind == _DRAW:
            self._draw()
        elif kind == _SWAP:
            self._swap(code[1])
        elif kind == _DISCARD:
            self._discard()
        elif kind == _TAKE:
            self._take()
        elif kind == _FLIP:
            self._flip(code[1])
        elif kind == _KNOCK:
            self._knock()
        elif kind == _PEEK:
            self._peek(code[1], code[2])
        elif kind == _TRADE:
            self._trade(code[1], code[2], code[3])
        else:
            self._pass()

    def default_move(self) -> bytes:
        """What is played for a bot after a fault."""
        if self.phase in (DRAWN, TAKEN):
            down = self.cards.face_down[self.seat]
            return actions.encode(actions.SWAP, max(0, (down & -down).bit_length() - 1))
        if self.phase in (OPENING, TURN, FLIP):
            return self.menu.codes[: actions.CODE_SIZE]
        return actions.encode(actions.PASS)

    def observe(self) -> bytes:
        """The view of the seat that is to move, as it is sent."""
        seat, to_play = self.seat, len(self.still_to_play)
        return self.cards.observe(
            seat, self.phase, self.hand, self.finisher, self.knocker, to_play, self.turns[seat]
        )

    def view(self) -> View:
        return View(self.rules, self.seats, self.seat, self.observe(), self.menu)

    def view_of(self, seat: int) -> View:
        """What any seat knows now. One that is not to move has no legal actions."""
        if seat == self.seat:
            return self.view()
        aside = self.copy()
        aside.ask(seat, menus.NOTHING)
        if self.phase == DRAWN:
            # Left out of the recycled cards, the mover's card would be known by its absence.
            aside.cards.set_stock(bytes([*self.cards.stock, self.hand]))
            aside.hand = NO_CARD
        return aside.view()

    def ask(self, seat: int, menu: menus.Menu) -> None:
        """Make this the seat that is to move, whatever the order of play."""
        if not 0 <= seat < self.seats:  # Compiled, `turns` does not check its index.
            raise IndexError(f"there is no seat {seat} at a table of {self.seats}")
        self.seat, self.menu = seat, menu

    def copy(self) -> "Hole":
        """An independent hole, which keeps no logs."""
        twin = Hole.__new__(Hole)
        twin.rules, twin.number, twin.seats = self.rules, self.number, self.seats
        twin.cards, twin.first, twin.seat = self.cards.copy(), self.first, self.seat
        twin.phase, twin.menu, twin.hand = self.phase, self.menu, self.hand
        twin.turns, twin.still_to_play = self.turns[:], self.still_to_play
        twin.finisher, twin.knocker, twin.scores = self.finisher, self.knocker, self.scores
        twin._logs, twin._turn_menu = (), self._turn_menu
        twin._drawn_menu, twin._taken_menu = self._drawn_menu, self._taken_menu
        twin._powers, twin._turn_limit = self._powers, self._turn_limit
        twin._swaps_face_down, twin._flips_as_turn = self._swaps_face_down, self._flips_as_turn
        twin._flips_after_discard = self._flips_after_discard
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return by_slots(self, Hole)

    # The moves

    def _flip(self, slot: int) -> None:
        cards, seat = self.cards, self.seat
        card = cards.card(seat, slot)
        cards.lay_up(seat, slot, card)
        self._tell(FLIPPED, 3, seat, slot, card)
        if self.phase != OPENING:
            self._end_turn()
        elif cards.size - cards.face_down[seat].bit_count() < self.rules.opening_cards:
            self.menu = menus.flips(cards.face_down[seat] & self._may_open_with(slot))
        else:
            self.seat = (seat + 1) % self.seats
            if self.seat == self.first:
                self._begin_turn()
            else:
                self.menu = menus.flips(cards.face_down[self.seat])

    def _draw(self) -> None:
        seat = self.seat
        self.hand = card = self.cards.draw(seat, self.turns[seat])
        self._tell(DREW, 2, seat, NO_CARD)
        self._confide(-1, card)
        self.phase, self.menu = DRAWN, self._drawn_menu

    def _take(self) -> None:
        self.hand = self.cards.take()
        self._tell(TOOK, 2, self.seat, self.hand)
        self.phase, self.menu = TAKEN, self._taken_menu

    def _swap(self, slot: int) -> None:
        cards, seat, card = self.cards, self.seat, self.hand
        old = cards.card(seat, slot)
        cards.discard(old)
        self.hand = NO_CARD
        if self._swaps_face_down and self.phase == DRAWN:
            cards.hide_drawn(seat, slot, card)
            self._tell(SWAPPED, 4, seat, slot, NO_CARD, old)
            self._confide(-2, card)
        else:
            if self._swaps_face_down:
                cards.lay_down(seat, slot, card, cards.everyone)
            else:
                cards.lay_up(seat, slot, card)
            self._tell(SWAPPED, 4, seat, slot, card, old)
        self._end_turn()

    def _discard(self) -> None:
        card, self.hand = self.hand, NO_CARD
        self.cards.discard(card)
        self._tell(DISCARDED, 2, self.seat, card)
        if power := self._powers[card]:
            self._offer(phases.PHASES.index(phases.Phase(power)))
        else:
            self._after_discard()

    def _knock(self) -> None:
        self.knocker = self.seat
        self._tell(KNOCKED, 1, self.seat)
        self._begin_last_round(self.seat)
        self._end_turn()

    def _peek(self, owner: int, slot: int) -> None:
        self._show(owner, slot)
        self._after_power()

    def _trade(self, slot: int, other: int, their_slot: int) -> None:
        self.cards.exchange(self.seat, slot, other, their_slot)
        self._tell(TRADED, 4, self.seat, slot, other, their_slot)
        if self.finisher == NOBODY and not self.cards.face_down[other]:
            self._begin_last_round(other)
        self._after_power()

    def _pass(self) -> None:
        self._tell(PASSED, 1, self.seat)
        if self.phase == FLIP:
            self._end_turn()
        else:
            self._after_power()

    # What comes next

    def _open(self) -> None:
        rules, cards = self.rules, self.cards
        self._tell(HOLE_STARTED, 4, self.number % 256, self.number // 256, self.first, cards.upcard)
        if rules.opening == "peek":
            for _ in range(self.seats):
                for slot in range(cards.size - rules.columns, cards.size):
                    self._show(self.seat, slot)
                self.seat = (self.seat + 1) % self.seats
        if rules.opening == "peek" or not rules.opening_cards:
            self._begin_turn()
        else:
            self.menu = menus.flips(cards.face_down[self.seat])

    def _may_open_with(self, slot: int) -> int:
        """The mask of slots that may be turned up along with this one."""
        if self.rules.opening != "column":
            return -1
        columns = self.rules.columns
        return sum([1 << other for other in range(self.cards.size)[slot % columns :: columns]])

    def _offer(self, power: int) -> None:
        self.phase = power
        others = [seat for seat in range(self.seats) if seat != self.seat]
        if power == TRADE:
            partners = tuple([seat for seat in others if seat != self.finisher])
            self.menu = menus.trades(self.cards.size, partners)
        else:
            owners = [self.seat] if power == PEEK_OWN else others
            self.menu = menus.peeks({seat: self.cards.face_down[seat] for seat in owners})

    def _after_power(self) -> None:
        if self.phase == PEEK_TRADE:
            self._offer(TRADE)
        else:
            self._after_discard()

    def _after_discard(self) -> None:
        if self._flips_after_discard and (down := self.cards.face_down[self.seat]):
            self.phase, self.menu = FLIP, menus.flips_after_discard(down, self.rules.skip_flip)
        else:
            self._end_turn()

    def _begin_turn(self) -> None:
        if not self.cards.stock_size:
            self.cards.reshuffle()
            self._tell(RESHUFFLED, 0)
        self.phase, self.menu = TURN, self._turn_menu
        if self._flips_as_turn:
            self.menu = menus.with_flips(self.menu, self.cards.face_down[self.seat])

    def _end_turn(self) -> None:
        seat = self.seat
        self.turns[seat] += 1
        if self.finisher == NOBODY:
            if self.cards.face_down[seat]:
                self.seat = seat = (seat + 1) % self.seats
                if self.turns[seat] < self._turn_limit:
                    self._begin_turn()
                else:
                    self._score()
                return
            self._begin_last_round(seat)
        if self.still_to_play:
            self.seat, self.still_to_play = self.still_to_play[0], self.still_to_play[1:]
            self._begin_turn()
        else:
            self._score()

    def _begin_last_round(self, finisher: int) -> None:
        # Once round from the mover, who plays last if a trade made another seat the finisher.
        order = [(self.seat + step) % self.seats for step in range(1, self.seats + 1)]
        self.finisher = finisher
        if self.rules.last_round:
            self.still_to_play = tuple([seat for seat in order if seat != finisher])
        self._turn_menu = menus.turn(self.rules.final_turn_take, False)
        self._tell(LAST_ROUND, 1, finisher)

    def _score(self) -> None:
        grids = [self.cards.grid(seat) for seat in range(self.seats)]
        scorer = self.rules._scorer
        scores = [scorer.score(grid) for grid in grids]
        if self.knocker != NOBODY or (self.finisher != NOBODY and self.rules.finisher_knocks):
            scores = settle_knock(self.rules, scores, self.finisher)
        for seat, grid in enumerate(grids if self._logs else ()):
            event = events.encode(
                events.SCORED, events.SCORED_FIELDS.pack(seat, scores[seat]) + grid
            )
            for log in self._logs:
                log += event
        self.scores = tuple(scores)
        self.menu = menus.NOTHING

    # Who is told what

    def _tell(self, kind: int, size: int, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> None:
        """Tell every seat of an event that has `size` fields."""
        event = [kind, size, a, b, c, d]
        for log in self._logs:
            for at in range(2 + size):
                log.append(event[at])

    def _confide(self, gap: int, card: int) -> None:
        """Fill in a card of the last event, for the mover alone. `gap` counts from its end."""
        if self._logs:
            log = self._logs[self.seat]
            log[gap] = card

    def _show(self, owner: int, slot: int) -> None:
        card = self.cards.show(self.seat, owner, slot)
        self._tell(PEEKED, 4, self.seat, owner, slot, NO_CARD)
        self._confide(-1, card)
