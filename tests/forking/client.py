"""Starts a fork server, and asks it for processes."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def fork_server(module, address, environment):
    """Runs a module of this package. Requests may come at once, and wait for its imports."""
    tests = str(Path(__file__).parent.parent)
    code = f"import sys; sys.path.append({tests!r}); import {module}; sys.path.pop()"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        code += f"; {module}.serve()"
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", code, str(listener.fileno())],
            env=environment,
            pass_fds=[listener.fileno()],
            # Python notes as it starts whether its streams can seek. Pipes cannot, which suits all.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    with process:
        try:
            yield
        finally:
            process.kill()


class Forked:
    """A process that the server at `address` has forked. `streams` are three file descriptors."""

    def __init__(self, address, arguments, folder, environment, streams, new_session=False):
        self.connection, self.returncode = socket.socket(socket.AF_UNIX), None
        self.connection.connect(address)
        socket.send_fds(self.connection, [b" "], streams)
        request = {
            "arguments": arguments,
            "folder": os.path.abspath(folder),
            "environment": dict(environment),
            "new_session": new_session,
        }
        self.connection.sendall(json.dumps(request).encode() + b"\n")
        self.pid = self._read_number()

    def poll(self):
        if self.returncode is None and select.select([self.connection], [], [], 0)[0]:
            self.wait()
        return self.returncode

    def wait(self):
        if self.returncode is None:
            self.returncode = self._read_number()
            self.connection.close()
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _read_number(self):
        with self.connection.makefile("rb", buffering=0) as lines:
            return int(lines.readline())


class ForkedWithPipes(Forked):
    """It is used as a `Popen` is, whose `stdout` and `stderr` are pipes of text."""

    def __init__(self, address, arguments, folder, environment, one_pipe=False):
        """With `one_pipe`, all that it prints goes to `stdout`."""
        readers, writers = zip(os.pipe(), os.pipe(), strict=True)
        self.stdout, self.stderr = (os.fdopen(reader, encoding="utf-8") for reader in readers)
        with open(os.devnull) as nothing, open(writers[0], "wb"), open(writers[1], "wb"):
            streams = [nothing.fileno(), writers[0], writers[0 if one_pipe else 1]]
            super().__init__(address, arguments, folder, environment, streams)

    def communicate(self):
        with ThreadPoolExecutor() as threads:
            errors = threads.submit(self.stderr.read)
            try:
                printed = self.stdout.read(), errors.result()
            except BaseException:  # After a timeout, the thread would wait for ever.
                self.kill()
                raise
        self.wait()
        return printed

    def __enter__(self):
        return self

    def __exit__(self, failure, *details):
        if failure:  # Or a failed test would wait for a whole tournament.
            self.kill()
        self.stdout.close()
        self.stderr.close()
        self.wait()
