"""Files beside the database that tell `ninehole watch` of hosts that are running or starting."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ninehole_server.store.locks import is_held, side_file, side_files


class Address(NamedTuple):
    """Where the host's own user can watch."""

    target: str
    token: str


@contextmanager
def advertise(database: Path, tournament: int, address: Address) -> Iterator[None]:
    file = side_file(database, tournament, "host")
    file.unlink(missing_ok=True)
    try:
        with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as out:
            json.dump(address, out)
        yield
    finally:
        file.unlink(missing_ok=True)


def running_hosts(database: Path) -> dict[int, Address]:
    found = {}
    for file in side_files(database):
        tournament = int(file.stem.rpartition("-")[2])
        if file.suffix == ".host" and is_held(database, tournament):
            with suppress(FileNotFoundError, ValueError):  # The host is just starting or ending.
                found[tournament] = Address(*json.loads(file.read_text()))
    return found


class StartSignal:
    """A file that a host keeps touching while it starts, so a killed host's file means nothing.

    It is hidden, so that it is never copied as part of a bot. If it cannot be written, then neither
    can the database, which gives the better error.
    """

    def __init__(self, database: Path) -> None:
        real = Path(os.path.realpath(database))
        self._file = real.parent / f".{real.name}.starting"
        self._touched = self._last_touched()

    def send(self) -> None:
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.touch()

    def clear(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    def received(self) -> bool:
        """Whether a host has sent it since the last call."""
        before, self._touched = self._touched, self._last_touched()
        return self._touched not in (before, None)

    def _last_touched(self) -> int | None:
        try:
            return self._file.stat().st_mtime_ns
        except OSError:
            return None
