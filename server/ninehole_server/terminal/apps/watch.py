"""Following a running tournament."""

import threading
from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.terminal.apps.base import ScreenApp
from ninehole_server.terminal.board.renderer import BoardRenderer
from ninehole_server.terminal.console import keys_lines
from ninehole_server.terminal.live.spectator_view import spectator_lines
from ninehole_server.util.errors import UserError

_KEYS = {
    "space": "pause",
    "left/right": "step",
    "+/-": "speed",
    "f": "follow",
    "n": "next match",
    "q": "quit",
}


class WatchScreen(ScreenApp):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f", "follow"), Binding("n", "next_match")]

    def __init__(self, client: SpectatorClient, responses: Iterator[pb.WatchResponse]) -> None:
        super().__init__(paused=False)
        self.client, self._responses = client, responses

    def on_mount(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()

    def delay(self) -> float:
        """Keep up with a paced match, unless the viewer has chosen a speed."""
        pace = self.client.about.pace
        return pace / 2 if pace and not self.speed_chosen else super().delay()

    @property
    def status(self) -> str:
        return "" if self.client.about.pace and not self.paused else super().status

    def step(self, frames: int) -> None:
        if frames > 0:
            self.client.advance()
        else:
            self.client.at = max(0, self.client.at - 1)

    def ends_a_hole(self) -> bool:
        return self.client.at_the_end_of_a_hole

    def action_follow(self) -> None:
        self.client.cycle_follow()
        self.redraw()

    def action_next_match(self) -> None:
        self.client.wants_next = not self.client.about.pace

    def body(self, renderer: BoardRenderer, height: int) -> list[Text]:
        return spectator_lines(self.client, renderer, height, self.status)

    def footer(self, width: int) -> list[Text]:
        return keys_lines(_KEYS, width)

    def _listen(self) -> None:
        try:
            for response in self._responses:
                self.call_from_thread(self._receive, response)
        except UserError:
            self.client.ending = "the host has gone"
            self.call_later(self.redraw)
        except RuntimeError:  # The screen has been closed.
            pass

    def _receive(self, response: pb.WatchResponse) -> None:
        self.client.receive(response)
        self.redraw()
