"""What a text bot was sent in a stored match, and what a program answers to that now."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ninehole import _wire
from ninehole._text_requests import RequestWriter, code_in
from ninehole.rules import actions
from ninehole.rules.actions import Action
from ninehole.rules.view import View
from ninehole_server.formats import format_of
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.matches import Limits, MatchRecord
from ninehole_server.model.tournaments import Plan
from ninehole_server.replay.decisions import Decision
from ninehole_server.runner.building import built
from ninehole_server.runner.launching import copy_into, environment_for
from ninehole_server.util.errors import prefix_errors

_TIME_TO_START = 10  # Seconds.


class StoredRequests:
    def __init__(self, bot: BotVersion, plan: Plan, record: MatchRecord, seat: int) -> None:
        self._bot, self._move_time = bot, plan.limits.move_time
        self._seating = plan.rules, plan.seats, seat
        seed = format_of(plan).spec_of(record.key).rng_seeds[seat]
        self._writer = RequestWriter(
            1, seat, plan.seats, plan.rules, seed, self._move_time, bot.params
        )

    def view_of(self, decision: Decision) -> View:
        return View(*self._seating, decision.data, decision.menu)

    def text_of(self, decision: Decision, earlier: Sequence[Decision] = ()) -> bytes:
        """It also has the events of the `earlier` ones, as it would for a restarted program."""
        news = b"".join(each.events for each in (*earlier, decision))
        return self._writer.request(self.view_of(decision), news)

    def answers(self, decisions: Sequence[Decision]) -> list[Action | str]:
        """For each, what the program plays, or what goes wrong. It runs with no sandbox."""
        lines = self._run(b"".join(map(self.text_of, decisions)), len(decisions)).splitlines()
        answers: list[Action | str] = []
        for decision, line in zip(decisions, lines, strict=False):
            code = code_in(line, decision.menu)
            shown = line.decode(errors="replace")[:60]
            answers.append(actions.decode(code) if code else f'"{shown}" is not legal')
        return answers + ["no answer"] * (len(decisions) - len(answers))

    def _run(self, requests: bytes, moves: int) -> bytes:
        with prefix_errors(self._bot.name), tempfile.TemporaryDirectory(prefix="ninehole-") as top:
            bot = built(self._bot, Limits(trusted=True))
            folder = copy_into(Path(top), bot)
            try:
                return subprocess.run(
                    _wire.launchable(bot.command or (), folder),
                    input=requests,
                    stdout=subprocess.PIPE,
                    cwd=folder,
                    env=environment_for(bot),
                    timeout=_TIME_TO_START + moves * self._move_time,
                ).stdout
            except subprocess.TimeoutExpired as late:
                return late.stdout or b""
