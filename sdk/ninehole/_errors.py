"""A bot's exceptions, as text for its author."""

import traceback
from pathlib import Path

_SDK = str(Path(__file__).parent / "_")
_NOT_THE_BOTS = _SDK, "ninehole/_", "<frozen "  # A compiled module has the second kind of name.


def summarise(error: BaseException) -> str:
    """The type and the first line of the message."""
    try:
        message = str(error).strip().partition("\n")[0]
    except Exception:
        message = "(its message could not be read)"
    return encodable(f"{type(error).__name__}: {message}" if message else type(error).__name__)


def trace_of(error: BaseException) -> str:
    """The traceback, from the first frame of the bot's own code."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_NOT_THE_BOTS):
        frames = frames.tb_next
    return encodable("".join(traceback.format_exception(type(error), error, frames)).rstrip())


def encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
