"""An entrant as a runner holds it: the copy of its files, and what its processes print."""

import math
import os
import re
import shutil
import sys
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ninehole import _wire
from ninehole_server.model.bots import CLASS_ORIGIN, Entrant
from ninehole_server.model.matches import FaultCause
from ninehole_server.runner import launching, sandbox
from ninehole_server.runner.output import Output
from ninehole_server.runner.workspace import Workspace

_MISSING_FILE = re.compile(r"FileNotFoundError|No such file or directory|ENOENT")
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)")
_MISSING_PACKAGE = re.compile(r"Cannot find (?:module|package) '[^./]")
_NO_INPUT = "EOFError: EOF when reading a line"
_SANDBOX_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


class InstalledBot:
    def __init__(self, entrant: Entrant, workspace: Workspace) -> None:
        self.entrant, self.workspace = entrant, workspace
        self.output = Output()
        self._marker: Path | None = None

    @cached_property
    def folder(self) -> Path:
        """The folder that the bot runs in."""
        bot = self.entrant.bot
        if bot.in_place:
            return Path(bot.origin)
        self.workspace.require(self.workspace.folder)
        parent = self.workspace.new_folder()
        self._marker = parent / ".in-use"
        self._marker.touch()
        return launching.copy_into(parent, bot)

    @property
    def warnings(self) -> list[str]:
        """A Python bot's own process looks at its params, so these are for the others."""
        bot = self.entrant.bot
        unreadable = (k for k, value in bot.params.items() if bot.command and _holds_nan(value))
        return [f'param "{name}" holds nan, which few JSON readers accept' for name in unreadable]

    def require_its_copy(self) -> None:
        """A cleaner removes the marker too. A bot that deletes its own files does not."""
        if self._marker:
            self.workspace.require(self._marker)

    def require_workspace(self, server: str) -> None:
        if server.startswith("unix:"):
            self.workspace.require(Path(server.removeprefix("unix:")))
        self.require_its_copy()

    def put_back_missing_files(self) -> None:
        if self._marker:
            launching.copy_into(self._marker.parent, self.entrant.bot)

    def command(self, server: str) -> list[str]:
        bot, workspace = self.entrant.bot, self.workspace
        command = launching.command_for(bot, self.folder, workspace.sandboxed)
        if not workspace.sandboxed:
            return command
        socket = Path(server.removeprefix("unix:"))
        visible = [socket, *launching.sdk_packages(), *sandbox.runtime_of(sys.executable)]
        # Python 3.15 complains of any folder that an editable install names and it cannot see.
        visible.append(Path(__file__).parent.parent)
        if bot.python or not os.path.dirname(command[0]):
            visible += sandbox.runtime_of(bot.python or shutil.which(command[0]) or "")
        return sandbox.wrap(command, self.folder, visible, workspace.private)

    def environment(self, server: str, token: str) -> dict[str, str]:
        bot, sandboxed = self.entrant.bot, self.workspace.sandboxed
        own = {_wire.SERVER_VARIABLE: server, _wire.TOKEN_VARIABLE: token}
        if sandboxed:
            program = shutil.which(bot.command[0]) if bot.command else None
            folders = os.path.dirname(program or sys.executable), *_SANDBOX_PATH
            own |= sandbox.ENVIRONMENT | {"PATH": os.pathsep.join(folders)}
        return launching.environment_for(bot, sandboxed) | own

    def in_own_paths(self, text: str) -> str:
        """Replace the paths of the copy with those of the author's own files."""
        return text and text.replace(str(self.folder), self.entrant.bot.origin)

    def explain(self, cause: FaultCause) -> FaultCause:
        detail, trace = self.in_own_paths(cause.detail), self.in_own_paths(cause.trace)
        if advice_for := self.advice_for(detail):
            detail = f"{detail}. {advice_for}"
        return replace(cause, detail=detail, trace=trace)

    def advice_for(self, error: str) -> str:
        """What to do about an error that comes from how a bot is run, and not from its code."""
        bot = self.entrant.bot
        if _NO_INPUT in error:
            return "A bot has no keyboard, so input() fails. To choose moves, try: ninehole play"
        if bot.in_place:
            return ""
        if self.workspace.sandboxed and "Read-only file system" in error:
            return "In the sandbox, a bot can write only in /tmp"
        if _MISSING_FILE.search(error) and bot.origin.startswith(CLASS_ORIGIN):
            return 'A class plays from a copy. List its data, as in Entry(Mine, files=["data.txt"])'
        if _MISSING_FILE.search(error):
            return (
                "A bot plays from a copy of its files, with that copy as its working folder. Put "
                "the bot and its data in one folder and enter the folder, or list the data under "
                '"files" in the tournament file or the bot.toml'
            )
        if _MISSING_PACKAGE.search(error):
            return 'Run npm install. If that is done, list "node_modules" under "files"'
        missing = _MISSING_MODULE.search(error)
        return self._advice_for_module(missing[1].rpartition(".")[2]) if missing else ""

    def _advice_for_module(self, name: str) -> str:
        origin = Path(self.entrant.bot.origin)
        if any(os.path.exists(origin / f"{name}{end}") for end in ("", ".py")):
            return (
                f'"{name}" was not copied with the bot. Another entrant never is: put a bot '
                'and its modules in a folder. List a module that is imported by name under "files"'
            )
        if origin.is_absolute() and any(
            os.path.exists(origin.parent / f"{name}{end}") for end in ("", ".py")
        ):
            return f'"{name}" is outside the bot\'s folder, so it was not copied. Move it inside'
        return ""


def _holds_nan(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_nan, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and math.isnan(value)
