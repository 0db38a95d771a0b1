"""Ending a command that plays: promptly, and with the way to carry on."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

from ninehole_server.cli.common import INTERRUPTED, command_line
from ninehole_server.scheduler.session import Host, Stopped
from ninehole_server.util.errors import InputError, RunError, UserError, describe
from ninehole_server.util.text import count, escape_controls

_WIND_DOWN_TIME = 1.2  # Seconds.
_SHOW_CURSOR = "\x1b[?25h"


@contextlib.contextmanager
def stoppable(host: Host, db: Path, so_far: Callable[[], str] | None = None) -> Iterator[None]:
    """A signal asks the host to stop. If it is stuck, as on a full pipe, the process just ends.

    That is safe: the store is written in transactions, and the warden clears the bots away.
    """
    leaving = threading.Lock()

    def leave(stuck: bool) -> NoReturn:
        leaving.acquire()
        mend = _SHOW_CURSOR if stuck and os.isatty(2) else ""
        summary = so_far() if so_far and host.saved else _way_on(host, db)
        _say_and_exit(f"{mend}Stopped. {escape_controls(summary)}")

    def on_signal(*_: object) -> None:
        if not host.stopping:
            host.stop()
            timer = threading.Timer(_WIND_DOWN_TIME, leave, [True])
            timer.daemon = True
            timer.start()

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
            signal.signal(number, on_signal)
    try:
        yield
    except (Stopped, UserError, OSError) as error:
        if host.stopping:  # Ctrl-C ends the rest of a pipeline too, which breaks the pipe.
            leave(stuck=False)
        if host.tournament is None or host.finished or isinstance(error, InputError):
            raise
        if isinstance(error, OSError):
            _drop_unwritten_output()
        raise RunError(f"{_cause(error)}\n{_way_on(host, db)}") from None


def _way_on(host: Host, db: Path) -> str:
    tournament = host.tournament
    if tournament is None:
        return "Play had not begun."
    if tournament.practice:
        return f"{count(host.saved, 'match')} of practice saved."
    where = ["--cluster", host.staffing.cluster] * bool(host.staffing.cluster)
    resume = command_line("resume", "--tournament", tournament.id, *where, db=db)
    saved = f"{host.saved:,} of {count(tournament.scheduled, 'match')} saved"
    return f"{saved}. Carry on with: {resume}"


def _cause(error: Exception) -> str:
    if isinstance(error, BrokenPipeError):
        return "whatever was reading the output has gone"
    return describe(error)


def _drop_unwritten_output() -> None:
    """Or Python would try again as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _say_and_exit(message: str) -> NoReturn:
    def say() -> None:
        with contextlib.suppress(OSError):
            os.write(2, f"{message}\n".encode(errors="backslashreplace"))

    speaker = threading.Thread(target=say, daemon=True)  # This stream may be stuck as well.
    speaker.start()
    speaker.join(0.2)
    os._exit(INTERRUPTED)
