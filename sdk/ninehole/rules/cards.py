"""Cards, and the one-byte codes that stand for them in the engine and on the wire."""

from dataclasses import dataclass, field

RANKS = "A23456789TJQKX"
SUITS = "SHDC"

NO_CARD = 0
JOKER = 53
JOKER_RANK = RANKS.index("X")
ONE_DECK = tuple(range(1, JOKER))

_RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king joker"
_RANK_BY_WORD = {
    **{rank: rank for rank in RANKS},
    **dict(zip(_RANK_NAMES.upper().split(), RANKS, strict=True)),
    "10": "T",
    "DEUCE": "2",
}
_SUIT_SYMBOLS = str.maketrans("♠♥♦♣♤♡♢♧", SUITS * 2, "\ufe0f")


@dataclass(frozen=True, slots=True, eq=False)
class Card:
    """A playing card. `str(card)` is its rank then its suit: `"TH"`, or `"X"` for a joker."""

    rank: str
    suit: str = ""
    _code: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if (self.rank, self.suit) not in _CODES:
            raise ValueError(
                f"there is no card of rank {self.rank!r} and suit {self.suit!r}; "
                'write Card("T", "H") or Card.parse("10h")'
            )
        object.__setattr__(self, "_code", _CODES[self.rank, self.suit])

    @classmethod
    def parse(cls, text: str) -> "Card":
        """Read a card as people type it: `"TH"`, `"10h"` or `"joker"`."""
        name = read_name(text)
        if name not in CODE_BY_NAME:
            raise ValueError(f'"{text}" has no suit: add S, H, D or C')
        return CARDS[CODE_BY_NAME[name]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Card) and self._code == other._code

    def __hash__(self) -> int:
        return self._code

    def __str__(self) -> str:
        return self.rank + self.suit

    __repr__ = __str__


_FACES = [(rank, suit) for rank in RANKS[:JOKER_RANK] for suit in SUITS] + [("X", "")]
_CODES = {face: code for code, face in enumerate(_FACES, start=1)}

CARDS = {code: Card(*face) for face, code in _CODES.items()}
CODE_BY_NAME = {str(card): code for code, card in CARDS.items()}
CARD_OR_NONE: tuple[Card | None, ...] = (None, *CARDS.values())
RANK_OF = (-1, *(RANKS.index(card.rank) for card in CARDS.values()))
WILD_JACKS = frozenset({CODE_BY_NAME["JS"], CODE_BY_NAME["JH"]})


def code_of(card: Card | None) -> int:
    return NO_CARD if card is None else card._code


def read_name(text: str) -> str:
    """The standard spelling of a typed rank or card: `queen` is `Q`, and `10h` is `TH`."""
    word = text.strip().upper().translate(_SUIT_SYMBOLS)
    if word in _RANK_BY_WORD:
        return _RANK_BY_WORD[word]
    name = _RANK_BY_WORD.get(word[:-1], "?") + word[-1:]
    if name in CODE_BY_NAME:
        return name
    raise ValueError(
        f'unknown card "{text}": the ranks are A 2-9 T J Q K, the suits S H D C, and X is a joker'
    )
