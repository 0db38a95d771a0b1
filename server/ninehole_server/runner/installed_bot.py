"""An entrant as a runner holds it: the copy of its files, and what its processes print."""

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
_MISSING_MODULE = re.compile(r"No module named '(?:_ninehole_entry\.)?(\w+)")
_PYTHON_NAME = f"python3.{sys.version_info.minor}"
_SANDBOX_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


class InstalledBot:
    def __init__(self, entrant: Entrant, workspace: Workspace) -> None:
        self.entrant, self.workspace = entrant, workspace
        self.output = Output()

    @cached_property
    def folder(self) -> Path:
        return self.workspace.folder_for(self.entrant.bot)

    def command(self, server: str) -> list[str]:
        bot, workspace = self.entrant.bot, self.workspace
        command = launching.command_for(bot, self.folder, workspace.sandboxed)
        if not workspace.sandboxed:
            return _wire.launchable(command, self.folder)
        socket = Path(server.removeprefix("unix:"))
        visible = [socket, *launching.sdk_packages(), *sandbox.installed_packages()]
        # A virtual environment may hold a copy of its interpreter, and not a link to it.
        for python in (sys.executable, os.path.join(sys.base_prefix, "bin", _PYTHON_NAME)):
            visible += sandbox.runtime_of(python)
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
        """What to do about an error that comes from a file being left out of the snapshot."""
        bot = self.entrant.bot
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
        module = _MISSING_MODULE.search(error)
        if module and any(os.path.exists(Path(bot.origin, module[1] + end)) for end in ("", ".py")):
            return (
                f'"{module[1]}" was not copied with the bot. Another entrant never is: put a bot '
                'and its modules in a folder. List a module that is imported by name under "files"'
            )
        return ""
