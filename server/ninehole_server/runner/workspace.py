"""The private folder for the referee's socket and the copies of the bots, and its watchdog."""

import contextlib
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ninehole_server.model.bots import BotVersion
from ninehole_server.model.matches import Limits
from ninehole_server.runner import sandbox
from ninehole_server.runner.watchdog import Watchdog
from ninehole_server.util.errors import RunError


class Workspace:
    def __init__(self, folder: Path, limits: Limits, private: Sequence[Path]) -> None:
        self.folder, self.limits, self.private = folder, limits, private
        self._numbers = itertools.count()
        self.watchdog = Watchdog(folder, limits.memory_limit)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="bot-", dir=self.folder))

    def require(self, path: Path) -> None:
        """Stop the session if this part of the workspace has gone, so that no bot is blamed."""
        if not os.path.lexists(path):
            raise RunError(
                f"something removed files from {self.folder}, which the bots play from. "
                "If a cleaner empties that place, set TMPDIR to another"
            )

    def new_tree_id(self) -> str:
        """A new name for one process tree."""
        return f"{self.folder.name}.{next(self._numbers)}"

    def exceeded_limit(self, tree_id: str) -> str:
        """The limit for which the watchdog killed this tree, or "" if it did not."""
        try:
            return (self.folder / tree_id).read_text()
        except OSError:
            return ""


@contextlib.contextmanager
def open_workspace(
    bots: Iterable[BotVersion], limits: Limits, private: Sequence[Path]
) -> Iterator[Workspace]:
    """Raises `InputError` if one of the bots needs the sandbox, and there is none."""
    if confined := [bot.name for bot in bots if limits.sandboxes(bot)]:
        sandbox.require("" if limits.sandbox else f"{confined[0]} runs only in the sandbox")
    folder = Path(tempfile.mkdtemp(prefix="ninehole-")).resolve()
    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        workspace = Workspace(folder, limits, private)
        stack.callback(workspace.watchdog.close)
        yield workspace
