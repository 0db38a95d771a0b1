"""Runs a function in a process of its own, which ends when its parent does.

A message is a length and a pickle, on the child's standard input or output. So both ends must be
Ninehole's own code, and never a bot's. Import little here, as the watchdog must start quickly.
"""

import contextlib
import copyreg
import io
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import IO, Any

_TIME_TO_END = 3.0  # Seconds.
_LENGTH_SIZE = 8
_PICKLE_PROTOCOL = 5  # Every supported Python reads it.


class Child:
    """It calls `function(parent, *arguments)`. The two can then send each other values."""

    def __init__(
        self,
        function: Callable[..., None],
        *arguments: object,
        variables: Mapping[str, str] = {},
        errors: IO[bytes] | None = None,
        unhurried: bool = False,
    ) -> None:
        """What it prints goes to `errors`, or else to the parent's standard error.

        Once it is closed, or its parent has gone, it has a few seconds to end. If it is
        `unhurried`, it has as long as it needs.
        """
        self._unhurried = unhurried
        program = [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.main()"]
        self.process = subprocess.Popen(
            [*program, function.__module__, function.__name__, "unhurried" if unhurried else ""],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env={**os.environ, **variables},
            # So that Ctrl-C reaches it only through its parent. The flag is for Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self.process.stdin and self.process.stdout
        self._in, self._out = self.process.stdout, self.process.stdin
        self.send(arguments)

    def send(self, value: object) -> None:
        self.send_bytes(pack(value))

    def send_bytes(self, data: bytes) -> None:
        """Pass on what `pack` made, or the next part of it."""
        _write(self._out, data)

    def receive(self) -> Any:
        """`None` once it has ended."""
        return _unpack(self.receive_bytes())

    def receive_bytes(self) -> bytes:
        """The pickle of its next value. It is empty once the child has ended."""
        return _read(self._in)

    def close(self) -> None:
        """Any thread may call it, and more than once."""
        with contextlib.suppress(OSError):
            self._out.close()
        try:
            self.process.wait(None if self._unhurried else _TIME_TO_END + 1)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._in.close()


class Parent:
    def __init__(self, unhurried: bool) -> None:
        self.gone = threading.Event()
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # So that nothing that is printed gets into the pipe.
        threading.Thread(target=self._listen, args=[unhurried], daemon=True).start()

    def send(self, value: object) -> None:
        _write(self._out, pack(value))

    def receive(self, timeout: float | None = None) -> Any:
        """`None` once the parent has gone. Raises `queue.Empty` if nothing comes in time."""
        return _unpack(self._inbox.get(timeout=timeout))

    def _listen(self, unhurried: bool) -> None:
        while data := _read(self._in):
            self._inbox.put(data)
        self.gone.set()
        self._inbox.put(b"")
        if not unhurried:
            time.sleep(_TIME_TO_END)
            os._exit(1)


def pack(value: object) -> bytes:
    """A message that any system can read, on any version of Python."""
    pickler = pickle.Pickler(data := io.BytesIO(), _PICKLE_PROTOCOL)
    paths = {type(Path()): lambda path: (_path, (str(path),))}
    pickler.dispatch_table = copyreg.dispatch_table | paths
    pickler.dump(value)
    return data.tell().to_bytes(_LENGTH_SIZE) + data.getvalue()


def _path(text: str) -> Path:
    """A path's own pickle names a class that differs between systems and versions of Python."""
    return Path(text)


def _unpack(data: bytes) -> Any:
    return pickle.loads(data) if data else None


def _write(pipe: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(OSError, ValueError):  # The other end has gone, as a read will show.
        pipe.write(data)
        pipe.flush()


def _read(pipe: IO[bytes]) -> bytes:
    with contextlib.suppress(OSError, ValueError):
        length = int.from_bytes(pipe.read(_LENGTH_SIZE))
        data = pipe.read(length)
        if len(data) == length:  # A process that was killed may have written half a message.
            return data
    return b""


def main() -> None:
    module, function, unhurried = sys.argv[1:]
    parent = Parent(bool(unhurried))
    if (arguments := parent.receive()) is not None:
        getattr(import_module(module), function)(parent, *arguments)
    os._exit(0)  # A thread is still reading the pipe.
