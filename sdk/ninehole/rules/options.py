"""The rules of a game, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from ninehole.rules.cards import (
    CARDS,
    CODE_BY_NAME,
    JOKER,
    NO_CARD,
    ONE_DECK,
    RANKS,
    SUITS,
    WILD_JACKS,
    Card,
    read_name,
)
from ninehole.rules.checks import (
    MAX_SEATS,
    MIN_SEATS,
    READERS,
    RulesError,
    find_conflict,
    read_option,
)
from ninehole.rules.odds import Terms
from ninehole.rules.presets import PRESETS
from ninehole.rules.scorer import Scorer
from ninehole.rules.scoring import find_lines, set_bonuses
from ninehole.rules.spelling import plain_choice, unknown
from ninehole.rules.typed_grids import UNKNOWN, grid_words

USUAL_VALUES = dict(zip(RANKS, (1, -2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 0, -5), strict=True))


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Every option of the game. `Rules()` is six-card Golf; see also `Rules.preset`."""

    holes: int = 9
    rows: int = 2
    columns: int = 3
    decks: int | None = None
    opening: str = "any"
    opening_cards: int = 2
    final_turn_take: bool = True
    flip_after_discard: bool = False
    lines: Sequence[str] = ("columns",)
    values: Mapping[str, int] = field(default_factory=dict, hash=False)
    jokers: int = 0
    joker_line: int = 0
    wild_jacks: bool = False
    knock: bool = False
    knock_penalty: str = "none"
    knock_bonus: str = "none"
    penalty_points: int = 10
    bonus_points: int = 5
    powers: Mapping[str, str] = field(default_factory=dict, hash=False)
    swap_face_down: bool = False
    turn_limit: int = 50
    last_round: bool = True
    skip_flip: str = "never"
    flip_turn: bool = False
    finisher_knocks: bool = False
    keep_negative: bool = False
    set_bonus: Mapping[int, int] = field(default_factory=dict, hash=False)
    play_to: int | None = None

    def __post_init__(self) -> None:
        for option in READERS:
            object.__setattr__(self, option, read_option(option, getattr(self, option)))
        if conflict := find_conflict(vars(self)):
            raise RulesError(conflict)

    @classmethod
    def preset(cls, name: str, /, **options: Any) -> "Rules":
        """A named variant with any options on top. `values` and `powers` merge into its own."""
        if plain_choice(name) not in PRESETS:
            raise RulesError(unknown("preset", name, PRESETS))
        return cls(**merge_options(PRESETS[plain_choice(name)], options))

    def value(self, card: Card | str) -> int:
        """What a card scores when no line cancels it."""
        return self._scorer.values[card._code if type(card) is Card else self._code(card)]

    def power(self, card: Card | str) -> str | None:
        """The power that a card gives when it is drawn and discarded at once."""
        return self._powers[self._code(card)]

    def score(self, grid: Sequence[Card | str]) -> int:
        """What a grid of known cards scores, before any knock is settled."""
        codes = self._codes(grid)
        if not all(codes):
            raise ValueError("score needs every card; view.expected_score takes unknown ones")
        return self._scorer.score(codes)

    @cached_property
    def line_slots(self) -> tuple[tuple[int, ...], ...]:
        """The slots of each line that cancels when its ranks match."""
        return find_lines(self.rows, self.columns, self.lines)

    def _code(self, card: Card | str) -> int:
        if isinstance(card, Card):
            return card._code
        if not isinstance(card, str):
            note = "; an unknown card is None" * (card is None)
            raise TypeError(f'this needs a Card, or text such as "KS", and not {card!r:.60}{note}')
        return self._codes_named(read_name(card))[0]

    def _codes_named(self, name: str) -> list[int]:
        """A rank with no suit means its cards that are not wild and have no value of their own.
        If some of those have no power of their own either, it means only them."""
        if name in CODE_BY_NAME:
            return [CODE_BY_NAME[name]]
        special = {*self.values, *(str(CARDS[code]) for code in self._scorer.wild)}
        names = [name + suit for suit in SUITS if name + suit not in special]
        if names := [each for each in names if each not in self.powers] or names:
            return [CODE_BY_NAME[each] for each in names]
        raise ValueError(f'"{name}" needs a suit: under these rules its suits differ')

    def _codes(self, grid: Sequence[Card | str | None]) -> list[int]:
        if isinstance(grid, int):
            raise TypeError(f"this takes a grid, such as view.grids[{grid}], and not a seat")
        if isinstance(grid, str):
            grid = grid_words(grid, self.rows, self.columns)
        if len(grid) != self.rows * self.columns:
            raise ValueError(f"a grid has {self.rows * self.columns} cards, not {len(grid)}")
        return [card._code if type(card) is Card else self._code_or_none(card) for card in grid]

    def _code_or_none(self, card: Card | str | None) -> int:
        return NO_CARD if card is None or card == UNKNOWN else self._code(card)

    @cached_property
    def _scorer(self) -> Scorer:
        by_name = USUAL_VALUES | dict(self.values)
        values = [by_name.get(str(card), by_name[card.rank]) for card in CARDS.values()]
        wild = WILD_JACKS if self.wild_jacks else frozenset()
        bonuses = set_bonuses(self.set_bonus, len(self.line_slots))
        return Scorer(
            (0, *values), self.line_slots, wild, self.joker_line, self.keep_negative, bonuses
        )

    @cached_property
    def _powers(self) -> tuple[str | None, ...]:
        powers = (self.powers.get(str(c), self.powers.get(c.rank)) for c in CARDS.values())
        return (None, *(None if power == "none" else power for power in powers))

    @cached_property
    def _pack(self) -> bytes:
        assert self.decks is not None, "for_seats settles the number of decks"
        return bytes(ONE_DECK * self.decks + (JOKER,) * self.jokers)

    @cached_property
    def _copies(self) -> bytes:
        """For each card code, how many the pack holds."""
        return bytes(map(self._pack.count, range(JOKER + 1)))

    @cached_property
    def _terms(self) -> Terms:
        most_of_a_rank = max(len(SUITS) * (self.decks or 1), self.jokers)
        size, bonuses = self.rows * self.columns, self._scorer.set_bonuses
        return Terms(self.line_slots, size, bonuses, most_of_a_rank)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Rules, **options_of(self)), ()


def options_of(rules: Rules) -> dict[str, Any]:
    """Every option, as plain JSON values."""
    options = {option: getattr(rules, option) for option in READERS}
    return options | {
        "lines": list(rules.lines),
        "values": dict(rules.values),
        "powers": dict(rules.powers),
        "set_bonus": {str(lines): points for lines, points in rules.set_bonus.items()},
    }


def merge_options(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, but add to the `values` and `powers` of earlier ones."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for option, written in layer.items():
            value = read_option(option, written)
            is_by_card = option in ("values", "powers")
            merged[option] = {**merged.get(option, {}), **value} if is_by_card else value
    return merged


def for_seats(rules: Rules, seats: int) -> Rules:
    """The rules as a table of this size plays them, with the number of decks settled."""
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise RulesError(f"a table has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}")
    if rules.decks is None:
        rules = replace(rules, decks=1 if seats < 4 else 2)
    dealt = seats * rules.rows * rules.columns + 1
    if len(rules._pack) <= dealt:
        raise RulesError(
            f"decks: no stock is left after the deal, as {seats} seats need {dealt} cards and "
            f"there are {len(rules._pack)}; add a deck"
        )
    return rules


def is_match_over(rules: Rules, holes_played: int, totals: Sequence[int]) -> bool:
    reached = rules.play_to is not None and max(totals) >= rules.play_to
    return reached or holes_played == rules.holes


def nearest_preset(rules: Rules, seats: int) -> tuple[str, dict[str, Any]]:
    """The preset that is most like these rules, and the options that differ from it."""

    def differences(name: str) -> dict[str, Any]:
        usual = options_of(for_seats(Rules.preset(name), seats))
        actual = options_of(rules).items()
        return {key: value for key, value in actual if value not in (usual[key], None)}

    name = min(PRESETS, key=lambda name: len(differences(name)))
    return name, differences(name)
