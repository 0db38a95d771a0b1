"""A stored game, played again up to the moment that its person is to see."""

from collections import Counter
from typing import NamedTuple

from ninehole import Action, View, events
from ninehole.rules import actions
from ninehole.rules.cards import CARDS, NO_CARD, Card
from ninehole.rules.events import decode
from ninehole.rules.hole import Hole
from ninehole.rules.options import is_match_over
from ninehole.rules.scoring import find_places
from ninehole_server.replay.board import cancelled_slots
from ninehole_server.replay.walk import deal_again
from ninehole_server.store.errors import Damage
from ninehole_server.store.games import faults_of
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Game

PERSON = 0  # Their seat.


class ShownCard(NamedTuple):
    face: Card | None
    """`None` if the person does not know it."""
    up: bool = True
    cancelled: bool = False


Cards = dict[str, ShownCard | None]
"""By place: "stock", "pile", "hand", or a seat and a slot such as "1-4". An empty one is `None`."""


class Step(NamedTuple):
    """One move: what the person was told of it, and the cards that they then saw."""

    seat: int
    event: events.Event
    cards: Cards


class Position:
    """All but `hole` holds only what the person has been told, and so may go into a page."""

    def __init__(self, game: Game, stored: StoredTournament) -> None:
        self.game, self.stored, self.rules = game, stored, stored.rules
        self.names = [stored.names[number] for number in game.seats]
        match = deal_again(stored.rules, stored.seats, game.key)
        log = match.logs[PERSON]
        self.hole, self.dealt = match.hole, _cards_of(match.hole)
        self.steps: list[Step] = []
        """Those of the hole that is shown."""
        for code in actions.split(game.moves):
            hole, seat, told = match.hole, match.hole.seat, len(log)
            try:
                match.play(code)
            except actions.IllegalMove:
                raise Damage(f"table game, tournament_id {stored.id}: a move is illegal") from None
            if hole.number == game.holes_seen:
                self.steps.append(Step(seat, next(decode(bytes(log[told:]))), _cards_of(hole)))
            elif match.hole.number == game.holes_seen and match.hole is not hole:
                self.hole, self.dealt = match.hole, _cards_of(match.hole)
        self._log = bytes(log)
        self.scores = match.scores[: game.holes_seen + 1]
        self.needs_bots = not stored.finished and (match.over or match.hole.seat != PERSON)
        was_the_last = is_match_over(self.rules, len(self.scores), self.totals)
        self.can_deal_next = bool(self.hole.scores) and not was_the_last
        self.view: View = self.hole.view_of(PERSON)
        self.faults = Counter(fault.seat for fault in faults_of(game))

    @property
    def seen(self) -> list[events.Event]:
        """All that the person has been told, in every hole."""
        return list(decode(self._log))

    @property
    def cards(self) -> Cards:
        return _cards_of(self.hole, revealed=bool(self.hole.scores))

    @property
    def moves(self) -> dict[str, Action]:
        """Those that the person may play now, by their text."""
        return {str(action): action for action in self.view.legal_actions}

    @property
    def forfeits(self) -> list[int]:
        most = self.stored.limits.max_faults
        return sorted(seat for seat, faults in self.faults.items() if faults >= most)

    @property
    def totals(self) -> list[int]:
        return [sum(hole[seat] for hole in self.scores) for seat in range(len(self.names))]

    @property
    def winners(self) -> list[int]:
        places = find_places(self.totals, self.forfeits)
        return [seat for seat, place in enumerate(places) if place == 1]

    def latest_turn(self, seat: int) -> list[Step]:
        own: list[Step] = []
        for step in reversed(self.steps):
            if step.seat == seat:
                own.insert(0, step)
            elif own:
                break
        return own

    def news(self) -> tuple[Cards, list[Step]]:
        """The cards before the person's latest move in this hole, and each step since."""
        first = max((at for at, step in enumerate(self.steps) if step.seat == PERSON), default=0)
        return self.steps[first - 1].cards if first else self.dealt, self.steps[first:]


def _cards_of(hole: Hole, revealed: bool = False) -> Cards:
    view = hole.view_of(PERSON)
    cards: Cards = {
        "stock": ShownCard(None),
        "pile": ShownCard(view.top_discard) if view.top_discard else None,
        "hand": None if hole.hand == NO_CARD else ShownCard(view.drawn),
    }
    for seat, grid in enumerate(view.grids):
        for slot, face in enumerate(grid):
            cards[f"{seat}-{slot}"] = ShownCard(face, bool(view.face_up[seat][slot]))
        if revealed:
            codes = hole.cards.grid(seat)
            cancelled = cancelled_slots(hole.rules, codes)
            for slot, code in enumerate(codes):
                cards[f"{seat}-{slot}"] = ShownCard(CARDS[code], True, slot in cancelled)
    return cards


def paths_of(event: events.Event) -> list[tuple[str, str]]:
    """From which place to which each card moves. One that is turned or looked at stays put."""
    match event:
        case events.Drew():
            return [("stock", "hand")]
        case events.Took():
            return [("pile", "hand")]
        case events.Discarded():
            return [("hand", "pile")]
        case events.Swapped(seat, slot):
            return [("hand", f"{seat}-{slot}"), (f"{seat}-{slot}", "pile")]
        case events.Flipped(seat, slot) | events.Peeked(_, seat, slot):
            return [(f"{seat}-{slot}", f"{seat}-{slot}")]
        case events.Traded(seat, slot, other, their_slot):
            own, theirs = f"{seat}-{slot}", f"{other}-{their_slot}"
            return [(own, theirs), (theirs, own)]
        case _:
            return []


def places_of(move: Action) -> list[str]:
    """What the person taps to play it, in order: the places of cards, or else its own button."""
    match move:
        case actions.Draw():
            return ["stock"]
        case actions.Take():
            return ["pile"]
        case actions.Flip(slot) | actions.Swap(slot):
            return [f"{PERSON}-{slot}"]
        case actions.Peek(seat, slot):
            return [f"{seat}-{slot}"]
        case actions.Trade(slot, seat, their_slot):
            return [f"{PERSON}-{slot}", f"{seat}-{their_slot}"]
        case _:
            return [str(move)]
