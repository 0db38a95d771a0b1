"""Ending a command that plays: promptly, and with the way to carry on."""

import contextlib
import json
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from ninehole_server.cli.common import INTERRUPTED, resume_command
from ninehole_server.scheduler.listener import Listener
from ninehole_server.terminal.reports.duels import caveats, margin_line
from ninehole_server.util.errors import InputError, RunError, UserError, describe
from ninehole_server.util.signals import on_stop_signals
from ninehole_server.util.text import count, escape_controls

_STOP_TIME = 1.2  # Seconds.
_WRITE_TIME = 0.2
_SHOW_CURSOR = "\x1b[?25h"
_STDOUT, _STDERR = 1, 2


@contextlib.contextmanager
def stoppable(
    display: Listener, db: Path, cluster: str | None = None, as_json: bool = False
) -> Iterator[None]:
    """A signal asks the host to stop. If it is stuck, as on a full pipe, the process just ends.

    That is safe: the store is written in transactions, and the watchdog kills the bots.
    """
    exiting = threading.Lock()

    def exit_now(stuck: bool) -> NoReturn:
        exiting.acquire()
        if stuck and os.isatty(_STDERR):
            _write(_STDERR, _SHOW_CURSOR)
        for stream, line in _last_lines(display, db, cluster, as_json):
            _write(stream, f"{escape_controls(line)}\n")
        os._exit(INTERRUPTED)

    def on_signal(*_: object) -> None:
        if not display.wants_stop:
            display.wants_stop = True
            timer = threading.Timer(_STOP_TIME, exit_now, [True])
            timer.daemon = True
            timer.start()
            if display.live is None:  # There may be no session yet to notice the request.
                raise KeyboardInterrupt

    on_stop_signals(on_signal)
    try:
        yield
    except (KeyboardInterrupt, Exception) as error:
        # Ctrl-C ends the rest of a pipeline too, which breaks the pipe.
        if display.wants_stop and not display.rescued_to:
            exit_now(stuck=False)
        if display.tournament is None or display.finished or isinstance(error, InputError):
            raise
        raise RunError(f"{_explain(error)}\n{_how_to_go_on(display, db, cluster)}") from None


def _last_lines(
    display: Listener, db: Path, cluster: str | None, as_json: bool
) -> Iterator[tuple[int, str]]:
    """What to print after a stop, and on which stream."""
    state = display.live or display.tournament
    is_duel = display.tournament and display.tournament.format == "duel" and not display.confirming
    if display.finished or not (is_duel and state and (duel := state.outcome)):
        yield _STDERR, f"Stopped. {_how_to_go_on(display, db, cluster)}"
        return
    yield _STDERR, f"Stopped. Undecided, after {margin_line(duel)}."
    for line in (*caveats(duel), _how_to_go_on(display, db, cluster)):
        yield _STDERR if as_json else _STDOUT, line
    if as_json:
        yield _STDOUT, json.dumps(duel, indent=2)


def _how_to_go_on(display: Listener, db: Path, cluster: str | None) -> str:
    tournament = display.live.tournament if display.live else display.tournament
    saved = count(display.matches_saved, "match")
    db = display.rescued_to or db
    if display.confirming:
        return f"Carry on with: {resume_command(display.confirming.id, db, cluster)}"
    if tournament is None:
        return "Play had not begun."
    if display.finished or not tournament.resumable:
        return f"{saved}{' of practice' * tournament.practice} saved."
    carry_on = f"Carry on with: {resume_command(tournament.id, db, cluster)}"
    if tournament.format == "duel":  # Its margin already says how many matches count.
        return carry_on
    return f"{display.matches_saved:,} of {count(tournament.scheduled, 'match')} saved. {carry_on}"


def _explain(error: BaseException) -> str:
    if not isinstance(error, UserError | OSError):
        traceback.print_exception(error)
        return "Ninehole itself failed, as shown above. No bot is charged for that"
    if isinstance(error, OSError):  # Drop unwritten output, or Python would try again at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return "whatever was reading the output has gone"
    return describe(error)


def _write(stream: int, text: str) -> None:
    """The stream may be stuck, so this waits only a moment for it."""

    def write() -> None:
        with contextlib.suppress(OSError):
            os.write(stream, text.encode(errors="backslashreplace"))

    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    writer.join(_WRITE_TIME)
