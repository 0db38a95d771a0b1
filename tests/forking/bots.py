"""Has a host fork its Python bots, in place of starting a new interpreter for each.

Such a bot has its own process, session, folder and environment, but is not the host's child.
Workers, sandboxes and hosts in a new interpreter always start their bots in the usual way.
So do not mark a test `forked_bots` if it is about a bot's imports, its launch or its parent.
"""

import asyncio
import json
import os
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import anyio

from forking.client import Forked

_LAUNCH = [sys.executable, "-P", "-m", "ninehole._launch"]
_SAMPLES = Path(__file__).parents[2] / "sample_bots"
_READ_AT_START = ("PYTHON", "_NINEHOLE_SOURCE", "LANG", "LC_", "LD_")
_open_process = anyio.open_process


@dataclass
class BotForker:
    address: str = ""
    commands: str = ""
    """The address of the server that forks commands."""
    server_variables: dict[str, str] | None = None
    """Those that a process reads as it starts. A bot that is to have others is not forked."""
    samples_only: bool = True

    def to_json(self):
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text):
        return cls(**json.loads(text))

    def install(self):
        anyio.open_process = self._open_process

    async def _open_process(self, command, **options):
        if not self._can_fork(command, options):
            return await _open_process(command, **options)
        ours, theirs = os.pipe()
        with open(os.devnull) as nothing, open(theirs, "wb"):
            process = Forked(
                self.address,
                command[len(_LAUNCH) - 1 :],
                options["cwd"],
                options["env"],
                [nothing.fileno(), theirs, theirs],
                options.get("start_new_session", False),
            )
        return _BotProcess(process, ours)

    def _can_fork(self, command, options):
        return (
            command[: len(_LAUNCH)] == _LAUNCH
            and os.path.isdir(options["cwd"])
            and variables_read_at_start(options["env"]) == self.server_variables
            and (not self.samples_only or _is_a_sample(Path(command[len(_LAUNCH)])))
        )


def variables_read_at_start(environment):
    return {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}


def _is_a_sample(file):
    originals = _SAMPLES / file.name, _SAMPLES / file.parent.name / file.name
    return file.is_file() and any(
        original.is_file() and original.read_bytes() == file.read_bytes() for original in originals
    )


class _BotProcess:
    """What a host uses of the process that anyio would have given it."""

    def __init__(self, process, output):
        self.pid, self._process, self._output = process.pid, process, output
        self._ended = asyncio.Event()
        asyncio.get_running_loop().add_reader(process.connection, self._note_the_end)

    @property
    def returncode(self):
        return self._process.returncode

    @property
    async def stdout(self):
        while True:
            await anyio.wait_readable(self._output)
            if not (chunk := os.read(self._output, 65536)):
                return
            yield chunk

    async def wait(self):
        await self._ended.wait()
        return self.returncode

    async def aclose(self):
        anyio.notify_closing(self._output)
        os.close(self._output)
        await self.wait()

    def _note_the_end(self):
        asyncio.get_running_loop().remove_reader(self._process.connection)
        self._process.wait()
        self._ended.set()
