"""An entrant as a runner holds it: the copy of its files, and what its processes print."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ninehole import _wire
from ninehole_server.model.bots import Entrant
from ninehole_server.model.matches import FaultCause
from ninehole_server.runner import launching, sandbox
from ninehole_server.runner.advice import advice_for
from ninehole_server.runner.output import Output
from ninehole_server.runner.workspace import Workspace


class InstalledBot:
    def __init__(self, entrant: Entrant, workspace: Workspace, trial: str = "") -> None:
        """Each of its processes must pass the `trial`, if any, before it connects."""
        self.entrant, self.workspace, self._trial = entrant, workspace, trial
        self.output = Output()
        self._marker: Path | None = None
        self._built = None if entrant.bot.build else entrant.bot

    @property
    def sandboxed(self) -> bool:
        """Every bot's process is launched by this class, and so obeys this."""
        return self.workspace.limits.sandboxes(self.entrant.bot)

    @property
    def is_built(self) -> bool:
        return self._built is not None

    def build(self, check_stop: Callable[[], None] = lambda: None) -> None:
        """Call this before it is launched. It blocks, and raises `InputError` if it fails."""
        # Not at the top: it is slow to import, and most bots have no build.
        from ninehole_server.runner.building import built

        workspace = self.workspace
        self._built = built(self.entrant.bot, workspace.limits, workspace.private, check_stop)

    @cached_property
    def folder(self) -> Path:
        """The folder that the bot runs in."""
        bot = self._built or self.entrant.bot
        if bot.in_place:
            return Path(bot.origin)
        self.workspace.require(self.workspace.folder)
        parent = self.workspace.new_folder()
        self._marker = parent / ".in-use"
        self._marker.touch()
        return launching.copy_into(parent, bot)

    @property
    def refusals(self) -> list[str]:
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
        if self._marker and self._built:
            launching.copy_into(self._marker.parent, self._built)

    def command(self, server: str) -> list[str]:
        """`server` is "" for a judge, which has no referee."""
        bot, workspace = self.entrant.bot, self.workspace
        command = launching.command_for(bot, self.folder, self.sandboxed)
        if not self.sandboxed:
            return _wire.launchable(command, self.folder)
        bot.require_copy()
        visible = launching.visible_to(bot)
        if server:
            visible.append(Path(server.removeprefix("unix:")))
        return sandbox.wrap(command, self.folder, visible, workspace.private)

    def environment(self, server: str, token: str, params: str) -> dict[str, str]:
        own = {_wire.SERVER_VARIABLE: server, _wire.TOKEN_VARIABLE: token}
        own |= {_wire.PARAMS_VARIABLE: params} if params else {}
        own |= {_wire.TRIAL_VARIABLE: self._trial} if self._trial else {}
        return launching.environment_for(self.entrant.bot, self.sandboxed) | own

    def in_own_paths(self, text: str) -> str:
        """Replace the paths of the copy with those of the author's own files."""
        if not (text and self.is_built):
            return text
        return text.replace(str(self.folder), self.entrant.bot.origin)

    def advice_for(self, error: str) -> str:
        return advice_for(error, self._built or self.entrant.bot, self.sandboxed)

    def explain(self, cause: FaultCause) -> FaultCause:
        detail, trace = self.in_own_paths(cause.detail), self.in_own_paths(cause.trace)
        if advice := self.advice_for(detail):
            detail = f"{detail}. {advice}"
        return replace(cause, detail=detail, trace=trace)


def _holds_nan(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_nan, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and math.isnan(value)
