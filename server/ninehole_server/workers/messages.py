"""What passes over the pipe between a host and a worker.

It is pickled, so both ends must run the same code. It passes only over a private pipe or through
Dask, which pickles anyway, and never to or from a bot.
"""

import hashlib
import pickle
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from anyio.streams.buffered import BufferedByteReceiveStream

import ninehole
from ninehole_server.runner.interface import Event, Order, Setup

_LENGTH_SIZE = 8


class Start(NamedTuple):
    """The first message to a worker. Orders follow, and it answers with lists of events."""

    setup: Setup
    name: str
    cores: int


class Stop(NamedTuple):
    """The last message. The worker stops its bots, sends their last output, and exits."""


def pack(message: Start | Order | Stop | list[Event]) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(_LENGTH_SIZE) + data


async def receive(stream: BufferedByteReceiveStream) -> Any:
    length = int.from_bytes(await stream.receive_exactly(_LENGTH_SIZE))
    return pickle.loads(await stream.receive_exactly(length))


@cache
def code_digest() -> str:
    """Two installs may share a version number and still differ."""
    digest = hashlib.sha256()
    for package in (Path(ninehole.__file__).parent, Path(__file__).parent.parent):
        for file in sorted(package.rglob("*.py"), key=Path.as_posix):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
