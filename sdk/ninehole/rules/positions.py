"""A `View` from a drawn grid."""

import struct
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ninehole.rules import menus
from ninehole.rules.cards import CARDS, Card
from ninehole.rules.menus import Menu
from ninehole.rules.options import Rules, for_seats
from ninehole.rules.phases import PHASES, Phase
from ninehole.rules.spelling import unknown
from ninehole.rules.typed_cards import Cards, Pack, TypedCard, read_grid, read_seen
from ninehole.rules.view import HEADER, NOBODY, View

KnownBy = Mapping[tuple[int, int], Collection[int]]
_MOST_POINTS = 2**31 - 1


def position(
    grid: Cards,
    *,
    rivals: str | Sequence[Cards] = (),
    top_discard: Card | str | None = None,
    drawn: Card | str | None = None,
    rules: Rules | str = "six",
    phase: str | None = None,
    discards: Cards = (),
    last_round: bool | None = None,
    finisher: int | None = None,
    knocker: int | None = None,
    seat: int = 0,
    hole: int = 0,
    turn: int | None = None,
    totals: Sequence[int] | None = None,
    known_by: KnownBy | None = None,
    reshuffled: Cards = (),
    still_to_play: int | None = None,
) -> View:
    """The view of a seat that is to move, such as `position("5 ? K / 5 ? ?", drawn="7")`.

    `?` is a face-down card, and `(5H)` one that lies face down and that this seat knows. Suits may
    be left out. `rivals` are the other seats' grids, from the next to play. What is left out gets
    a default that fits. A position that the rules cannot reach raises `ValueError`.
    """
    rivals = [rivals] if isinstance(rivals, str) else list(rivals or ())
    if not isinstance(rules, Rules | str):
        raise TypeError(f'rules: must be a name such as "six", or Rules, not {rules!r:.60}')
    seats = 1 + max(1, len(rivals))
    rules = for_seats(Rules.preset(rules) if isinstance(rules, str) else rules, seats)
    asked = _read_phase(phase, drawn is not None, rules)
    for name, number in (("seat", seat), ("finisher", finisher), ("knocker", knocker)):
        _require_within(name, number, seats - 1)
    _require_within("hole", hole, rules.holes - 1)

    with _naming("grid"):
        grids = [read_grid(grid, rules)]
    for number, rival in enumerate(rivals):
        with _naming(f"rivals[{number}]"):
            grids.append(read_grid(rival, rules))
    if not rivals:
        finished = knocker is None and (finisher is not None or bool(last_round))
        grids.append(_any_rival(rules, asked, finished and not rules.knock))
    table = _Table(rules, seat, asked, [grids[(each - seat) % seats] for each in range(seats)])
    table.settle_faces()
    table.settle_ending(last_round, finisher, knocker)
    table.require_possible()
    hand, pile, recycled = table.take_cards(drawn, top_discard, discards, reshuffled)
    knowers = table.knowers(known_by or {})

    cards = [card for each in table.grids for card in each]
    stock = len(rules._pack) - len(cards) - len(pile) - len(hand)
    if stock < (asked == Phase.TURN):
        raise ValueError("discards: they leave no card in the stock")
    suspects = sum(bool(mask) and not card.code for card, mask in zip(cards, knowers, strict=True))
    if recycled and not stock <= len(recycled) <= stock + suspects * rules.swap_face_down:
        raise ValueError(f"reshuffled: it has {len(recycled)} cards, but the stock has {stock}")
    _require_within("turn", turn, rules.turn_limit - (table.finisher is None))
    in_last_round = table.finisher is not None and rules.last_round
    _require_within("still_to_play", still_to_play, seats - 2 if in_last_round else 0)
    header = HEADER.pack(
        PHASES.index(asked),
        hand[0] if hand else 0,
        NOBODY if table.finisher is None else table.finisher,
        NOBODY if table.knocker is None else table.knocker,
        table.turns_to_come() if still_to_play is None else still_to_play,
        hole,
        table.likely_turn() if turn is None else turn,
        stock,
        len(pile),
        len(recycled),
    )
    by_place = [card.code for card in cards] + [card.face_up for card in cards] + knowers
    data = header + bytes(by_place) + _packed(totals, seats, rules) + pile + bytes(sorted(recycled))
    return View(rules, seats, seat, data, table.menu())


@dataclass
class _Table:
    rules: Rules
    seat: int
    phase: Phase
    grids: list[list[TypedCard]]
    """By seat."""
    finisher: int | None = None
    knocker: int | None = None

    @property
    def rivals(self) -> list[int]:
        """From the next to play."""
        return [(self.seat + step) % len(self.grids) for step in range(1, len(self.grids))]

    @property
    def has_trades(self) -> bool:
        return not {"trade", "peek-trade"}.isdisjoint(self.rules._powers)

    def face_down(self, seat: int) -> int:
        """As a mask of slots."""
        return sum(1 << slot for slot, card in enumerate(self.grids[seat]) if not card.face_up)

    def turned_up(self, seat: int) -> int:
        return sum(card.face_up for card in self.grids[seat])

    def settle_faces(self) -> None:
        """Where no card is ever turned up, a card that is named needs no brackets."""
        rules = self.rules
        flips = rules.flip_after_discard or rules.flip_turn or _opening_cards(rules)
        if rules.swap_face_down and not flips:
            for grid in self.grids:
                for card in grid:
                    card.face_up = False

    def settle_ending(self, last: bool | None, finisher: int | None, knocker: int | None) -> None:
        if knocker is not None and finisher not in (None, knocker):
            raise ValueError("finisher: the seat that knocked is the finisher")
        all_up = [seat for seat in self.rivals if not self.face_down(seat)]
        given = [seat for seat in (knocker, finisher) if seat is not None]
        self.finisher = next(iter(given + all_up + self.rivals[-1:] * bool(last)), None)
        if self.finisher is None:
            return
        if last is False:
            raise ValueError(f"last_round: it has begun, as seat {self.finisher} has finished")
        ends_a_trade = self.phase == Phase.FLIP and self.has_trades and self.finisher in all_up
        if not (self.rules.last_round or ends_a_trade):
            raise ValueError(
                f"these rules have no last round, so the hole ended when seat {self.finisher} "
                "finished"
            )
        if self.finisher == self.seat:
            raise ValueError(f"seat {self.seat} is to move, so it cannot be the finisher")
        if self.finisher in all_up and knocker is not None:
            raise ValueError("knocker: a seat that has every card face up has not knocked")
        if self.finisher not in all_up:
            self.knocker = self.finisher
            if not self.rules.knock:
                raise ValueError(
                    "these rules have no knock, so the last round begins only when a rival has "
                    f"every card face up, and seat {self.finisher} has not"
                )

    def require_possible(self) -> None:
        rules, opening = self.rules, self.phase == Phase.OPENING
        if not (self.face_down(self.seat) or (self.has_trades and self.finisher is not None)):
            raise ValueError("grid: every card is face up, so this seat has finished the hole")
        if opening and self.turned_up(self.seat) >= _opening_cards(rules):
            raise ValueError("phase: this seat has turned up all its opening cards")
        if self.phase == Phase.FLIP and not self.face_down(self.seat):
            raise ValueError("phase: this seat has no card to turn up")
        for seat, grid in enumerate(self.grids):
            name = "grid" if seat == self.seat else f"rivals[{self.rivals.index(seat)}]"
            up, first = self.turned_up(seat), _opening_cards(rules)
            stay_up = not (rules.swap_face_down or self.has_trades)
            if up > first if opening else up < first and stay_up:
                raise ValueError(f"{name}: a seat opens with {first} face up, and this has {up}")
            for slot, card in enumerate(grid):
                peeked = seat == self.seat and self._in_first_peek(slot)
                if peeked and not (card.name or self.has_trades):
                    raise ValueError(f"grid: a seat has seen its bottom row, so name slot {slot}")
                may_know = peeked or rules.swap_face_down or any(rules._powers)
                if card.name and not card.face_up and not may_know:
                    raise ValueError(f"{name}: these rules give no way to know ({card.name})")

    def take_cards(
        self, drawn: Card | str | None, top: Card | str | None, discards: Cards, reshuffled: Cards
    ) -> tuple[bytes, bytes, bytes]:
        """Gives each card its suit. Returns the hand, the pile and the reshuffled cards."""
        with _naming("drawn"):
            hand = read_seen([] if drawn is None else [drawn])
        with _naming("discards"):
            pile = read_seen(discards)
        with _naming("top_discard"):
            on_top = read_seen([] if top is None else [top])
        with _naming("reshuffled"):
            recycled = read_seen(reshuffled)
        if pile and on_top and _may_be_one_card(pile[-1].name, on_top[0].name):
            on_top = [max(pile.pop(), on_top[0], key=lambda card: len(card.name))]
        pile += on_top
        in_grids = [card for grid in self.grids for card in grid]
        pack, powers = Pack(self.rules), _powers_for(self.phase)
        pack.take([*in_grids, *hand, *pile, *recycled])
        if not pile and self.phase != Phase.TAKEN:
            pile.append(TypedCard())
            pack.take_any(pile[0], powers)
        for card in in_grids:
            if card.face_up and not card.name:
                pack.take_any(card)
        if powers and self.rules._powers[pile[-1].code] not in powers:
            raise ValueError(f'top_discard: {CARDS[pile[-1].code]} gives no "{self.phase}"')
        return _codes(hand), _codes(pile), _codes(recycled)

    def knowers(self, known_by: KnownBy) -> list[int]:
        """By place, a mask of the seats that know the card."""
        seats, masks = range(len(self.grids)), {}
        for owner, grid in enumerate(self.grids):
            for slot, card in enumerate(grid):
                who = {self.seat} if card.code else set()
                who |= {owner} if self._in_first_peek(slot) and owner != self.seat else set()
                taken = card.code and owner != self.seat and self.rules.swap_face_down
                masks[owner, slot] = _mask(seats if card.face_up or taken else who)
        for place, who_knows in known_by.items():
            if not isinstance(who_knows, Collection):
                raise TypeError(f"known_by: give a list of seats for {place}, such as [0, 1]")
            if place not in masks or not set(who_knows) <= set(seats):
                raise ValueError(f"known_by: there is no such seat or slot in {place}: {who_knows}")
            card = self.grids[place[0]][place[1]]
            if card.face_up and set(who_knows) != set(seats):
                raise ValueError(f"known_by: every seat knows the face-up card at {place}")
            if (self.seat in who_knows) != bool(card.code):
                raise ValueError(
                    f"known_by: name the card at {place} if, and only if, this seat knows it"
                )
            masks[place] = _mask(who_knows)
        return list(masks.values())

    def turns_to_come(self) -> int:
        if self.finisher is None or not self.rules.last_round:
            return 0
        return self.rivals.index(self.finisher)

    def likely_turn(self) -> int:
        """Enough turns for every face-up card to have been turned."""
        turned = max(map(self.turned_up, range(len(self.grids)))) - _opening_cards(self.rules)
        return max(0, min(turned, self.rules.turn_limit - 1))

    def menu(self) -> Menu:
        rules, size, down = self.rules, len(self.grids[0]), self.face_down(self.seat)
        match self.phase:
            case Phase.OPENING if rules.opening == "column" and self.turned_up(self.seat):
                first = next(slot for slot in range(size) if not down >> slot & 1)
                return menus.flips(down & _mask(range(first % rules.columns, size, rules.columns)))
            case Phase.OPENING:
                return menus.flips(down)
            case Phase.FLIP:
                return menus.flips_after_discard(down, rules.skip_flip)
            case Phase.TURN:
                is_last = self.finisher is not None
                menu = menus.turn(rules.final_turn_take or not is_last, rules.knock and not is_last)
                return menus.with_flips(menu, down) if rules.flip_turn else menu
            case Phase.DRAWN | Phase.TAKEN:
                return menus.swaps(size, self.phase == Phase.DRAWN)
            case Phase.TRADE:
                return menus.trades(size, tuple(sorted(set(self.rivals) - {self.finisher})))
            case _:
                owners = [self.seat] if self.phase == Phase.PEEK_OWN else sorted(self.rivals)
                return menus.peeks({owner: self.face_down(owner) for owner in owners})

    def _in_first_peek(self, slot: int) -> bool:
        return self.rules.opening == "peek" and slot // self.rules.columns == self.rules.rows - 1


def _read_phase(typed: str | None, holds_a_card: bool, rules: Rules) -> Phase:
    if typed is None:
        return Phase.DRAWN if holds_a_card else Phase.TURN
    if typed not in PHASES:
        raise ValueError(unknown("phase", str(typed), list(map(str, PHASES))))
    phase = Phase(typed)
    if holds_a_card != (phase in (Phase.DRAWN, Phase.TAKEN)):
        raise ValueError(
            f'drawn: in the phase "{phase}", {"no" if holds_a_card else "a"} card is in hand'
        )
    lacks_power = (powers := _powers_for(phase)) and set(powers).isdisjoint(rules._powers)
    lacks_flips = {
        Phase.OPENING: not _opening_cards(rules),
        Phase.FLIP: not rules.flip_after_discard,
    }
    if lacks_power or lacks_flips.get(phase):
        raise ValueError(f'phase: these rules have no phase "{phase}"')
    return phase


def _powers_for(phase: Phase) -> list[str]:
    """Those that lead to the phase."""
    if phase == Phase.TRADE:
        return [Phase.TRADE, Phase.PEEK_TRADE]
    return [phase] if phase.startswith("peek") else []


def _any_rival(rules: Rules, phase: Phase, finished: bool) -> list[TypedCard]:
    """Its face-up cards fill its columns from the left. The pack names them later."""
    slots = range(rules.rows * rules.columns)
    up = len(slots) if finished else 0 if phase == Phase.OPENING else _opening_cards(rules)
    first = sorted(slots, key=lambda slot: slot % rules.columns)[:up]
    return [TypedCard(face_up=slot in first) for slot in slots]


def _opening_cards(rules: Rules) -> int:
    return 0 if rules.opening == "peek" else rules.opening_cards


def _packed(totals: Sequence[int] | None, seats: int, rules: Rules) -> bytes:
    points = [0] * seats if totals is None else list(totals)
    if len(points) != seats or not all(type(n) is int and abs(n) <= _MOST_POINTS for n in points):
        raise ValueError(f"totals: must be a whole number for each of the {seats} seats")
    if rules.play_to is not None and max(points) >= rules.play_to:
        raise ValueError(f"totals: the match ended when a total reached {rules.play_to}")
    return struct.pack(f"<{seats}i", *points)


def _may_be_one_card(name: str, other: str) -> bool:
    return name.startswith(other) or other.startswith(name)


def _codes(cards: list[TypedCard]) -> bytes:
    return bytes(card.code for card in cards)


def _mask(numbers: Collection[int]) -> int:
    return sum(1 << number for number in set(numbers))


def _require_within(name: str, number: int | None, most: int) -> None:
    if number is not None and not (type(number) is int and 0 <= number <= most):
        raise ValueError(f"{name}: must be from 0 to {most}, not {number!r}")


@contextmanager
def _naming(argument: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        raise type(error)(f"{argument}: {error}") from None
