"""Names the kind of a mistake, by how the move that was played differs from the best one."""

from ninehole import Action, Card, Discard, Flip, Knock, Pass, Peek, Swap, Take, Trade, View

FAULT = "made a fault, so a default move was played"
_GIFT = 3.0  # Points that a card must be worth to the next seat, beyond the other card's worth.
_USUAL_DRAW = 2.0  # About the points that the next seat would save by drawing instead.


def kind_of(view: View, played: Action, best: Action) -> str:
    if view.phase == "turn":
        return _wrong_start(view, played, best)
    if view.drawn:
        return _wrong_placing(_Placing(view, played), _Placing(view, best))
    match played, best:
        case Flip(), _:
            return "turned up the wrong card"
        case Peek(), Peek():
            return "peeked at the wrong card"
        case Trade(), Trade():
            return "traded the wrong cards"
        case Pass(), _:
            return f"passed when it should have {'traded' if type(best) is Trade else 'peeked'}"
        case _:
            return f"{'traded' if type(played) is Trade else 'peeked'} when it should have passed"


def _wrong_start(view: View, played: Action, best: Action) -> str:
    if Knock() in (played, best):
        return "knocked too early" if played == Knock() else "played on when it should have knocked"
    if played == Take():
        return "took a discard when a draw was better"
    assert view.top_discard
    gains = view.swap_gains(view.top_discard)
    after = _with(view.grid, gains.index(max(gains)), view.top_discard)
    if _lines(view, after) - _lines(view, view.grid):
        return f"left a discard that would have made a {_line_word(view)}"
    return "left a discard that was better than a draw"


class _Placing:
    """What comes of a swap or a discard."""

    def __init__(self, view: View, action: Action) -> None:
        assert view.drawn
        self.view, self.discards = view, action == Discard()
        down = [slot for slot, up in enumerate(view.face_up[view.seat]) if not up]
        self.grid, self.gain, self.place = view.grid, 0.0, ""
        self.to_pile: Card | None = view.drawn
        if isinstance(action, Swap):
            self.slot, self.to_pile = action.slot, view.grid[action.slot]
            self.grid = _with(view.grid, action.slot, view.drawn)
            self.gain = view.swap_gains(view.drawn)[action.slot]
            known = "known" if action.slot in down else "face-up"
            self.place = known if self.to_pile else "face-down"
            turns_last = down == [action.slot] and not view.rules.swap_face_down
        else:
            turns_last = len(down) == 1 and view.rules.flip_after_discard
        self.finishes = turns_last and not view.last_round
        self.lines = _lines(view, self.grid)

    @property
    def lead(self) -> float:
        view = self.view
        rivals = [view.expected_score(grid) for grid in view.grids]
        del rivals[view.seat]
        return sum(rivals) / len(rivals) - view.expected_score(self.grid)

    @property
    def gift(self) -> float:
        """What the card on the pile is then worth to the next seat."""
        view, following = self.view, (self.view.seat + 1) % self.view.seats
        if self.to_pile is None or following == view.finisher:
            return _USUAL_DRAW
        return max(_USUAL_DRAW, *view.swap_gains(self.to_pile, following))


def _wrong_placing(played: _Placing, best: _Placing) -> str:
    view = played.view
    before, line = _lines(view, view.grid), _line_word(view)
    if before - played.lines and before <= best.lines:
        return f"broke a {line}"
    if played.finishes and not best.finishes:
        return "finished while behind" if played.lead < 0 else "finished with too small a lead"
    if best.lines - before and played.lines <= before:
        return f"missed a {line}"
    if best.finishes and not played.finishes:
        return "played on when it should have finished"
    if played.gift - best.gift >= _GIFT and played.gain >= best.gain:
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


def _with(grid: tuple[Card | None, ...], slot: int, card: Card) -> tuple[Card | None, ...]:
    return *grid[:slot], card, *grid[slot + 1 :]


def _lines(view: View, grid: tuple[Card | None, ...]) -> set[tuple[int, ...]]:
    """Those whose ranks are known to match, and whose cards would otherwise cost points."""
    ranks, value = [card and card.rank for card in grid], view.rules.value
    alike = (line for line in view.rules.line_slots if len({ranks[slot] for slot in line}) == 1)
    return {line for line in alike if (card := grid[line[0]]) and value(card) > 0}


def _line_word(view: View) -> str:
    return "pair" if all(len(line) == 2 for line in view.rules.line_slots) else "line"
