"""Runs a function in a process of its own, which ends when its parent does."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, Any

_TIME_TO_END = 3.0  # Seconds.


class Child:
    """It calls `function(parent, *arguments)`. The two can then send each other values."""

    def __init__(self, function: Callable[..., None], *arguments: object) -> None:
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        # In a session of its own, Ctrl-C reaches it only through its parent.
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        self.send((function, arguments))

    def send(self, value: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            _write(self._process.stdin, value)

    def receive(self) -> Any:
        """`None` once it has ended."""
        assert self._process.stdout
        with contextlib.suppress(EOFError, pickle.UnpicklingError, ValueError):
            return pickle.load(self._process.stdout)
        return None

    def close(self) -> None:
        """Any thread may call it, and more than once."""
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(_TIME_TO_END + 1)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._process.stdout.close()


class Parent:
    def __init__(self) -> None:
        self.gone = threading.Event()
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # So that nothing that is printed gets into the pipe.
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, value: object) -> None:
        with contextlib.suppress(OSError):
            _write(self._out, value)

    def receive(self) -> Any:
        """`None` once the parent has gone."""
        return self._inbox.get()

    def _listen(self) -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._inbox.put(pickle.load(self._in))
        self.gone.set()
        self._inbox.put(None)
        time.sleep(_TIME_TO_END)
        os._exit(1)


def _write(pipe: IO[bytes], value: object) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


def main() -> None:
    parent = Parent()
    if call := parent.receive():
        function, arguments = call
        function(parent, *arguments)
    os._exit(0)  # A thread is still reading the pipe.


if __name__ == "__main__":
    main()
