"""Stepping through a stored match."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from ninehole_server.judge.wording import opinion_note
from ninehole_server.replay.narration import ending_sentences
from ninehole_server.replay.replay import Replay, Viewer
from ninehole_server.terminal.apps.base import ScreenApp
from ninehole_server.terminal.board.renderer import BoardRenderer, fitted, shortened
from ninehole_server.terminal.console import keys_lines, plain
from ninehole_server.terminal.remarks import Remarks

_LINES_A_REMARK = 2
_BESIDE_THE_TABLE = 15  # Lines that larger cards must leave.
_KEYS = {
    "left/right": "move",
    "p/n": "hole",
    "m/M": "mistake",
    "c": "costs",
    "v": "view",
    "space": "play",
    "+/-": "speed",
    "q": "quit",
}


class ReplayScreen(ScreenApp):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n,right_square_bracket", "hole(1)"),
        Binding("p,left_square_bracket", "hole(-1)"),
        Binding("home", "step(-1000000000)", priority=True),
        Binding("end", "step(1000000000)", priority=True),
        Binding("v", "view"),
        Binding("m", "mistake(1)"),
        Binding("M", "mistake(-1)"),
        Binding("c", "costs"),
    ]

    def __init__(
        self, heading: str, replay: Replay, at: int, viewer: Viewer, remarks: Remarks
    ) -> None:
        super().__init__(paused=True)
        self.replay, self.at, self.viewer = replay, at, viewer
        self._heading, self._remarks = heading, remarks

    def step(self, frames: int) -> None:
        self.at = max(0, min(len(self.replay.frames) - 1, self.at + frames))
        self.paused |= self.at == len(self.replay.frames) - 1

    def ends_a_hole(self) -> bool:
        return bool(self.replay.frames[self.at].hole.scores)

    def action_hole(self, change: int) -> None:
        frame = self.replay.frames[self.at]
        back_to_its_start = change < 0 and frame.move is not None
        hole = frame.hole.number + change + back_to_its_start
        self.action_step(self.replay.start_of(hole) - self.at)

    def action_mistake(self, direction: int) -> None:
        frames, self._remarks.show_costs = self.replay.frames, True
        beyond = range(self.at + direction, len(frames) if direction > 0 else -1, direction)
        mistakes = (at for at in beyond if self._remarks.is_mistake(frames[at], self.viewer))
        self.action_step(next(mistakes, self.at) - self.at)

    def action_costs(self) -> None:
        self._remarks.show_costs = not self._remarks.show_costs
        self.redraw()

    def action_view(self) -> None:
        viewers: list[Viewer] = ["all", *range(len(self.replay.names))]
        self.viewer = viewers[(viewers.index(self.viewer) + 1) % len(viewers)]
        self.redraw()

    def body(self, renderer: BoardRenderer, height: int) -> list[Text]:
        replay, frame, width = self.replay, self.replay.frames[self.at], renderer.width
        board = replay.board(self.at, self.viewer)
        move = "" if frame.move is None else f", move {frame.move}"
        shown = "All cards"
        if isinstance(self.viewer, int):
            shown = f"As {replay.names[self.viewer]} saw it"
        where = f"Hole {board.hole + 1}{move}. {self.status} {shown}; (brackets) lie face down."
        lines = [fitted(self._heading, width, "bold"), fitted(where, width, "dim"), Text()]
        table = renderer.table(board, height - _BESIDE_THE_TABLE - len(board.names))
        lines += [*table, Text(), *renderer.scorecard(board, width), Text()]
        room, log_lines = max(2, height - len(lines)), []
        for at in range(max(replay.start_of(board.hole), self.at - room), self.at + 1):
            style = "bold" if at == self.at else "dim"
            caption, hole = replay.caption(at, self.viewer), replay.frames[at].hole
            if hole.scores:
                caption += ending_sentences(hole, replay.names)
            said = (renderer.words(line, replay.names) for line in caption)
            log_lines += [shortened(line, width, style) for line in said]
            for remark in self._remarks.on_frame(replay.frames[at], self.viewer):
                text = plain(f"  {remark}", "yellow" if at == self.at else "dim")
                log_lines += text.wrap(self.console, width)[:_LINES_A_REMARK]
        return lines + log_lines[-room:]

    def footer(self, width: int) -> list[Text]:
        if judge := self._remarks.judge:
            note = shortened(opinion_note(judge), width, "dim")
            return [note] * self._remarks.show_costs + keys_lines(_KEYS, width)
        keys = {key: job for key, job in _KEYS.items() if key not in ("m/M", "c")}
        return keys_lines(keys, width)
