# cython: wraparound=False, initializedcheck=False, nonecheck=False
"""Lists the positions that each legal action may lead to, for a batch of tables.

Actions that come to the same thing are one choice. A choice has one outcome, or one for each kind
that a card may turn out to be. An outcome has one position, or one for each way to place a card.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ninehole import Action, Draw, Flip, Peek, Take, Trade, View

from ._features import Describer, Features
from ._position import buffer, floats, ints
from ._table import NO_POWER, TRADE, Table, read_view

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._game import Game, Ints

_MOVER = 1  # As a bit of `known_by`.
_GIFT_COST, _DOUBT = 0.4, 0.1  # For a guess, so they change only how soon a move is found.
_ABOVE_ANY_GAIN = 1e30
_NO_CHOICE = -1


class Listed(NamedTuple):
    features: Features
    first_positions: Ints
    """By outcome."""
    chances: NDArray[np.float64]
    """By outcome."""
    first_outcomes: Ints
    """By choice."""


class Moves:
    def __init__(self, game: Game, seats: int, room: int) -> None:
        """There is `room` for so many positions."""
        self.describer = Describer(game, seats, room)
        self._game, self._position = game, self.describer.position
        self._first_positions, self._chances = ints(room), floats(room)
        self._first_outcomes = ints(room)
        self._outcome_count = self._choice_count = 0
        self.choices: list[int] = []
        """By legal action, for one view after another."""
        self.action_counts: list[int] = []
        """By view."""
        self.guessed: list[bool] = []
        """By view: whether the value of its draw may be too low."""

        self._kinds, self._size, self._everyone = game.kinds, game.size, (1 << seats) - 1
        self._hides_swaps = game.rules.swap_face_down
        self._flips_after_discard = game.rules.flip_after_discard
        self._may_skip_up_to = {"never": 0, "last-card": 1, "always": game.size}[
            game.rules.skip_flip
        ]
        """The most face-down cards with which that flip may be passed."""
        self._powers = buffer(game.powers)
        self._windows = buffer(game.windows)
        self._window_of = buffer(game.window_of)
        self._first_alike, self._distinct_slots = ints(game.size), 0
        """By slot, the first one at which a move leaves the same features."""
        self._slot_choices = ints(game.size)
        self._guesses = ints(game.kinds)
        """By kind drawn, a slot. The size of the grid stands for a discard."""
        self._gift_costs, self._draw_odds = floats(game.kinds + 1), floats(game.kinds)

    def listed(self) -> Listed:
        return Listed(
            self.describer.features(),
            np.asarray(self._first_positions)[: self._outcome_count],
            np.asarray(self._chances)[: self._outcome_count],
            np.asarray(self._first_outcomes)[: self._choice_count],
        )

    def add_views(self, views: Sequence[View], start: int, enough: int, may_guess: bool) -> int:
        """From `start`, until there are `enough` positions. Returns where it stopped.

        If it `may_guess`, it lists only what it takes to find the best action.
        """
        while start < len(views) and self.describer.count < enough:
            view, guesses = views[start], False
            table, actions, phase = read_view(self._game, view), view.legal_actions, view.phase
            if phase == "turn":
                guesses = self._add_starts(table, actions, may_guess)
            elif phase in ("drawn", "taken"):
                self._add_placings(table, phase == "taken")
            elif phase in ("opening", "flip"):
                self._add_flips(table, actions, may_guess)
            else:
                self._add_powers(table, actions, view.seat, phase == "peek-trade")
            self.action_counts.append(len(actions))
            self.guessed.append(guesses)
            start += 1
        return start

    def add_draw(self, table: Table) -> None:
        """One choice, with an outcome for each kind."""
        self._set_table(table)
        self._add_draw(table, False)

    def add_uncovering(self, table: Table) -> None:
        """One choice, with an outcome for each kind that a card on its way to the pile may be."""
        self.describer.set_table(table)
        self._begin_choice()
        for kind in range(self._kinds):
            self._add_seeing(table, kind, kind)

    def add_turning(self, table: Table, place: int) -> None:
        """One choice, with an outcome for each kind that the card at this place may be."""
        self._begin_choice()
        for kind in range(self._kinds):
            table.cards[place] = kind
            self.describer.set_table(table)
            self._add_seeing(table, kind, table.card)

    def _add_starts(self, table: Table, actions: tuple[Action, ...], may_guess: bool) -> bool:
        """If a draw seems best, it may try only one way to place each card, and then says so."""
        self._set_table(table)
        guesses = may_guess and self._guess_placings(table)
        for action in actions:
            if isinstance(action, Flip):
                self._add_flip(table, action.slot, self._kinds)
                continue
            self.choices.append(self._choice_count)
            if isinstance(action, Draw):
                self._add_draw(table, guesses)
                if len(actions) > 1:
                    self._count_odds(table, self._kinds)
                    self.describer.add_table()
                continue
            self._begin_choice()
            self._begin_outcome(1.0)
            if isinstance(action, Take):
                for slot in range(self._size):
                    if self._first_alike[slot] == slot:
                        self._add_swap(table, slot, table.card, True)
            else:
                self._position.own.read(table)
                self._add_position(table.card, NO_POWER, True)
        return guesses

    def _add_draw(self, table: Table, guesses: bool) -> None:
        for kind in range(self._kinds):
            self._draw_odds[kind] = self._position.odds.of_draw[kind]
        self._begin_choice()
        for kind in range(self._kinds):
            self._count_odds(table, kind)
            self.describer.add_table()
            self._begin_outcome(self._draw_odds[kind])
            for slot in range(self._size):
                if slot == (self._guesses[kind] if guesses else self._first_alike[slot]):
                    self._add_swap(table, slot, kind, False)
            if not guesses or self._guesses[kind] == self._size:
                self._add_discard(table, kind)

    def _add_placings(self, table: Table, taken: bool) -> None:
        self._set_table(table)
        self.describer.add_table()
        for slot in range(self._size):
            if self._first_alike[slot] == slot:
                self._slot_choices[slot] = self._begin_choice()
                self._begin_outcome(1.0)
                self._add_swap(table, slot, table.card, taken)
            self.choices.append(self._slot_choices[self._first_alike[slot]])
        if not taken:
            self.choices.append(self._begin_choice())
            self._begin_outcome(1.0)
            self._add_discard(table, table.card)

    def _add_flips(self, table: Table, actions: tuple[Action, ...], may_guess: bool) -> None:
        self._set_table(table)
        self.describer.add_table()
        kinds = self._kinds
        if may_guess and self._distinct_slots == 1 and not self._may_skip_up_to:
            kinds = 1  # There is one choice, so its value does not matter.
        for action in actions:
            if isinstance(action, Flip):
                self._add_flip(table, action.slot, kinds)
            else:
                self.choices.append(self._begin_choice())
                self._begin_outcome(1.0)
                self._position.own.read(table)
                self._add_position(table.card, NO_POWER, False)

    def _add_flip(self, table: Table, flipped: int, kinds: int) -> None:
        """A flip is worth the mean over what the card may be."""
        own, slot = self._position.own, self._first_alike[flipped]  # That one need not be legal.
        if self._slot_choices[slot] == _NO_CHOICE:
            self._slot_choices[slot] = self._begin_choice()
            own.read(table)
            own.known_by[slot], own.face_down = self._everyone, own.face_down - 1
            for kind in range(kinds):
                if table.cards[slot] == self._kinds:
                    own.cards[slot] = kind
                self._begin_outcome(self._position.odds.shares[kind])
                self._add_position(table.card, NO_POWER, False)
        self.choices.append(self._slot_choices[slot])

    def _add_powers(
        self, table: Table, actions: tuple[Action, ...], mover: int, may_trade_next: bool
    ) -> None:
        """Each action has a table of its own, since it may change a rival's grid."""
        self._count_odds(table, self._kinds)
        for action in actions:
            if isinstance(action, Peek):
                place = (action.seat - mover) % table.seats * self._size + action.slot
                known_by = table.known_by[place]
                table.known_by[place] = known_by | _MOVER
                self._look_again(table)
                table.known_by[place] = known_by
            elif isinstance(action, Trade):
                place = (action.seat - mover) % table.seats * self._size + action.their_slot
                table.trade(action.slot, place)
                self._look_again(table)
                table.trade(action.slot, place)
            else:
                self._look_again(table)
            self.choices.append(self._begin_choice())
            self._begin_outcome(1.0)
            self._add_before_flip(table.card, TRADE if may_trade_next else NO_POWER)

    def _add_seeing(self, table: Table, seen: int, top: int) -> None:
        self._position.odds.count(table, seen)
        self.describer.add_table()
        self._position.own.read(table)
        self._begin_outcome(0.0)
        self._add_position(top, NO_POWER, False)

    def _add_swap(self, table: Table, slot: int, card: int, taken: bool) -> None:
        own = self._position.own
        own.read(table)
        own.cards[slot] = card
        own.known_by[slot] = _MOVER if self._hides_swaps and not taken else self._everyone
        if not table.face_up[slot]:
            own.face_down -= 1
        if self._hides_swaps:
            own.face_down += 1
        self._add_position(table.cards[slot], NO_POWER, False)

    def _add_discard(self, table: Table, card: int) -> None:
        self._position.own.read(table)
        self._add_before_flip(card, self._powers[card])

    def _add_before_flip(self, top: int, power: int) -> None:
        """The mover has discarded. A flip that it cannot pass counts as made."""
        own = self._position.own
        if self._flips_after_discard and own.face_down > self._may_skip_up_to:
            own.face_down -= 1
        elif self._flips_after_discard and own.face_down:
            self._position.may_flip = True
        self._add_position(top, power, False)
        self._position.may_flip = False

    def _add_position(self, top: int, power: int, knocks: bool) -> None:
        self._position.top, self._position.power, self._position.knocks = top, power, knocks
        self.describer.add_position()

    def _begin_choice(self) -> int:
        """Returns its number."""
        self._first_outcomes[self._choice_count] = self._outcome_count
        self._choice_count += 1
        return self._choice_count - 1

    def _begin_outcome(self, chance: float) -> None:
        self._first_positions[self._outcome_count] = self.describer.count
        self._chances[self._outcome_count] = chance
        self._outcome_count += 1

    def _set_table(self, table: Table) -> None:
        self.describer.set_table(table)
        self._count_odds(table, self._kinds)
        self._distinct_slots = 0
        for slot in range(self._size):
            first = 0
            while first < slot and not self._are_alike(table, first, slot):
                first += 1
            self._first_alike[slot], self._slot_choices[slot] = first, _NO_CHOICE
            self._distinct_slots += first == slot

    def _look_again(self, table: Table) -> None:
        self.describer.set_table(table)
        self.describer.add_table()
        self._position.own.read(table)

    def _count_odds(self, table: Table, drawn: int) -> None:
        if table.drawable:  # A card from the old discards had been seen already.
            self._position.odds.count(table, self._kinds)
            self._position.odds.draw_from(table.drawable)
        else:
            self._position.odds.count(table, drawn)

    def _are_alike(self, table: Table, slot: int, other: int) -> bool:
        """No feature tells one line from another, or one place in a line from another."""
        window, other_window = self._window_of[slot], self._window_of[other]
        if window < 0 or not _hold_the_same(table, slot, other):
            return False
        for at in range(self._windows.shape[1]):
            if not _hold_the_same(
                table, self._windows[window, at], self._windows[other_window, at]
            ):
                return False
        return True

    def _guess_placings(self, table: Table) -> bool:
        """It guesses the best slot for each kind, and says whether a draw seems to beat a take."""
        own, odds = self._position.own, self._position.odds
        own.read(table)
        mean_gift = 0.0
        for kind in range(self._kinds):
            self._gift_costs[kind] = _GIFT_COST * max(self._position.next.gains[kind] - 0.4, 0)
            mean_gift += self._gift_costs[kind] * odds.shares[kind]
        self._gift_costs[self._kinds] = mean_gift

        before, by_draw, by_take = own.outlook(), 0.0, 0.0
        for kind in range(self._kinds):
            best_slot, best = 0, -_ABOVE_ANY_GAIN
            for slot in range(self._size):
                if self._first_alike[slot] == slot:
                    replaced, own.cards[slot] = own.cards[slot], kind
                    gain = before - own.outlook() - self._gift_costs[replaced]
                    own.cards[slot] = replaced
                    if gain > best:
                        best_slot, best = slot, gain
            if kind == table.card:
                by_take = best
            if best < -self._gift_costs[kind]:
                best_slot, best = self._size, -self._gift_costs[kind]
            self._guesses[kind] = best_slot
            by_draw += best * odds.of_draw[kind]
        return by_draw + _DOUBT > by_take


def _hold_the_same(table: Table, slot: int, other: int) -> bool:
    return (
        table.cards[slot] == table.cards[other]
        and table.face_up[slot] == table.face_up[other]
        and table.known_by[slot] == table.known_by[other]
    )
