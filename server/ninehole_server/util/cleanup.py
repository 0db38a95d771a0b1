"""Leaving nothing half-written on a user's disk."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NoReturn


@contextmanager
def clean_up_unless_finished(clean_up: Callable[[], object]) -> Iterator[None]:
    """Call `clean_up` if the block fails or is stopped. It may be called more than once.

    SIGTERM and a hang-up stop the block as Ctrl-C does. Use it only in the main thread.
    """

    def try_to_clean_up() -> None:
        with suppress(OSError):
            clean_up()

    def stop(*_: object) -> NoReturn:
        try_to_clean_up()  # Here too, as a second signal can interrupt the `except` below.
        raise KeyboardInterrupt

    with ExitStack() as handlers:
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                handlers.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        except BaseException:
            try_to_clean_up()
            raise
