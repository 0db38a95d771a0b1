"""Knows a Ninehole database under any name, so that it is never copied or uploaded with a bot.

A database holds the secrets of the deals, people's names and their code. So does a backup.
"""

import re
from collections.abc import Callable
from pathlib import Path

APPLICATION_ID = b"9hol"
HEADER_SIZE = 72  # SQLite's header, as far as the end of the application id.
_SIDE_FILE = re.compile(r"(.+)-(wal|shm|journal|\d+\.lock|\d+\.host)")


def _header_on_disk(name: str) -> bytes:
    try:
        if Path(name).is_file():  # Reading a pipe could wait for ever.
            with open(name, "rb") as file:
                return file.read(HEADER_SIZE)
    except OSError:
        pass  # What cannot be read cannot be copied either.
    return b""


def is_database_file(name: str, header_of: Callable[[str], bytes] = _header_on_disk) -> bool:
    """Whether it is a database, or one of the files that SQLite or a host keeps beside one.

    `header_of` gives the first bytes of the file with a name, or none if there is no such file.
    """
    if side_file := _SIDE_FILE.fullmatch(name):
        header = header_of(side_file[1])
        is_left_behind = not header and side_file[1].endswith(".db")
        if _is_ours(header) or is_left_behind:
            return True
    return _is_ours(header_of(name))


def _is_ours(header: bytes) -> bool:
    return header.startswith(b"SQLite format 3\0") and header.endswith(APPLICATION_ID)
