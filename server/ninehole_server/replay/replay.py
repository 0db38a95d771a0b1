"""A match as frames, one for each move and for the start of each hole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ninehole.rules import actions, events
from ninehole.rules.cards import CARD_OR_NONE
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.hole import Hole
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.replay.narration import places_touched, sentence
from ninehole_server.terminal.board.renderer import Board

Viewer = int | Literal["all", "public"]


@dataclass(frozen=True)
class Frame:
    hole: Hole
    move: int | None
    mover: int
    told: tuple[bytes, ...]
    """By seat."""


class Film:
    def __init__(self, rules: Rules, names: Sequence[str], key: bytes) -> None:
        self.names = tuple(names)
        self.frames: list[Frame] = []
        self.faults: dict[tuple[int, int], str] = {}
        self._match = Match(rules, len(names), shuffle_by(key))
        self._shoot(self._match.hole, None, 0, self._take_logs())

    def extend(self, moves: bytes, faults: Iterable[tuple[int, int, str, str]]) -> None:
        """A fault is its hole, move, kind and detail."""
        self.faults = {
            (hole, move): f"{kind}: {why}" if why else kind for hole, move, kind, why in faults
        }
        match = self._match
        for code in actions.split(moves):
            hole, move, mover = match.hole, match.moves_in_hole, match.hole.seat
            match.play(code)
            logs = self._take_logs()
            if match.hole is hole:
                self._shoot(hole, move, mover, logs)
                continue
            cut = _start_of_next_hole(logs[0])
            self._shoot(hole, move, mover, [log[:cut] for log in logs])
            self._shoot(match.hole, None, 0, [log[cut:] for log in logs])

    def start_of(self, hole: int) -> int:
        """The first frame of a hole, or the last of the film if that comes sooner."""
        starts = (at for at, frame in enumerate(self.frames) if frame.hole.number >= hole)
        return next(starts, len(self.frames) - 1)

    def board(self, at: int, viewer: Viewer) -> Board:
        frame = self.frames[at]
        hole, cards = frame.hole, frame.hole.cards
        if viewer == "all" or hole.scores:
            known = bytes(cards.grids)
        elif viewer == "public":
            known = bytes(
                card * (seats == cards.everyone)
                for card, seats in zip(cards.grids, cards.known_by, strict=True)
            )
        else:
            known = bytes(cards.seen[viewer])
        starts, seen = range(0, len(known), cards.size), self._events(frame, viewer)
        return Board(
            rules=hole.rules,
            names=self.names,
            hole=hole.number,
            grids=[[CARD_OR_NONE[card] for card in known[at : at + cards.size]] for at in starts],
            face_up=[
                [bool(up or hole.scores) for up in cards.face_up[at : at + cards.size]]
                for at in starts
            ],
            scores=self._match.scores[: hole.number + bool(hole.scores)],
            top_discard=CARD_OR_NONE[cards.pile[-1]] if cards.pile else None,
            stock_size=cards.stock_size,
            holding=bool(hole.hand),
            hand=getattr(seen[0], "card", None),
            mover=None if frame.move is None else frame.mover,
            finisher=None if hole.finisher == NOBODY else hole.finisher,
            marked=places_touched(seen[0]),
        )

    def lines(self, at: int, viewer: Viewer) -> list[str]:
        """What happened in a frame, an event a line."""
        frame = self.frames[at]
        lines = [sentence(event, self.names) for event in self._events(frame, viewer)]
        if frame.move is not None and (fault := self.faults.get((frame.hole.number, frame.move))):
            lines.insert(0, f"Fault by {self.names[frame.mover]}, {fault}")
        return lines

    def caption(self, at: int, viewer: Viewer) -> list[str]:
        """As `lines`, less what the table itself shows."""
        frame, lines = self.frames[at], self.lines(at, viewer)
        if frame.hole.scores:
            return [*lines[: -len(self.names)], f"Hole {frame.hole.number + 1} is over."]
        return lines[:1] if frame.move is None else lines

    def _events(self, frame: Frame, viewer: Viewer) -> list[events.Event]:
        if isinstance(viewer, int):
            return list(events.decode(frame.told[viewer]))
        # Seats are told the same, but for the cards that are left blank.
        merge = max if viewer == "all" else min
        return list(events.decode(bytes(map(merge, *frame.told))))

    def _take_logs(self) -> list[bytes]:
        logs = [bytes(log) for log in self._match.logs]
        for log in self._match.logs:
            log.clear()
        return logs

    def _shoot(self, hole: Hole, move: int | None, mover: int, told: Sequence[bytes]) -> None:
        self.frames.append(Frame(hole.copy(), move, mover, tuple(told)))


def _start_of_next_hole(log: bytes) -> int:
    at = 0
    while log[at] != events.HOLE_STARTED:
        at += 2 + log[at + 1]
    return at
