"""What passes over the pipe between a host and a worker.

It is pickled, so both ends must run the same code, though on any version of Python. It passes only
over a private pipe or through Dask, which pickles anyway, and never to or from a bot.
"""

import copyreg
import hashlib
import io
import pickle
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from anyio.streams.buffered import BufferedByteReceiveStream

import ninehole
from ninehole_server.runner.interface import Event, Order, Setup

_LENGTH_SIZE = 8
_PICKLE_PROTOCOL = 5  # Every supported Python reads it.


class Start(NamedTuple):
    """The first message to a worker. Orders follow, and it answers with lists of events."""

    setup: Setup
    name: str
    cores: int


class Stop(NamedTuple):
    """The last message. The worker stops its bots, sends their last output, and exits."""


class _Pickler(pickle.Pickler):
    """A path's own pickle names a class that differs between systems and versions of Python."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, _PICKLE_PROTOCOL)
        paths = {type(Path()): lambda path: (_path, (str(path),))}
        self.dispatch_table = copyreg.dispatch_table | paths


def _path(text: str) -> Path:
    return Path(text)


def pack(message: Start | Order | Stop | list[Event]) -> bytes:
    _Pickler(data := io.BytesIO()).dump(message)
    return data.tell().to_bytes(_LENGTH_SIZE) + data.getvalue()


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
