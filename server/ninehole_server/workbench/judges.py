"""A judge that the user names. It is a bot's code, so it has a process of its own."""

import contextlib
import json
import pickle
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from ninehole import MatchInfo, View, _judging, _wire
from ninehole._judging import Questions
from ninehole.rules.options import Rules
from ninehole_server.judge.values import Judge, Values
from ninehole_server.model.bots import BotVersion, Entrant
from ninehole_server.model.matches import Limits
from ninehole_server.replay.walk import deal_again
from ninehole_server.runner import sandbox
from ninehole_server.runner.installed_bot import InstalledBot
from ninehole_server.runner.process_trees import TREE_ID_VARIABLE
from ninehole_server.runner.stand_in import training_command
from ninehole_server.runner.workspace import open_workspace
from ninehole_server.util.errors import InputError, prefix_errors

_LAST_LINES = 10


def no_judge(rules: Rules, seats: int) -> InputError:
    return InputError(
        f"champion has no weights for a {rules.rows}x{rules.columns} grid, so it cannot judge. "
        f"Train one, and then add --judge my-champion: {training_command(rules, seats)}"
    )


class _ProcessJudge:
    def __init__(
        self, bot: BotVersion, process: "subprocess.Popen[bytes]", folder: Path, log: IO[bytes]
    ) -> None:
        self.name, self._origin = bot.name, bot.origin
        self.hash: str | None = bot.hash
        self._process, self._folder, self._log = process, folder, log

    def values(self, asked: Sequence[Questions]) -> list[Values]:
        process = self._process
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError):  # If it has died, its log says why.
            process.stdin.write(pickle.dumps(asked))
            process.stdin.flush()
        line = process.stdout.readline()
        answer: list[Values] | str = json.loads(line) if line else self._why_dead()
        if isinstance(answer, str):
            why = answer.replace(str(self._folder), self._origin)
            raise InputError(f"--judge: {self.name} cannot judge: {why}")
        return answer

    def _why_dead(self) -> str:
        code = self._process.wait()
        self._log.seek(0)
        printed = self._log.read().decode(errors="replace").rstrip()
        _, refused, reason = printed.rpartition(_wire.REFUSAL_MARK)
        ending = [f"it exited with code {code}", *printed.splitlines()[-_LAST_LINES:]]
        return reason if refused else "\n".join(ending)


@contextlib.contextmanager
def open_judge(
    bot: BotVersion, rules: Rules, seats: int, limits: Limits, private: Sequence[Path]
) -> Iterator[Judge]:
    """It is launched as any bot is, but has no clock. It is tried at once, on a first move."""
    if bot.entry is None:
        raise InputError(f"--judge: {bot.name} is not a Python bot, so it has no action_values")
    with open_workspace([bot], limits, private) as workspace, tempfile.TemporaryFile() as log:
        installed = InstalledBot(Entrant(bot.name, bot), workspace)
        tree_id = workspace.new_tree_id()
        with prefix_errors(f"--judge: {bot.name}"):
            installed.build()
        process = subprocess.Popen(
            [*installed.command(server=""), _judging.OPTION],
            cwd=installed.folder,
            env=installed.environment("", "", "") | {TREE_ID_VARIABLE: tree_id},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            **_wire.DETACHED,
        )
        try:
            if installed.sandboxed:
                workspace.watchdog.watch(tree_id, process.pid, sandbox.MAX_PROCESSES)
            judge = _ProcessJudge(bot, process, installed.folder, log)
            first = deal_again(rules, seats, b"")
            seen: list[bytes | View] = [bytes(first.logs[0]), first.view()]
            judge.values([Questions(MatchInfo(seat=0, seats=seats, rules=rules), seen)])
            yield judge
        finally:
            process.kill()
            with contextlib.suppress(OSError), process:  # This closes its pipes.
                pass
