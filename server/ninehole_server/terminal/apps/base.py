"""What the screens share: a page that scrolls, and a line of keys below it."""

import io
import sys
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.timer import Timer
from textual.widgets import Static

from ninehole_server.terminal.board.renderer import BoardRenderer
from ninehole_server.terminal.console import ascii_only

_DELAYS = (4.0, 2.0, 1.2, 0.7, 0.4, 0.2, 0.1, 0.03)  # Seconds a move.
_AT_THE_END_OF_A_HOLE = 4  # The pause to look at the scores lasts as long as this many moves.


class Page(App[None]):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]
    CSS = """
    VerticalScroll { scrollbar-size-vertical: 0; }
    Static { text-wrap: nowrap; text-overflow: clip; }
    #footer { dock: bottom; height: auto; }
    """

    def __init__(self) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"  # The terminal's own colours.
        self.plain = ascii_only()
        self._page, self._footer = Static(), Static(id="footer")

    def show(self) -> None:
        """Run it on standard output. Textual draws on `sys.__stderr__`, which may be a file."""
        if self.plain and isinstance(sys.__stdout__, io.TextIOWrapper):
            sys.__stdout__.reconfigure(encoding="ascii", errors="replace")
        stderr = sys.__stderr__
        sys.__stderr__ = sys.__stdout__  # type: ignore[misc]
        try:
            self.run()
        finally:
            sys.__stderr__ = stderr  # type: ignore[misc]

    def body(self, renderer: BoardRenderer, height: int) -> list[Text]:
        raise NotImplementedError

    def footer(self, width: int) -> list[Text]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield VerticalScroll(self._page)
        yield self._footer

    def on_resize(self) -> None:
        self.call_later(self.redraw)

    def redraw(self) -> None:
        width, height = self.size
        footer = self.footer(width)
        body = self.body(BoardRenderer(width, self.plain), height - len(footer))
        if len(body) > height - len(footer):
            footer.insert(0, Text("There is more: PgDn and PgUp scroll.", "yellow"))
        self._page.update(Text("\n").join(body))
        self._footer.update(Text("\n").join(footer))


class ScreenApp(Page):
    """A page that plays a match at a pace that keys can change."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,escape", "quit"),
        Binding("space", "pause"),
        Binding("right,full_stop", "step(1)", priority=True),
        Binding("left,comma", "step(-1)", priority=True),
        Binding("plus,equals_sign", "speed(1)"),
        Binding("minus", "speed(-1)"),
    ]

    def __init__(self, paused: bool) -> None:
        super().__init__()
        self.paused, self.speed, self.speed_chosen = paused, 3, False
        self._timer: Timer | None = None

    def step(self, frames: int) -> None:
        raise NotImplementedError

    def ends_a_hole(self) -> bool:
        raise NotImplementedError

    @property
    def status(self) -> str:
        return "Paused." if self.paused else f"{self.delay():g} s a move."

    def delay(self) -> float:
        return _DELAYS[self.speed]

    def on_mount(self) -> None:
        self._wait()

    def action_pause(self) -> None:
        self.paused = not self.paused
        self._wait()

    def action_step(self, frames: int) -> None:
        self.paused = True
        self.step(frames)
        self._wait()

    def action_speed(self, change: int) -> None:
        self.speed = max(0, min(len(_DELAYS) - 1, self.speed + change))
        self.speed_chosen = True
        self._wait()

    def _tick(self) -> None:
        self.step(1)
        self._wait()

    def _wait(self) -> None:
        if self._timer:
            self._timer.stop()
        delay = self.delay() * (_AT_THE_END_OF_A_HOLE if self.ends_a_hole() else 1)
        self._timer = None if self.paused else self.set_timer(delay, self._tick)
        self.redraw()
