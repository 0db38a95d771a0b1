"""Following a running tournament."""

import threading
from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.errors import UserError
from ninehole_server.terminal.broadcast import Broadcast
from ninehole_server.terminal.scenes import Painter
from ninehole_server.terminal.screens.base import Projector, keys_lines

_KEYS = {
    "space": "pause",
    "left/right": "step",
    "+/-": "speed",
    "f": "follow",
    "n": "next match",
    "q": "quit",
}


class WatchScreen(Projector):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f", "follow"), Binding("n", "next_match")]

    def __init__(self, broadcast: Broadcast, responses: Iterator[pb.WatchResponse]) -> None:
        super().__init__(paused=False)
        self.broadcast, self._responses = broadcast, responses

    def on_mount(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()

    def delay(self) -> float:
        """A paced match is followed closely, unless the viewer has chosen a speed."""
        pace = self.broadcast.billing.pace
        return pace / 2 if pace and not self.speed_chosen else super().delay()

    @property
    def status(self) -> str:
        return "" if self.broadcast.billing.pace and not self.paused else super().status

    def step(self, frames: int) -> None:
        if frames > 0:
            self.broadcast.advance()
        else:
            self.broadcast.at = max(0, self.broadcast.at - 1)

    def ends_a_hole(self) -> bool:
        return self.broadcast.at_the_end_of_a_hole

    def action_follow(self) -> None:
        self.broadcast.cycle_follow()
        self.redraw()

    def action_next_match(self) -> None:
        self.broadcast.wants_next = not self.broadcast.billing.pace

    def body(self, painter: Painter, height: int) -> list[Text]:
        return self.broadcast.draw(painter, height, self.status)

    def foot(self, width: int) -> list[Text]:
        return keys_lines(_KEYS, width)

    def _listen(self) -> None:
        try:
            for response in self._responses:
                self.call_from_thread(self._hear, response)
        except UserError:
            self.broadcast.ending = "the host has gone"
            self.call_later(self.redraw)
        except RuntimeError:  # The screen has been closed.
            pass

    def _hear(self, response: pb.WatchResponse) -> None:
        self.broadcast.hear(response)
        self.redraw()
