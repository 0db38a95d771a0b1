"""What a game's page says, to someone who is new to Golf. The person is always "you"."""

import re
from collections.abc import Iterator

from ninehole import Action, Discard, Draw, Flip, Knock, Pass, Peek, Swap, Take, Trade, View, events
from ninehole.rules.cards import CARDS, Card
from ninehole.rules.view import NOBODY
from ninehole_server.replay.narration import play_to_sentences
from ninehole_server.terminal.play.typed_moves import task
from ninehole_server.terminal.reports.rule_book import knock_stakes, score_working
from ninehole_server.util.text import count, listed
from ninehole_server.web.game_position import PERSON, Position, Step
from ninehole_server.web.replays import with_faces

_ROWS = {1: [""], 2: ["top", "bottom"], 3: ["top", "middle", "bottom"]}
_COLUMNS = {1: [""], 2: ["left", "right"], 3: ["left", "centre", "right"]}
_HOW_TO_PLAY = {
    "opening": "Tap a face-down card.",
    "flip": "Tap a face-down card.",
    "drawn": "Tap one of your cards to swap it in, or discard it.",
    "taken": "Tap one of your cards to swap it in.",
    "peek-own": "Tap it. Only you will see it.",
    "peek-other": "Tap it. Only you will see it.",
    "peek-trade": "Tap it. Only you will see it.",
    "trade": "Tap one of your own cards, and then a rival's.",
}


def as_on_the_cards(rule: str) -> str:
    """The rule book writes cards as they are typed, and so a ten as T."""
    return re.sub(r"\bT\b", "10", with_faces(rule.replace("T = 10, ", "")))


class Words:
    def __init__(self, position: Position) -> None:
        self._position, self._rules = position, position.rules
        self.names = ["You"]
        for name in position.names[1:]:
            entry = position.stored.entries[name]
            self.names.append(name if entry.is_sample else f"{entry.bot}@{entry.version}")

    # What to do now

    def heading(self) -> str:
        position = self._position
        if position.stored.finished:
            winners = [self._in_a_sentence(seat) for seat in position.winners]
            if position.winners == [PERSON]:
                return "You win."
            return f"{winners[0]} wins." if len(winners) == 1 else f"A tie: {listed(winners)}."
        if position.hole.scores:
            return f"Hole {position.hole.number + 1} is over."
        return f"{with_faces(task(position.view))}." if position.moves else "The bots are to move."

    def advice(self) -> Iterator[str]:
        position, view = self._position, self._position.view
        if position.stored.finished and position.forfeits:
            losers = listed([self.names[seat] for seat in position.forfeits])
            yield f"{losers} forfeited, and a forfeit comes last whatever the scorecard says."
        elif position.hole.scores:
            totals = (
                f"{self._in_a_sentence(s)} {total}" for s, total in enumerate(position.totals)
            )
            yield f"Totals: {', '.join(totals)}. The lowest wins."
            if position.can_deal_next and self._rules.play_to is not None:
                yield f"The match ends when a total reaches {self._rules.play_to}."
            yield from play_to_sentences(self._rules, position.totals)
        elif position.moves:
            yield from self._how_to_play(view)
            yield from self._how_it_ends(view)

    def _how_to_play(self, view: View) -> Iterator[str]:
        if view.phase == "flip" and Pass() in view.legal_actions:
            yield "Tap a face-down card, or No flip."
        elif view.phase != "turn":
            yield _HOW_TO_PLAY[view.phase]
            if view.phase == "drawn" and view.drawn and self._rules.power(view.drawn):
                yield "This is a power card: discard it to use its power."
        elif Take() in view.legal_actions:
            yield "Tap the stock to draw, or the pile to take its card."
        else:
            yield "Tap the stock to draw."
        if view.phase == "turn" and Flip in map(type, view.legal_actions):
            yield "Or tap a face-down card to turn it up."

    def _how_it_ends(self, view: View) -> Iterator[str]:
        face_down = sum(not up for up in view.face_up[PERSON])
        when = "after each rival's next turn" if self._rules.last_round else "at once"
        if view.finisher is not None:
            yield f"{self._finish()}, so this is your last turn."
        elif Knock() in view.legal_actions:
            yield f"Or knock, to end the hole {when}."
            yield from knock_stakes(self._rules)
        elif self._rules.swap_face_down:
            yield "Dashed cards lie face down, but you have seen them."
        elif face_down == 1:
            yield f"You have one face-down card left. Turning it up ends the hole {when}."
            if self._rules.finisher_knocks:
                yield from knock_stakes(self._rules)
        else:
            yield f"Low cards are good. Turning up your last card ends the hole {when}."

    def move(self, move: Action, view: View) -> str:
        """It follows a word such as "would"."""
        match move:
            case Draw():
                return "draw from the stock"
            case Take():
                return f"take {_face(view.top_discard)} from the pile"
            case Discard():
                return f"discard {_face(view.drawn)}"
            case Flip(slot):
                return f"turn up {self.card(PERSON, slot)}"
            case Swap(slot):
                return f"replace {self.card(PERSON, slot)} with {_face(view.drawn)}"
            case Peek(seat, slot):
                return f"look at {self.card(seat, slot)}"
            case Trade(slot, seat, their_slot):
                return f"trade {self.card(PERSON, slot)} for {self.card(seat, their_slot)}"
            case Knock():
                return "knock"
            case _ if view.phase == "flip":
                return "not turn up a card"
            case _:
                return "not trade" if view.phase == "trade" else "not look"

    def card(self, seat: int, slot: int, mover: int = PERSON) -> str:
        """Such as "your top left card"."""
        whose = "your" if seat == PERSON else "its" if seat == mover else f"{self.names[seat]}'s"
        rows, columns = _ROWS.get(self._rules.rows), _COLUMNS.get(self._rules.columns)
        row, column = divmod(slot, self._rules.columns)
        if rows and columns:
            return " ".join(filter(None, [whose, rows[row], columns[column], "card"]))
        return f"{whose} card in row {row + 1}, column {column + 1}"

    # What has happened

    def story(self, steps: list[Step]) -> str:
        """Of moves that one seat made in a row."""
        deeds = [self._deed(step.event) for step in steps]
        return f"{self.names[steps[0].seat]} {listed(deeds)}." if steps else ""

    def _deed(self, event: events.Event) -> str:
        match event:
            case events.Flipped(_, _, card):
                return f"turned up {_face(card)}"
            case events.Drew(_, card):
                return f"drew {_face(card)}"
            case events.Took(_, card):
                return f"took {_face(card)}"
            case events.Swapped(_, _, card, discarded):
                new = _face(card) if card else "the card that it drew"
                return f"replaced {_face(discarded)} with {new}"
            case events.Discarded(_, card):
                return f"discarded {_face(card)}"
            case events.Peeked(seat, owner, slot):
                return f"looked at {self.card(owner, slot, seat)}"
            case events.Traded(seat, slot, other, theirs):
                return f"traded {self.card(seat, slot, seat)} for {self.card(other, theirs, seat)}"
            case events.Knocked():
                return "knocked"
            case _ if self._rules.skip_flip == "never":
                return "did not use the power"
            case _:
                return "passed" if self._rules.powers else "did not turn up a card"

    def ending(self) -> str:
        """Why a hole is over."""
        if self._position.hole.finisher == NOBODY:
            return f"Nobody finished within {count(self._rules.turn_limit, 'turn')}."
        return f"{self._finish()}, which ended the hole."

    def _finish(self) -> str:
        hole = self._position.hole
        name, whose = self.names[hole.finisher], "your" if hole.finisher == PERSON else "its"
        if hole.knocker == hole.finisher:
            return f"{name} knocked"
        return f"{name} got all {whose} cards face up"

    def working(self, seat: int) -> Iterator[str]:
        """How a seat's score for a finished hole comes about."""
        hole = self._position.hole
        cards = [str(CARDS[code]) for code in hole.cards.grid(seat)]
        *about_lines, total = score_working(cards, self._rules)
        if self._rules.lines:
            yield from map(with_faces, about_lines)
        yield f"{total.replace('Score:', 'The cards:')}."
        if change := hole.scores[seat] - self._rules.score(cards):
            effect = "adds" if change > 0 else "takes off"
            cause = "The finish" if hole.knocker == NOBODY else "The knock"
            yield f"{cause} {effect} {count(abs(change), 'point')}, making {hole.scores[seat]}."

    def faults(self) -> Iterator[str]:
        for seat, faults in sorted(self._position.faults.items()):
            failed = f"{self.names[seat]} failed to move {count(faults, 'time')}"
            if seat in self._position.forfeits:
                yield f"{failed}, so it has forfeited and comes last. The referee moves for it."
            else:
                yield f"{failed}, and the referee moved for it."

    def _in_a_sentence(self, seat: int) -> str:
        return "you" if seat == PERSON else self.names[seat]


def _face(card: Card | None) -> str:
    return with_faces(str(card)) if card else "a card"
