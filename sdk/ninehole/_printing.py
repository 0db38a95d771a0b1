"""Notes what a bot prints, so that it can be sent with the move that it was printed for."""

import sys
from collections.abc import Callable

from ninehole import _wire

UNSENT: list[str] = []
"""What has been printed since the last answer, or the start of that."""


def note_all_printing() -> None:
    """The streams stay the same objects, and still write everything."""
    for stream in sys.stdout, sys.stderr:
        stream.write = _noting(stream.write)  # type: ignore[method-assign]


def _noting(write: Callable[[str], int]) -> Callable[[str], int]:
    def write_and_note(text: str) -> int:
        written = write(text)
        if text and len(UNSENT) < _wire.MAX_PRINTED:
            UNSENT.append(text[: _wire.MAX_PRINTED])
        return written

    return write_and_note
