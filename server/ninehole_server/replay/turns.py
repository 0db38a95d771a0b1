"""A match as whole turns, each with marks for what matters in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ninehole.rules import actions, events, phases
from ninehole.rules.cards import CARD_OR_NONE, Card, code_of
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole.rules.scoring import Line
from ninehole_server.model.matches import Fault
from ninehole_server.replay.replay import Frame, Replay, Viewer, known_cards

Grid = Sequence[Card | None]


@dataclass(frozen=True, kw_only=True)
class Turn:
    """A seat's opening flips count as a turn. A card that the viewer does not know is `None`."""

    names: Sequence[str]
    frames: Sequence[Frame]
    next_frame: int
    opens_hole: bool
    told: Sequence[events.Event]
    grid: Grid
    marks: Sequence[str]
    """Any of `pair`, `line`, `gift`, `finish`, `knock` and `fault`."""
    faults: Sequence[tuple[Fault, actions.Action]]
    """Each with what was played instead."""
    totals: Sequence[int]
    """Of the holes that are over."""

    @property
    def seat(self) -> int:
        return self.frames[0].mover

    @property
    def hole(self) -> Hole:
        """As it is after the turn."""
        return self.frames[-1].hole

    @property
    def picked_up(self) -> Card | None:
        """The card that was drawn or taken. Others see a drawn card only when it is put down."""
        kinds = events.Drew, events.Took, events.Swapped, events.Discarded
        return next((e.card for e in self.told if isinstance(e, kinds) and e.card), None)

    @property
    def discarded(self) -> Card | None:
        return _discard_in(self.told)


def turns_of(replay: Replay, viewer: Viewer, start: int = 0) -> Iterator[Turn]:
    """The turns that are complete, from the frame `start`, which must not be inside a turn."""
    for at in range(start, len(replay.frames)):
        frame = replay.frames[at]
        if frame.move is None:
            start = at + 1
        elif frame.hole.scores or frame.hole.seat != frame.mover or frame.hole.phase == phases.TURN:
            yield _turn(replay, viewer, start, at + 1)
            start = at + 1


def known_lines(rules: Rules, grid: Grid) -> set[Line]:
    """The lines that are seen to match."""
    lines = rules._scorer.cancelled(map(code_of, grid))
    return {line for line in lines if all(grid[slot] for slot in line)}


def _turn(replay: Replay, viewer: Viewer, start: int, end: int) -> Turn:
    before, frames = replay.frames[start - 1], replay.frames[start:end]
    seat, hole = frames[0].mover, frames[-1].hole
    told = [event for frame in frames for event in replay.events_in(frame, viewer)]
    faults = [(fault, actions.decode(f.code)) for f in frames if (fault := replay.fault_in(f))]
    grid = _known_grid(hole, seat, viewer)
    old_lines = known_lines(hole.rules, _known_grid(before.hole, seat, viewer))
    new_lines = known_lines(hole.rules, grid) - old_lines
    knocked = events.Knocked(seat) in told
    marks = {
        "pair": any(len(line) == 2 for line in new_lines),
        "line": any(len(line) > 2 for line in new_lines),
        "gift": hole.seat != seat and _is_a_gift(_discard_in(told), hole, viewer),
        "finish": events.LastRound(seat) in told and not knocked,
        "knock": knocked,
        "fault": bool(faults),
    }
    scores = replay.scores[: hole.number + bool(hole.scores)]
    return Turn(
        names=replay.names,
        frames=frames,
        next_frame=end,
        opens_hole=before.move is None,
        told=told,
        grid=grid,
        marks=[mark for mark, holds in marks.items() if holds],
        faults=faults,
        totals=[sum(each[n] for each in scores) for n in range(hole.seats)],
    )


def _known_grid(hole: Hole, seat: int, viewer: Viewer) -> list[Card | None]:
    """With the viewer "all", each grid is as its own seat knows it."""
    codes, size = known_cards(hole, seat if viewer == "all" else viewer), hole.cards.size
    return [CARD_OR_NONE[code] for code in codes[seat * size : (seat + 1) * size]]


def _discard_in(told: Sequence[events.Event]) -> Card | None:
    for event in told:
        match event:
            case events.Swapped(discarded=card) | events.Discarded(card=card):
                return card
    return None


def _is_a_gift(card: Card | None, hole: Hole, viewer: Viewer) -> bool:
    """The next seat may take the card, and it costs no points or completes one of its lines."""
    if card is None or actions.Take() not in hole.menu.actions:
        return False
    rules, grid = hole.rules, _known_grid(hole, hole.seat, viewer)
    lines_now = len(known_lines(rules, grid))
    swapped = ([*grid[:slot], card, *grid[slot + 1 :]] for slot in range(len(grid)))
    return rules.value(card) <= 0 or any(len(known_lines(rules, g)) > lines_now for g in swapped)
