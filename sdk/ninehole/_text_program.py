"""A text bot's own process, and its three pipes."""

import contextlib
import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence

from ninehole import _wire

_LONGEST_LINE = 1000
_FIRST_LINE = b"protocol 1\n"
_READ_SIZE = 1 << 16
_LOOK_EVERY = 0.001  # Seconds.
_EXIT_TIME = 0.3


class Ended(Exception):
    """The program has exited, or has closed its standard output."""


class Program:
    def __init__(self, command: Sequence[str]) -> None:
        """Raises `OSError` if it cannot be launched."""
        self.unfinished_line = b""
        self._unread_input, self._input = os.pipe()
        self._log, log_writer = os.pipe()  # The writer stays open, so that the log never ends.
        self._process = subprocess.Popen(
            _wire.launchable(command, os.getcwd()),
            stdin=self._unread_input,
            stdout=subprocess.PIPE,
            stderr=log_writer,
            env={name: v for name, v in os.environ.items() if name != _wire.TOKEN_VARIABLE},
        )
        assert self._process.stdout
        self._output = self._process.stdout.fileno()
        if sys.platform == "win32":
            os.close(self._unread_input)
        else:
            threading.Thread(target=self._drop_input_once_it_ends, daemon=True).start()
        self._printed = bytearray()
        self._reading_log = threading.Lock()
        threading.Thread(target=self._keep_passing_on_log, daemon=True).start()

    def send(self, text: bytes) -> None:
        with contextlib.suppress(OSError):  # If it has ended, the next read says so.
            while text:
                text = text[os.write(self._input, text) :]

    def read_lines(self) -> list[bytes]:
        """Waits for output, and returns the lines that it completes. That may be none."""
        if not (text := os.read(self._output, _READ_SIZE)):
            raise Ended
        *lines, self.unfinished_line = (self.unfinished_line + text).split(b"\n")
        if len(self.unfinished_line) > _LONGEST_LINE:
            lines.append(self.unfinished_line)
            self.unfinished_line = b""
        return lines

    def lines_until_it_reads(self) -> Iterator[bytes]:
        """What it writes until it has dealt with all that it was sent.

        A program reads no more while it loads or thinks. So this sends a line that needs no answer,
        and waits until that has left the pipe.
        """
        for text in b"", _FIRST_LINE:
            self.send(text)
            while self._has_unread_input() or _has_data(self._output):
                if _has_data(self._output):
                    yield from self.read_lines()
                elif self._process.poll() is not None:
                    raise Ended
                else:
                    time.sleep(_LOOK_EVERY)

    def take_printed(self) -> str:
        """The start of what it has written on standard error since the last call."""
        with self._reading_log:
            self._pass_on_log()
            printed, self._printed = self._printed, bytearray()
        return printed.decode(errors="backslashreplace")

    def how_it_ended(self) -> str:
        try:
            return _wire.describe_exit(self._process.wait(_EXIT_TIME))
        except subprocess.TimeoutExpired:
            return "closed its standard output"

    def finish(self) -> None:
        """End its input, and wait for it to exit. If it does not, the host kills it."""
        os.close(self._input)
        self._process.communicate()
        self.take_printed()

    def _has_unread_input(self) -> bool:
        if sys.platform == "win32":
            with contextlib.suppress(OSError):
                os.fsync(self._input)  # On a pipe, it waits until all has been read.
            return False
        return _has_data(self._unread_input)

    def _drop_input_once_it_ends(self) -> None:
        """This process keeps that pipe open. So `send` would wait for ever if it were full."""
        self._process.wait()
        while os.read(self._unread_input, _READ_SIZE):
            pass

    def _keep_passing_on_log(self) -> None:
        """Or a program that prints much in one move would wait for ever."""
        while True:
            if sys.platform == "win32":
                time.sleep(_LOOK_EVERY)
            else:
                select.select([self._log], [], [])
            with self._reading_log:
                self._pass_on_log()

    def _pass_on_log(self) -> None:
        """One read takes all that a pipe holds."""
        if _has_data(self._log):
            text = os.read(self._log, _READ_SIZE)
            if len(self._printed) < _wire.MAX_PRINTED:
                self._printed += text
            os.write(sys.stderr.fileno(), text)


def _has_data(pipe: int) -> bool:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        try:
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0])
        except BrokenPipeError:
            return True  # As `select` does, so that the read finds the end.
    return bool(select.select([pipe], [], [], 0)[0])
