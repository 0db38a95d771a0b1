"""Names the kind of a mistake, by how the move that was played differs from the best one."""

from collections.abc import Iterable

from ninehole import Action, Card, Draw, Flip, Knock, Pass, Peek, Swap, Take, Trade, View
from ninehole.rules.view import CARDS_PART

FAULT = "made a fault, so a default move was played"
_PLAYED_ON = "played on when it should have finished"
_GIFT = 3.0  # Points that a card must be worth to the next seat, beyond the other card's worth.
_USUAL_DRAW = 2.0  # About the points that the next seat would save by drawing instead.


def kind_of(view: View, played: Action, best: Action) -> str:
    return kinds_of(view, [played], best)[0]


def kinds_of(view: View, worse: Iterable[Action], best: Action) -> list[str]:
    """The mistake that each of the worse moves would be."""
    if view.phase == "turn":
        return [_wrong_start(view, action, best) for action in worse]
    if view.phase in ("opening", "flip"):
        return [_wrong_flip(view, action, best) for action in worse]
    if view.drawn:
        hand = _CardToPlace(view, view.drawn)
        right = _Placing(hand, best)
        return [_wrong_placing(_Placing(hand, action), right) for action in worse]
    return [_wrong_target(action, best) for action in worse]


def lead_of(view: View) -> float:
    """The mean of the rivals' expected scores in this hole, less this seat's."""
    scores = list(map(view._counted().expected_score, view._rows(CARDS_PART)))
    own = scores.pop(view.seat)
    return sum(scores) / len(scores) - own


def _wrong_flip(view: View, played: Action, best: Action) -> str:
    """At least one of the moves is a flip."""
    verbs: dict[type[Action], str] = {Pass: "passed", Draw: "drawn", Take: "taken the discard"}
    match played, best:
        case Flip(), Flip():
            return "turned up the wrong card"
        case Flip(), _ if _has_one_card_to_finish(view):
            return _finished_too_soon(lead_of(view))
        case Flip(), _:
            return f"turned up a card when it should have {verbs[type(best)]}"
        case _ if _has_one_card_to_finish(view):
            return _PLAYED_ON
        case Pass(), _:
            return "passed when it should have turned up a card"
        case _:
            return "picked up a card when it should have turned one up"


def _has_one_card_to_finish(view: View) -> bool:
    return view.face_up[view.seat].count(False) == 1 and not view.last_round


def _finished_too_soon(lead: float) -> str:
    return "finished while behind" if lead < 0 else "finished with too small a lead"


def _wrong_target(played: Action, best: Action) -> str:
    match played, best:
        case Peek(), Peek():
            return "peeked at the wrong card"
        case Trade(), Trade():
            return "traded the wrong cards"
        case Pass(), _:
            return f"passed when it should have {'traded' if type(best) is Trade else 'peeked'}"
        case _:
            return f"{'traded' if type(played) is Trade else 'peeked'} when it should have passed"


def _wrong_start(view: View, played: Action, best: Action) -> str:
    if type(played) is Knock:
        return "knocked too early"
    if type(best) is Knock:
        return "played on when it should have knocked"
    if Flip in (type(played), type(best)):
        return _wrong_flip(view, played, best)
    if type(played) is Take:
        return "took a discard when a draw was better"
    assert view.top_discard
    top = _CardToPlace(view, view.top_discard)
    if top.gains.index(max(top.gains)) in top.makes_line:
        return f"left a discard that would have made a {_line_word(view)}"
    return "left a discard that was better than a draw"


class _CardToPlace:
    """What a card would do in each slot of the mover's grid."""

    def __init__(self, view: View, card: Card) -> None:
        self.view, self.card, self.gains = view, card, view.swap_gains(card)
        self.face_up = view.face_up[view.seat]
        self.can_finish = _has_one_card_to_finish(view)
        # These count only lines whose cards would otherwise cost points.
        self.makes_line: list[int] = []
        self.breaks_line: list[int] = []
        grid, value = view.grid, view.rules.value
        ranks = [each and each.rank for each in grid]
        for line in view.rules.line_slots:
            held = [ranks[slot] for slot in line]
            missing = len(line) - held.count(card.rank)
            if missing == 1 and value(card) > 0:
                self.makes_line += [slot for slot in line if ranks[slot] != card.rank]
            elif missing and held.count(held[0]) == len(line):
                first = grid[line[0]]
                if first and value(first) > 0:
                    self.breaks_line += line


class _Placing:
    """What comes of a swap or a discard."""

    def __init__(self, hand: _CardToPlace, action: Action) -> None:
        self.view = view = hand.view
        self.to_pile: Card | None
        if isinstance(action, Swap):
            slot = action.slot
            self.discards, self.to_pile, self.gain = False, view.grid[slot], hand.gains[slot]
            self.makes_line, self.breaks_line = slot in hand.makes_line, slot in hand.breaks_line
            if hand.face_up[slot]:
                self.place, self.finishes = "face-up", False
            else:
                self.place = "known" if self.to_pile else "face-down"
                self.finishes = hand.can_finish and not view.rules.swap_face_down
        else:
            self.discards, self.to_pile, self.gain = True, hand.card, 0.0
            self.makes_line = self.breaks_line = False
            must_flip = view.rules.flip_after_discard and view.rules.skip_flip == "never"
            self.place, self.finishes = "", hand.can_finish and must_flip
        self.gift = _gift(view, self.to_pile)


def _gift(view: View, card: Card | None) -> float:
    """What a card on the pile is worth to the next seat."""
    following = (view.seat + 1) % view.seats
    if card is None or following == view.finisher:
        return _USUAL_DRAW
    return max(_USUAL_DRAW, *view.swap_gains(card, following))


def _wrong_placing(played: _Placing, best: _Placing) -> str:
    view = played.view
    if played.breaks_line and not best.breaks_line:
        return f"broke a {_line_word(view)}"
    if played.finishes and not best.finishes:
        return _finished_too_soon(lead_of(view) + played.gain)
    if best.makes_line and not played.makes_line:
        return f"missed a {_line_word(view)}"
    if best.finishes and not played.finishes:
        return _PLAYED_ON
    if played.gain >= best.gain and played.gift - best.gift >= _GIFT:
        return "gave the next seat a card that it needed"
    if played.discards:
        return f"discarded a card that should have replaced a {best.place} one"
    if best.discards:
        assert view.drawn
        if view.rules.power(view.drawn):
            return "kept a card when it should have used its power"
        return f"replaced a {played.place} card when it should have discarded"
    if played.place != best.place:
        return f"replaced a {played.place} card instead of a {best.place} one"
    if played.place == "face-down":
        return "swapped into the wrong face-down slot"
    if best.gain > played.gain:
        return f"replaced a {played.place} card when a worse one was there"
    return f"swapped into the wrong {played.place} slot"


def _line_word(view: View) -> str:
    return "pair" if all(len(line) == 2 for line in view.rules.line_slots) else "line"
