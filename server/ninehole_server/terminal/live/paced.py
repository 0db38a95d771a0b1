"""A tournament that is played slowly for an audience, and the keys that control it."""

import time
from contextlib import ExitStack

from rich.console import Console

from ninehole_server.referee.pace import Pacer
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.spectate.live_log import LiveLog
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.spectate.news import News
from ninehole_server.spectate.spectator import Spectator
from ninehole_server.terminal.board.renderer import BoardRenderer
from ninehole_server.terminal.console import keys_lines
from ninehole_server.terminal.live.keys import keyboard
from ninehole_server.terminal.live.progress import Quiet
from ninehole_server.terminal.live.spectator_view import spectator_lines
from ninehole_server.terminal.log import LogPrinter

_KEYS = {"space": "pause", "+/-": "speed", "n": "skip to the result"}


class PacedDisplay(Quiet):
    """Shows paced play move by move, in the same way as `watch` on a terminal or on a pipe.

    The table is drawn below what has been printed, so that the invitations can still be copied.
    """

    shows_loading = True

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._client = SpectatorClient()
        self._log, self._printer = LiveLog(self._client), LogPrinter(console)
        self._on_close = ExitStack()
        self._hold_until, self._catching_up = 0.0, False

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        super().started(live, endpoints)
        self._spectator = Spectator(live, private=True)
        self._hint = "Scroll up for the invitations." if endpoints.lobby else ""
        skip = "skip the stage" if live.format.only_pairs else "skip to the end"
        self._keys = _KEYS | {"s": skip}
        if self.console.is_interactive:
            self._pressed = self._on_close.enter_context(keyboard())

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        response = self._spectator.catch_up(self._client.request())
        response.ClearField("notices")  # `Quiet` announces the same things.
        if self.console.is_interactive:
            self._client.receive(response)
            super().saved(live, batch)
            for key in self._pressed():
                self._obey(key, live.pace)
            self._advance(live.pace)
            self._draw(live.pace)
        else:
            self._printer.show(self._log.entries(response))
            super().saved(live, batch)

    def announce(self, text: str, style: str) -> None:
        """What is printed above the table may be out of sight, so it goes below the table too."""
        if self.console.is_interactive:
            super().announce(text, style)
            self._client.feed.append(News("notice", text))
        else:
            self._printer.show(self._log.announce(text))

    def close(self) -> None:
        with self._on_close:
            super().close()
            self._printer.show(self._log.rest())

    def _obey(self, key: str, pace: Pacer) -> None:
        if key == " ":
            pace.paused = not pace.paused
        elif key in "+=-":
            pace.speed_up(0.5 if key == "-" else 2)
            self._hold_until = 0.0
        elif key in "ns" and pace.skipping != "step":
            pace.skipping = "match" if key == "n" else "step"
            pace.paused, self._catching_up = False, True

    def _advance(self, pace: Pacer) -> None:
        client = self._client
        if self._catching_up and client.replay:
            client.at, self._hold_until = len(client.replay.frames) - 1, 0.0
            if not pace.skipping:
                self._catching_up, self._hold_until = False, time.monotonic() + 3 * pace.seconds
        while not pace.paused and time.monotonic() >= self._hold_until and client.advance():
            if client.at_the_end_of_a_hole:
                self._hold_until = time.monotonic() + 3 * pace.seconds

    def _draw(self, pace: Pacer) -> None:
        client, console = self._client, self.console
        if client.replay is None:
            return
        renderer = BoardRenderer(console.width, console.options.ascii_only)
        keys = keys_lines(self._keys, console.width)
        # Closing adds a line, and what scrolls away cannot be wiped.
        height = console.height - 1 - len(keys)
        speed = "Skipping." if pace.skipping else f"{pace.seconds:.2g} s a move."
        status = f"{'Paused.' if pace.paused else speed} {self._hint}"
        lines = spectator_lines(client, renderer, height, status)
        self.draw(*lines[:height], *keys)
