"""An entrant as a runner holds it: the copy of its files, and what its processes print."""

import json
import os
import re
import sys
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ninehole import _wire
from ninehole_server.bots import Entrant
from ninehole_server.records import Mishap
from ninehole_server.runner.output import Output
from ninehole_server.runner.workspace import Workspace

_MISSING_FILE = re.compile(r"FileNotFoundError|No such file or directory|ENOENT")
_MISSING_MODULE = re.compile(r"No module named '(?:_ninehole_entry\.)?(\w+)")
_DEFAULTS = {
    "PYTHONHASHSEED": "0",  # So that the order of a set of strings repeats.
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONUNBUFFERED": "1",  # So that a crash loses no output.
    "OMP_NUM_THREADS": "1",  # Each thinking bot has one core.
}


class Contestant:
    def __init__(self, entrant: Entrant, workspace: Workspace) -> None:
        self.entrant, self.workspace = entrant, workspace
        self.output = Output()

    @cached_property
    def home(self) -> Path:
        return self.workspace.home_for(self.entrant.bot)

    def command(self) -> list[str]:
        bot = self.entrant.bot
        if bot.command:
            return list(bot.command)
        assert bot.entry
        entry, params = str(self.home / bot.entry), json.dumps(bot.params)
        return [sys.executable, "-P", "-m", "ninehole._launch", entry, params]

    def environment(self, server: str, token: str) -> dict[str, str]:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("NINEHOLE_")}
        if search_path := inherited.get("PYTHONPATH"):  # The bot starts in another folder.
            folders = map(os.path.abspath, search_path.split(os.pathsep))
            inherited["PYTHONPATH"] = os.pathsep.join(folders)
        own = {
            _wire.SERVER_VARIABLE: server,
            _wire.TOKEN_VARIABLE: token,
            "NINEHOLE_PARAMS": json.dumps(self.entrant.bot.params),
        }
        return _DEFAULTS | inherited | own

    def in_own_paths(self, text: str) -> str:
        """Name the author's files in place of their copies."""
        return text and text.replace(str(self.home), self.entrant.bot.origin)

    def explain(self, mishap: Mishap) -> Mishap:
        detail, trace = self.in_own_paths(mishap.detail), self.in_own_paths(mishap.trace)
        if remedy := self.remedy(detail):
            detail = f"{detail}. {remedy}"
        return replace(mishap, detail=detail, trace=trace)

    def remedy(self, error: str) -> str:
        """What to do about an error that comes from a file being left out of the snapshot."""
        bot = self.entrant.bot
        if bot.in_place:
            return ""
        if _MISSING_FILE.search(error):
            return (
                "A bot plays from a copy of its files, with that copy as its working folder. Put "
                "the bot and its data in one folder and enter the folder, or list the data under "
                '"files" in the tournament file'
            )
        module = _MISSING_MODULE.search(error)
        if module and any(os.path.exists(Path(bot.origin, module[1] + end)) for end in ("", ".py")):
            return (
                f'"{module[1]}" was not copied with the bot. Another entrant never is: move shared '
                'code to a module of its own. List a module that is imported by name under "files"'
            )
        return ""
