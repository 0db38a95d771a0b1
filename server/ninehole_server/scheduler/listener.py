"""How a display follows a session."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ninehole_server.model.people import LeftOut
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.spectate.live_state import LiveState

if TYPE_CHECKING:
    from ninehole_server.store.stored import StoredTournament

MANY_BOTS = 9  # From so many on, loading them takes long enough to be shown.


class Listener:
    """This one shows nothing. Its methods hold up the referee, so they must be quick."""

    tournament: StoredTournament | None = None
    """Set as soon as the session has found or stored it."""
    live: LiveState | None = None
    """Set just before `started`."""
    wants_stop = False
    """Set this, from any thread, to end the session early."""
    rescued_to: Path | None = None
    """The file that holds the matches, if the database was lost during play."""
    confirming: StoredTournament | None = None
    """A tuning whose search is over. The session is then the duel that confirms it."""

    def go_on_to_confirm(self, tuning: StoredTournament) -> None:
        self.confirming, self.tournament, self.live = tuning, None, None

    @property
    def matches_saved(self) -> int:
        return self.live.saved if self.live else self.tournament.matches if self.tournament else 0

    @property
    def finished(self) -> bool:
        if self.live:
            return self.live.ending == "finished"
        return self.tournament is not None and self.tournament.finished

    def loading(self, tried: int, bots: int) -> None:
        """Each bot is started once before play. So many of them have been tried."""

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        """Play is about to begin."""

    def nothing_to_play(self, left_out: Sequence[LeftOut]) -> None:
        """The tournament was already over. An update has added nothing, or only broken entries."""

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        """Called a few times a second, even if the batch is empty."""

    def worked(self, bot: str, seconds: float) -> str | None:
        """In an arena, a bot has used more time. To withdraw it, return the reason."""

    def notice(self, text: str) -> None:
        """Something has happened to a worker, or to a remote bot's connection."""

    def warn(self, text: str) -> None:
        """The results may not be what the user thinks, so even a silent listener must say this."""
        self.notice(text)

    def close(self) -> None:
        """The session has ended, in whatever way."""
