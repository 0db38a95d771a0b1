"""The two fork servers that a process of pytest keeps."""

import os
import subprocess
import tempfile
from contextlib import contextmanager

import ninehole_server  # noqa: F401  # It silences gRPC, and so must be imported before it.
from forking.bots import BotForker, variables_read_at_start
from forking.client import Forked, ForkedWithPipes, fork_server
from ninehole import _wire


class Servers:
    def __init__(self):
        self.bots = BotForker()

    @contextmanager
    def running(self):
        for_bots = _wire.BOT_DEFAULTS | dict(os.environ)
        self.bots.server_variables = variables_read_at_start(for_bots)
        with tempfile.TemporaryDirectory() as folder:
            self.bots.address, self.bots.commands = f"{folder}/bots", f"{folder}/commands"
            with (
                fork_server("forking.bot_server", self.bots.address, for_bots),
                fork_server("forking.command_server", self.bots.commands, os.environ),
            ):
                self.bots.install()
                yield

    def run(self, arguments, folder):
        """Runs the `ninehole` command to its end."""
        with (
            open(os.devnull) as nothing,
            tempfile.TemporaryFile("w+", encoding="utf-8") as stdout,
            tempfile.TemporaryFile("w+", encoding="utf-8") as stderr,
        ):
            streams = [file.fileno() for file in (nothing, stdout, stderr)]
            process = Forked(
                self.bots.commands, self._words(arguments), folder, os.environ, streams
            )
            try:
                process.wait()
            finally:
                process.kill()
            stdout.seek(0)
            stderr.seek(0)
            printed = stdout.read(), stderr.read()
        return subprocess.CompletedProcess(arguments, process.returncode, *printed)

    def start(self, arguments, folder, one_pipe=False):
        return ForkedWithPipes(
            self.bots.commands, self._words(arguments), folder, os.environ, one_pipe
        )

    def _words(self, arguments):
        return [self.bots.to_json(), *arguments]


SERVERS = Servers()
