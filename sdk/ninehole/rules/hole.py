"""The order of play in one hole."""

import struct
from collections.abc import Callable, Sequence
from typing import Self

from ninehole.rules import actions, events, menus, phases
from ninehole.rules.actions import IllegalMove
from ninehole.rules.cards import NO_CARD
from ninehole.rules.dealing import Shuffle
from ninehole.rules.layout import Layout
from ninehole.rules.options import Rules
from ninehole.rules.scoring import settle_knock
from ninehole.rules.view import HEADER, NOBODY, View


class Hole:
    """`seat` is to choose from `menu`, until `scores` is set. Events go to the `logs`, if any."""

    def __init__(
        self,
        rules: Rules,
        number: int,
        shuffle: Shuffle,
        logs: list[bytearray],
        totals: Sequence[int],
    ) -> None:
        self.rules, self.number, self.seats = rules, number, len(totals)
        self.cards = Layout(rules, self.seats, number, shuffle)
        self.first = self.seat = number % self.seats
        self.phase = phases.OPENING
        self.menu = menus.NOTHING
        self.hand = NO_CARD
        self.turns = [0] * self.seats
        self.finisher = self.knocker = NOBODY
        self.still_to_play: list[int] = []
        self.scores: tuple[int, ...] = ()

        self._logs = logs
        self._totals = struct.pack(f"<{self.seats}i", *totals)
        self._turn_menu = menus.turn(True, rules.knock)
        self._drawn_menu = menus.swaps(self.cards.size, True)
        self._taken_menu = menus.swaps(self.cards.size, False)
        self._open()

    def play(self, code: bytes) -> None:
        if code not in self.menu.allowed:
            try:
                action = actions.decode(code)
            except ValueError as error:
                raise IllegalMove(str(error)) from None
            raise self.menu.refusal(action)
        _MOVES[code[0]](self, code)

    def default_move(self) -> bytes:
        """What is played for a bot after a fault."""
        if self.phase in (phases.DRAWN, phases.TAKEN):
            down = self.cards.face_down[self.seat]
            return actions.encode(actions.SWAP, max(0, (down & -down).bit_length() - 1))
        if self.phase in (phases.OPENING, phases.TURN, phases.FLIP):
            return self.menu.codes[: actions.CODE_SIZE]
        return actions.encode(actions.PASS)

    def observe(self) -> bytes:
        """The view of the seat that is to move, as it is sent."""
        cards, seat = self.cards, self.seat
        recycled = cards.recycled(seat) if cards.reshuffles else b""
        header = HEADER.pack(
            self.phase,
            self.hand,
            self.finisher,
            self.knocker,
            len(self.still_to_play),
            self.number,
            self.turns[seat],
            cards.stock_size,
            len(cards.pile),
            len(recycled),
        )
        grids = cards.seen[seat]
        return b"".join(
            (header, grids, cards.face_up, cards.known_by, self._totals, cards.pile, recycled)
        )

    def view(self) -> View:
        return View(self.rules, self.seats, self.seat, self.observe(), self.menu)

    def view_of(self, seat: int) -> View:
        """What any seat knows now. One that is not to move has no legal actions."""
        if seat == self.seat:
            return self.view()
        aside = self.copy()
        aside.seat, aside.menu = seat, menus.NOTHING
        if self.phase == phases.DRAWN:
            # Left out of the recycled cards, the mover's card would be known by its absence.
            aside.cards.stock.append(self.hand)
            aside.hand = NO_CARD
        return aside.view()

    def copy(self) -> Self:
        """An independent hole, which keeps no logs."""
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        twin.cards = self.cards.copy()
        twin.turns, twin.still_to_play, twin._logs = self.turns[:], self.still_to_play[:], []
        return twin

    # The moves

    def _flip(self, code: bytes) -> None:
        cards, seat, slot = self.cards, self.seat, code[1]
        card = cards.grids[seat * cards.size + slot]
        cards.lay_up(seat, slot, card)
        self._tell(bytes((events.FLIPPED, 3, seat, slot, card)))
        if self.phase == phases.FLIP:
            self._end_turn()
        elif cards.size - cards.face_down[seat].bit_count() < self.rules.opening_cards:
            self.menu = menus.flips(cards.face_down[seat] & self._may_open_with(slot))
        else:
            self.seat = (seat + 1) % self.seats
            if self.seat == self.first:
                self._begin_turn()
            else:
                self.menu = menus.flips(cards.face_down[self.seat])

    def _draw(self, code: bytes) -> None:
        seat = self.seat
        self.hand = card = self.cards.draw(seat, self.turns[seat])
        self._confide(bytes((events.DREW, 2, seat, NO_CARD)), -1, card)
        self.phase, self.menu = phases.DRAWN, self._drawn_menu

    def _take(self, code: bytes) -> None:
        self.hand = self.cards.pile.pop()
        self._tell(bytes((events.TOOK, 2, self.seat, self.hand)))
        self.phase, self.menu = phases.TAKEN, self._taken_menu

    def _swap(self, code: bytes) -> None:
        cards, seat, slot, card = self.cards, self.seat, code[1], self.hand
        old = cards.grids[seat * cards.size + slot]
        cards.pile.append(old)
        self.hand = NO_CARD
        if self.rules.swap_face_down and self.phase == phases.DRAWN:
            cards.hide_drawn(seat, slot, card)
            self._confide(bytes((events.SWAPPED, 4, seat, slot, NO_CARD, old)), -2, card)
        else:
            if self.rules.swap_face_down:
                cards.lay_down(seat, slot, card, cards.everyone)
            else:
                cards.lay_up(seat, slot, card)
            self._tell(bytes((events.SWAPPED, 4, seat, slot, card, old)))
        self._end_turn()

    def _discard(self, code: bytes) -> None:
        card, self.hand = self.hand, NO_CARD
        self.cards.pile.append(card)
        self._tell(bytes((events.DISCARDED, 2, self.seat, card)))
        if power := self.rules._powers[card]:
            self._offer(phases.PHASES.index(phases.Phase(power)))
        else:
            self._after_discard()

    def _knock(self, code: bytes) -> None:
        self.knocker = self.seat
        self._tell(bytes((events.KNOCKED, 1, self.seat)))
        self._begin_last_round(self.seat)
        self._end_turn()

    def _peek(self, code: bytes) -> None:
        self._show(code[1], code[2])
        self._after_power()

    def _trade(self, code: bytes) -> None:
        _, slot, other, their_slot = code
        self.cards.exchange(self.seat, slot, other, their_slot)
        self._tell(bytes((events.TRADED, 4, self.seat, slot, other, their_slot)))
        if self.finisher == NOBODY and not self.cards.face_down[other]:
            self._begin_last_round(other)
        self._after_power()

    def _pass(self, code: bytes) -> None:
        self._tell(bytes((events.PASSED, 1, self.seat)))
        self._after_power()

    # What comes next

    def _open(self) -> None:
        rules, cards = self.rules, self.cards
        fields = events.HOLE_STARTED_FIELDS.pack(self.number, self.first, cards.upcard)
        self._tell(events.encode(events.HOLE_STARTED, fields))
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
        return sum(1 << other for other in range(slot % columns, self.cards.size, columns))

    def _offer(self, power: int) -> None:
        self.phase = power
        down = self.cards.face_down
        others = [seat for seat in range(self.seats) if seat != self.seat]
        if power == phases.TRADE:
            partners = tuple(seat for seat in others if seat != self.finisher)
            self.menu = menus.trades(self.cards.size, partners)
        else:
            owners = [self.seat] if power == phases.PEEK_OWN else others
            self.menu = menus.peeks({seat: down[seat] for seat in owners})

    def _after_power(self) -> None:
        if self.phase == phases.PEEK_TRADE:
            self._offer(phases.TRADE)
        else:
            self._after_discard()

    def _after_discard(self) -> None:
        if self.rules.flip_after_discard and (down := self.cards.face_down[self.seat]):
            self.phase, self.menu = phases.FLIP, menus.flips(down)
        else:
            self._end_turn()

    def _begin_turn(self) -> None:
        if not self.cards.stock_size:
            self.cards.reshuffle()
            self._tell(events.encode(events.RESHUFFLED))
        self.phase, self.menu = phases.TURN, self._turn_menu

    def _end_turn(self) -> None:
        seat = self.seat
        self.turns[seat] += 1
        if self.finisher == NOBODY:
            if self.cards.face_down[seat]:
                self.seat = seat = (seat + 1) % self.seats
                if self.turns[seat] < self.rules.turn_limit:
                    self._begin_turn()
                else:
                    self._score()
                return
            self._begin_last_round(seat)
        if self.still_to_play:
            self.seat = self.still_to_play.pop(0)
            self._begin_turn()
        else:
            self._score()

    def _begin_last_round(self, finisher: int) -> None:
        # Once round from the mover, who plays last if a trade made another seat the finisher.
        order = ((self.seat + step) % self.seats for step in range(1, self.seats + 1))
        self.finisher = finisher
        self.still_to_play = [seat for seat in order if seat != finisher]
        self._turn_menu = menus.turn(self.rules.final_turn_take, False)
        self._tell(bytes((events.LAST_ROUND, 1, finisher)))

    def _score(self) -> None:
        grids = [self.cards.grid(seat) for seat in range(self.seats)]
        scores = [self.rules._scorer.score(grid) for grid in grids]
        if self.knocker != NOBODY:
            scores = settle_knock(self.rules, scores, self.knocker)
        for seat, grid in enumerate(grids if self._logs else ()):
            fields = events.SCORED_FIELDS.pack(seat, scores[seat]) + grid
            self._tell(events.encode(events.SCORED, fields))
        self.scores = tuple(scores)
        self.menu = menus.NOTHING

    # Who is told what

    def _tell(self, event: bytes) -> None:
        for log in self._logs:
            log += event

    def _confide(self, event: bytes, gap: int, card: int) -> None:
        """Tell everyone of an event with a gap for a card, and fill it in for the mover alone."""
        if logs := self._logs:
            for log in logs:
                log += event
            logs[self.seat][gap] = card

    def _show(self, owner: int, slot: int) -> None:
        card = self.cards.show(self.seat, owner, slot)
        self._confide(bytes((events.PEEKED, 4, self.seat, owner, slot, NO_CARD)), -1, card)


_MOVES: dict[int, Callable[[Hole, bytes], None]] = {
    actions.FLIP: Hole._flip,
    actions.DRAW: Hole._draw,
    actions.TAKE: Hole._take,
    actions.SWAP: Hole._swap,
    actions.DISCARD: Hole._discard,
    actions.KNOCK: Hole._knock,
    actions.PEEK: Hole._peek,
    actions.TRADE: Hole._trade,
    actions.PASS: Hole._pass,
}
