"""Leaving nothing half-written on a user's disk."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NoReturn


@contextmanager
def clean_up_unless_finished(clean_up: Callable[[], object]) -> Iterator[None]:
    """Call `clean_up` if the block fails or is stopped. It may be called more than once.

    In the main thread, SIGTERM and a hang-up stop the block as Ctrl-C does.
    """

    def try_to_clean_up() -> None:
        with suppress(OSError):
            clean_up()

    def stop(*_: object) -> NoReturn:
        try_to_clean_up()  # Here too, as a second signal can interrupt the `except` below.
        raise KeyboardInterrupt

    gets_signals = threading.current_thread() is threading.main_thread()
    with ExitStack() as handlers:
        for name in ("SIGINT", "SIGTERM", "SIGHUP") if gets_signals else ():
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                handlers.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        except BaseException:
            try_to_clean_up()
            raise
