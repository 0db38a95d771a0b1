"""Files beside the database that tell `ninehole watch` where each running host listens."""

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
