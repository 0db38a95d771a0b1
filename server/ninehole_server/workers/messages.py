"""What a host and its workers tell each other.

It is pickled, so both ends must run the same code. It passes only over a private pipe or through
Dask, which pickles anyway, and never to or from a bot.
"""

import hashlib
import pickle
import struct
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import ninehole
import ninehole_server
from ninehole_server.model.matches import MatchRecord, MatchSpec
from ninehole_server.runner.runner import Setup

_LENGTH = struct.Struct("<Q")


class Start(NamedTuple):
    setup: Setup
    thinkers: int


class Play(NamedTuple):
    specs: list[MatchSpec]


class Withdraw(NamedTuple):
    name: str


class Leave(NamedTuple):
    """The worker lets its bots go, and sends a last bulletin."""


Order = Start | Play | Withdraw | Leave


@dataclass
class Bulletin:
    """What has happened at a worker since its last one."""

    records: list[MatchRecord] = field(default_factory=list)
    cannot_start: dict[str, str] = field(default_factory=dict)
    output: dict[str, str] = field(default_factory=dict)


def pack(message: Order | Bulletin) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return _LENGTH.pack(len(data)) + data


class Unpacker:
    def __init__(self) -> None:
        self._data = bytearray()

    def feed(self, data: bytes) -> list[Any]:
        """The messages that these bytes complete."""
        self._data += data
        messages = []
        while len(self._data) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(self._data)[0]
            if len(self._data) < end:
                break
            messages.append(pickle.loads(self._data[_LENGTH.size : end]))
            del self._data[:end]
        return messages


@cache
def code_digest() -> str:
    """Two installs may share a version number and still differ."""
    digest = hashlib.sha256()
    for package in (ninehole, ninehole_server):
        for file in sorted(Path(package.__path__[0]).rglob("*.py"), key=Path.as_posix):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
