"""Runs a session for the API: in a thread of its own, and so that Ctrl-C keeps what was played."""

import logging
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeVar

from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.listener import MANY_BOTS, Listener
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.scheduler.session import HostOptions, HostSession
from ninehole_server.spectate.addresses import StartSignal
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, one_line

_T = TypeVar("_T")
_WAKE_EVERY = 0.1  # Seconds. Python handles a signal only when its main thread is awake.
_FOR_RESULTS = "ninehole_server.api.queries", "ninehole_server.api.results"


class _OnlyWarnings(Listener):
    def warn(self, text: str) -> None:
        logging.getLogger("ninehole").warning(one_line(text))


class ProgressBar(Listener):
    """On standard error. Invitations are shown above it, since nobody could join without them."""

    _bar: Any = None

    def loading(self, tried: int, bots: int) -> None:
        if bots >= MANY_BOTS:
            if self._bar is None:
                self._bar = _tqdm(desc="Loading", total=bots, unit=" bots", leave=False)
            self._bar.update(tried - self._bar.n)

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        self.close()
        tournament = live.tournament
        for line in endpoints.invitations(tournament.withdrawn):
            print(one_line(line), file=sys.stderr)
        stops_itself = live.format.stops_early and not tournament.duel_terms.fixed_length
        total = None if stops_itself or tournament.terms.auto else tournament.scheduled
        title = one_line(tournament.name)
        # Saves come only a few times a second. One that tqdm skipped would be missing from
        # the bar for as long as the next match takes.
        every_save = {"mininterval": 0, "miniters": 1}
        self._bar = _tqdm(
            desc=title, total=total, initial=live.saved, unit=" matches", **every_save
        )

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        if live.ending == "finished":
            self._bar.total = live.saved
        elif live.format.has_tiebreaks:
            self._bar.total = live.tournament.scheduled
        if batch:
            self._bar.update(live.saved - self._bar.n)

    def notice(self, text: str) -> None:
        (print if self._bar is None else self._bar.write)(one_line(text), file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _tqdm(**options: Any) -> Any:
    from tqdm import tqdm

    return tqdm(**options)


def listener_for(progress: bool | Listener) -> Listener:
    """Commands pass their own display as `progress`."""
    if isinstance(progress, Listener):
        return progress
    return ProgressBar() if progress else _OnlyWarnings()


def host(
    play: Callable[[HostSession], int | None],
    db: Path,
    options: HostOptions,
    progress: bool | Listener,
) -> int:
    """Returns the id of the finished tournament."""
    listener = listener_for(progress)
    session = HostSession(db, options, listener, _FOR_RESULTS)
    try:
        tournament = _play_in_thread(lambda: play(session), listener, db)
        if tournament is None:
            raise KeyboardInterrupt
    except KeyboardInterrupt:
        raise KeyboardInterrupt(_what_was_saved(listener, db)) from None
    except Exception as error:
        if listener.tournament and not isinstance(error, InputError):
            error.add_note(_what_was_saved(listener, db))
        raise
    return tournament


def in_thread(work: Callable[[], _T]) -> _T:
    """For short work that needs an event loop of its own."""
    with ThreadPoolExecutor(1, "ninehole") as thread:
        return thread.submit(work).result()


def _play_in_thread(play: Callable[[], int | None], listener: Listener, db: Path) -> int | None:
    """The caller's thread may be running an event loop already, as a notebook's is."""
    starting = StartSignal(db)
    with ThreadPoolExecutor(1, "ninehole") as thread:
        try:
            playing = thread.submit(play)
            while not (playing.done() or listener.live):
                starting.send()
                wait([playing], _WAKE_EVERY)
            starting.clear()
            while not playing.done():
                wait([playing], _WAKE_EVERY)
        except BaseException:
            listener.wants_stop = True
            starting.clear()
            raise
    return playing.result()


def _what_was_saved(listener: Listener, db: Path) -> str:
    if tuning := listener.confirming:
        where = f"(db={str(listener.rescued_to or db)!r}, tournament={tuning.id})"
        return f"The search is over, but its result is not confirmed. resume{where} does that."
    if (tournament := listener.tournament) is None:
        return "Play had not begun."
    where = f"(db={str(listener.rescued_to or db)!r}, tournament={tournament.id})"
    saved = f"{count(listener.matches_saved, 'match')} saved"
    if listener.finished or not tournament.resumable:
        return f"{saved}, in tournament {tournament.id}."
    return f"{saved}. load{where} gives them, and resume{where} plays the rest."
