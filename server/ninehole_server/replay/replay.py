"""A match as frames, for the terminal and for the web page."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from ninehole.rules import actions, events
from ninehole.rules.cards import CARD_OR_NONE
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.model.matches import Fault, MatchRecord
from ninehole_server.replay.board import Board
from ninehole_server.replay.narration import places_touched, sentence
from ninehole_server.replay.walk import deal_again, play_move
from ninehole_server.util.sequences import chunks

Viewer = int | Literal["all", "public"]
"""Whose cards are shown: what one seat knew, every card, or what all the seats knew."""


@dataclass(frozen=True)
class Frame:
    """A hole just after a move. `move` is `None` for the frame that starts the hole."""

    hole: Hole
    move: int | None
    mover: int
    code: bytes
    events_by_seat: tuple[bytes, ...]


class Replay:
    """It can be extended, so it also follows a match that is still being played."""

    def __init__(
        self, rules: Rules, names: Sequence[str], deal_key: bytes, holes: Container[int] = ()
    ) -> None:
        """If `holes` are given, only those get frames."""
        self.names, self._holes = tuple(names), holes
        self.frames: list[Frame] = []
        self._faults: dict[tuple[int, int], Fault] = {}
        self._match = deal_again(rules, len(names), deal_key)
        self.scores = self._match.scores
        """Of each hole that is over."""
        self._add_frame(self._match.hole, None, 0, b"", slice(None))

    @classmethod
    def of(cls, record: MatchRecord, rules: Rules, holes: Container[int] = ()) -> Self:
        replay = cls(rules, record.key.seats, record.key.deal_key, holes)
        replay.extend(record.moves, record.faults, record.key.match_id)
        return replay

    def extend(self, moves: bytes, all_faults: Iterable[Fault], match_id: str = "") -> None:
        self._faults = {(fault.hole, fault.move): fault for fault in all_faults}
        match = self._match
        for code in actions.split(moves):
            hole, number, mover = match.hole, match.moves_in_hole, match.hole.seat
            log_start = len(match.logs[0])  # The seats' logs are always equally long.
            play_move(match, code, match_id)
            next_hole = None
            if match.hole is not hole:
                next_hole = _start_of_next_hole(match.logs[0], log_start)
            self._add_frame(hole, number, mover, code, slice(log_start, next_hole))
            if next_hole:
                self._add_frame(match.hole, None, 0, b"", slice(next_hole, None))

    def start_of(self, hole: int) -> int:
        """The first frame of a hole, or the last frame if the hole has not begun."""
        starts = (at for at, frame in enumerate(self.frames) if frame.hole.number >= hole)
        return next(starts, len(self.frames) - 1)

    def frame_of(self, hole: int, move: int) -> int | None:
        places = ((frame.hole.number, frame.move) for frame in self.frames)
        return next((at for at, place in enumerate(places) if place == (hole, move)), None)

    def fault_in(self, frame: Frame) -> Fault | None:
        return None if frame.move is None else self._faults.get((frame.hole.number, frame.move))

    def board(self, at: int, viewer: Viewer) -> Board:
        frame = self.frames[at]
        hole, cards = frame.hole, frame.hole.cards
        known = cards.grids if viewer == "all" or hole.scores else known_cards(hole, viewer)
        seen = self.events_in(frame, viewer)
        return Board(
            rules=hole.rules,
            names=self.names,
            hole=hole.number,
            grids=chunks([CARD_OR_NONE[card] for card in known], cards.size),
            face_up=chunks([bool(up or hole.scores) for up in cards.face_up], cards.size),
            scores=self.scores[: hole.number + bool(hole.scores)],
            top_discard=CARD_OR_NONE[cards.pile[-1]] if cards.pile else None,
            stock_size=cards.stock_size,
            holding=bool(hole.hand),
            hand=getattr(seen[0], "card", None),
            mover=None if frame.move is None else frame.mover,
            finisher=None if hole.finisher == NOBODY else hole.finisher,
            marked=places_touched(seen[0]),
        )

    def caption(self, at: int, viewer: Viewer) -> list[str]:
        """What happened in a frame: a line for each event but the scores, which the board shows."""
        frame = self.frames[at]
        told = self.events_in(frame, viewer)
        lines = [sentence(event, self.names, frame.hole.rules) for event in told]
        if fault := self.fault_in(frame):
            detail = f": {fault.cause.detail}" * bool(fault.cause.detail)
            lines.insert(0, f"Fault by {self.names[frame.mover]}, {fault.cause.kind}{detail}")
        if frame.hole.scores:
            return [*lines[: -len(self.names)], f"Hole {frame.hole.number + 1} is over."]
        return lines[:1] if frame.move is None else lines

    def events_in(self, frame: Frame, viewer: Viewer) -> list[events.Event]:
        if isinstance(viewer, int):
            return list(events.decode(frame.events_by_seat[viewer]))
        # Every seat gets the same bytes, except that a card which it may not see is 0.
        merge = max if viewer == "all" else min
        return list(events.decode(bytes(map(merge, *frame.events_by_seat))))

    def _add_frame(
        self, hole: Hole, move: int | None, mover: int, code: bytes, logged: slice
    ) -> None:
        if not self._holes or hole.number in self._holes:
            events_by_seat = tuple(bytes(log[logged]) for log in self._match.logs)
            self.frames.append(Frame(hole.copy(), move, mover, code, events_by_seat))


def known_cards(hole: Hole, viewer: int | Literal["public"]) -> bytes:
    """The codes of all the grids, with 0 for each card that the viewer does not know."""
    cards = hole.cards
    if viewer != "public":
        return bytes(cards.seen[viewer])
    known_by = zip(cards.grids, cards.known_by, strict=True)
    return bytes(card if seats == cards.everyone else 0 for card, seats in known_by)


def _start_of_next_hole(log: bytearray, at: int) -> int:
    while log[at] != events.HOLE_STARTED:
        at += 2 + log[at + 1]
    return at
