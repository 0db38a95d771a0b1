"""`tactician`, with a switch for each piece of rule-book advice. The defaults play as it does.

It is meant for grids whose lines are columns of two. docs/figures.md has the results.
"""

import math
from statistics import fmean
from typing import Literal

from ninehole import Action, Card, Discard, Draw, Event, Flip, Knock, Swap, Take, View, events
from sample_bots.tactician import PATIENCE, Position, Tactician, lead

EARLY = 3  # Turns: about half of a hole.
COLUMN_STAKE = 2.0  # The points that it will give up to stay in a column that it has begun.
BLUFF_STAKE = 1.0  # The points that it will give up to bluff.


class Advised(Tactician):
    def __init__(
        self,
        kings_and_twos: Literal["always", "judge", "never"] = "judge",
        pairs: bool = True,
        open_column: bool = False,
        work_column: bool = False,
        gamble: Literal["always", "early", "never"] = "always",
        hold_when_behind: bool = False,
        weigh_lead: bool = True,
        deny: bool = True,
        bluff: bool = False,
        read_discards: bool = False,
        knock_lead: float | Literal["never"] = 8.0,
    ) -> None:
        super().__init__()
        self.kings_and_twos = kings_and_twos
        self.pairs = pairs
        self.open_column = open_column
        self.work_column = work_column
        self.gamble = gamble
        self.hold_when_behind = hold_when_behind
        self.caution = self.caution if weigh_lead else 0.0
        self.spite = self.spite if deny else 0.0
        self.bluff = bluff
        self.read_discards = read_discards
        self.knock_lead = math.inf if knock_lead == "never" else knock_lead
        self.thrown: set[tuple[int, str]] = set()  # Each seat's discarded ranks in this hole.

    def on_event(self, event: Event) -> None:
        match event:
            case events.HoleStarted():
                self.thrown.clear()
            case events.Discarded(seat=seat, card=card) | events.Swapped(seat=seat, discarded=card):
                self.thrown.add((seat, card.rank))

    def act(self, view: View) -> Action:
        if view.phase == "opening" and self.open_column:
            return next(Flip(slot) for slot in view.rules.line_slots[0] if not view.grid[slot])
        if view.drawn:
            position = AdvisedPosition(self, view)
            worths = position.swaps(view.drawn)
            throwing = position.bluff(view.drawn, view.grid) - self.gift(view, view.drawn)
            if view.phase == "drawn" and max(worths) <= throwing:
                return Discard()
            return Swap(worths.index(max(worths)))
        return super().act(view)

    def begin_turn(self, view: View) -> Action:
        if Knock() in view.legal_actions and self.should_knock(view):
            return Knock()
        if view.top_discard is None or Take() not in view.legal_actions:
            return Draw()
        position = AdvisedPosition(self, view)
        if view.top_discard.rank in ("K", "2"):
            if self.kings_and_twos == "never":
                return Draw()
            if self.kings_and_twos == "always" and max(position.gains(view.top_discard)) > 0:
                return Take()
        draw = sum(odds * position.best_use(card) for card, odds in view.draw_odds().items())
        return Take() if max(position.swaps(view.top_discard)) > draw else Draw()

    def should_knock(self, view: View) -> bool:
        settled = view.turn >= PATIENCE and view.expected_score() <= 2 * len(view.grid)
        return settled or lead(view) >= self.knock_lead

    def gift(self, view: View, card: Card | None) -> float:
        rival = (view.seat + 1) % view.seats
        if self.read_discards and card and (rival, card.rank) in self.thrown:
            return 0.0
        return super().gift(view, card)


class AdvisedPosition(Position):
    """What swaps are worth on one turn, to a bot that follows its advice."""

    bot: Advised

    def __init__(self, bot: Advised, view: View) -> None:
        super().__init__(bot, view)
        self.partner = {a: b for line in view.rules.line_slots for a, b in (line, line[::-1])}
        if not bot.pairs:
            self.unseen_value = fmean(map(view.rules.value, view.unseen()))
        if view.last_round:
            return
        grid = view.grid
        face_down = [slot for slot, card in enumerate(grid) if card is None]
        careful = bot.gamble == "never" or (bot.gamble == "early" and view.turn >= EARLY)
        if careful and self.finishing_slot is None:
            for slot in face_down:
                self.extras[slot] -= bot.hurry
        untouched = [slot for slot in face_down if self.partner[slot] in face_down]
        if bot.work_column and untouched != face_down:
            for slot in untouched:
                self.extras[slot] -= COLUMN_STAKE
        for slot, card in enumerate(grid):
            if card and not self.paired(slot):
                self.extras[slot] += self.bluff(card, (*grid[:slot], None, *grid[slot + 1 :]))

    def swaps(self, card: Card) -> list[float]:
        gains = self.gains(card)
        worths = [gain + extra for gain, extra in zip(gains, self.extras, strict=True)]
        if (slot := self.finishing_slot) is not None:
            lead_after = self.lead + gains[slot]
            worths[slot] += self.bot.caution * (lead_after - self.bot.safe_lead)
            if self.bot.hold_when_behind and lead_after < 0:
                worths[slot] = -math.inf
        return worths

    def gains(self, card: Card) -> list[float]:
        gains = list(self.view.swap_gains(card))
        if not self.bot.pairs:
            value = self.view.rules.value
            for slot, old in enumerate(self.view.grid):
                if not self.paired(slot):  # Even a player who seeks no pairs keeps a lucky one.
                    gains[slot] = (value(old) if old else self.unseen_value) - value(card)
        return gains

    def paired(self, slot: int) -> bool:
        card, other = self.view.grid[slot], self.view.grid[self.partner[slot]]
        return bool(card and other and card.rank == other.rank)

    def bluff(self, thrown: Card, kept: tuple[Card | None, ...]) -> float:
        """The worth of seeming not to want a rank that it still hopes to pair."""
        if not self.bot.bluff or self.view.last_round:
            return 0.0
        wanted = {card.rank for slot, card in enumerate(kept) if card and not self.paired(slot)}
        return BLUFF_STAKE if thrown.rank in wanted else 0.0
