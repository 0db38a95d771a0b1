"""The cards of a position that a person has typed, taken one by one from the pack."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ninehole.rules.cards import CARDS, CODE_BY_NAME, JOKER, NO_CARD, Card, read_name
from ninehole.rules.options import Rules
from ninehole.rules.typed_grids import UNKNOWN, grid_words, words_in

Cards = str | Sequence[Card | str | None]


@dataclass
class TypedCard:
    """`name` is a card's, or a rank's, or empty for an unknown card. `Pack` sets the `code`."""

    name: str = ""
    face_up: bool = False
    code: int = NO_CARD


def read_card(card: Card | str | None) -> TypedCard:
    """A card in brackets lies face down."""
    if not isinstance(card, Card | str | None):
        raise TypeError(f'a card is a Card, or text such as "KS", and not {card!r:.60}')
    word = str(UNKNOWN if card is None else card).strip()
    if word == UNKNOWN:
        return TypedCard()
    face_down = word.startswith("(") and word.endswith(")")
    return TypedCard(read_name(word[1:-1] if face_down else word), not face_down)


def read_grid(grid: Cards, rules: Rules) -> list[TypedCard]:
    if not isinstance(grid, str):
        cards = [c for row in grid for c in (row if isinstance(row, list | tuple) else [row])]
        grid = " ".join(str(UNKNOWN if card is None else card) for card in cards)
    return list(map(read_card, grid_words(grid, rules.rows, rules.columns)))


def read_seen(cards: Iterable[Card | str | None]) -> list[TypedCard]:
    """Cards that are not in a grid."""
    typed = list(map(read_card, words_in(cards) if isinstance(cards, str) else cards))
    if not all(card.face_up for card in typed):
        raise ValueError("only a card in a grid can be face down")
    return typed


class Pack:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._left = rules, list(rules._copies)

    def take(self, cards: Iterable[TypedCard]) -> None:
        """Those with a suit go first, so that a bare rank gets a suit that is free."""
        for card in sorted(cards, key=lambda card: card.name not in CODE_BY_NAME):
            if card.name:
                codes = self._rules._codes_named(card.name)
                card.code = max(codes, key=self._left.__getitem__)
                if not self._left[card.code]:
                    raise ValueError(self._too_many(card.name, codes))
                self._left[card.code] -= 1

    def take_any(self, card: TypedCard, powers: Sequence[str] = ()) -> None:
        """A high card, with one of these `powers` if any are given. Ranks that are in play come
        last, so that the choice makes no pair."""

        def unlikely_to_matter(code: int) -> tuple[int, int]:
            rank = (other for other in CARDS if CARDS[other].rank == CARDS[code].rank)
            in_play = sum(self._rules._copies[other] - self._left[other] for other in rank)
            return -in_play, self._rules.value(CARDS[code])

        free = (code for code in CARDS if self._left[code])
        codes = [code for code in free if not powers or self._rules._powers[code] in powers]
        if not codes:
            raise ValueError("the pack has no card left that fits")
        card.code = max(codes, key=unlikely_to_matter)
        self._left[card.code] -= 1

    def _too_many(self, name: str, codes: list[int]) -> str:
        copies = sum(self._rules._copies[code] for code in codes)
        if not copies:
            return "these rules have no jokers"
        option = "jokers" if codes == [JOKER] else "decks"
        rule = f"{option} = {getattr(self._rules, option)}"
        return f'too many cards are "{name}": the pack has {copies}, as {rule}'
