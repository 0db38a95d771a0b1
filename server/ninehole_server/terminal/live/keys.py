"""Reads keys as they are pressed, while the terminal goes on scrolling as usual."""

import contextlib
import os
import select
import sys
from collections.abc import Callable, Iterator

if sys.platform == "win32":
    import msvcrt

    @contextlib.contextmanager
    def keyboard() -> Iterator[Callable[[], str]]:
        yield lambda: msvcrt.getwch() if msvcrt.kbhit() else ""

else:
    import termios
    import tty

    @contextlib.contextmanager
    def keyboard() -> Iterator[Callable[[], str]]:
        """Gives a function that returns the keys pressed since its last call, and never waits."""
        if not _in_foreground():
            yield lambda: ""
            return
        before = termios.tcgetattr(0)
        tty.setcbreak(0)
        try:
            yield _pressed
        finally:
            if _in_foreground():
                termios.tcsetattr(0, termios.TCSAFLUSH, before)

    def _pressed() -> str:
        ready = _in_foreground() and select.select([0], [], [], 0)[0]
        return os.read(0, 64).decode(errors="ignore") if ready else ""

    def _in_foreground() -> bool:
        """A background job that touched the terminal would be suspended."""
        with contextlib.suppress(OSError):
            return os.tcgetpgrp(0) == os.getpgrp()
        return os.isatty(0)  # It is not the controlling terminal, so there are no jobs.
