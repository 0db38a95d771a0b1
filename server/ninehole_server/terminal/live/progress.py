"""A tournament as it is played."""

import time
from collections import deque
from collections.abc import Collection
from contextlib import ExitStack

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)

from ninehole_server.config.entries import borrows_a_samples_name
from ninehole_server.model.matches import MatchRecord
from ninehole_server.ratings.standings import Standing
from ninehole_server.replay.narration import result_line
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.spectate.live_state import LiveState, Spectator
from ninehole_server.terminal.board.renderer import BoardRenderer
from ninehole_server.terminal.console import plain, say
from ninehole_server.terminal.live.spectator_view import spectator_lines
from ninehole_server.terminal.reports.standings import heading, size_of, standings_table
from ninehole_server.util.text import count, one_line

_LOG_LINES = 6
_SHARE_OF_TIME = 0.03  # For drawing, which holds up the referee.
_BUSY_MACHINE = (
    "Warning: a bot timed out while it waited for a core, so a busy machine is the likely cause. "
    "Close other programs, or raise move_time."
)


class Quiet:
    """Announces the tournament, withdrawals and a busy machine, and nothing else."""

    def __init__(self, console: Console) -> None:
        self.console = console
        self._warned = False

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        self.live, tournament = live, live.tournament
        for problem in live.skipped:
            say(self.console, f"Left out: {problem}", "yellow")
        say(self.console, heading(tournament), "bold")
        if not tournament.practice:
            saved = f", resumed with {tournament.matches:,} saved" * (tournament.sessions > 1)
            say(self.console, size_of(tournament) + saved)
        for entry in tournament.entries.values():
            if borrows_a_samples_name(entry.bot, entry.launch["origin"]):
                warning = "has a sample's name, so the ratings take it for a version of that one"
                say(self.console, f"{entry.name} {warning}. Rename it.", "yellow")
        if tournament.limits.sandbox:
            say(self.console, "Each bot is in a sandbox.", "dim")
        say(self.console, f"Commitment {tournament.commitment}", "dim")
        if len(tournament.commitments) > 1:
            why = "is for the matches added by an update, as the old secret may be known"
            say(self.console, f"That commitment {why}. Announce it too.", "yellow")
        if tournament.seeded:
            say(self.console, "The deals come from a seed: repeatable, and guessable.", "dim")
        if endpoints.lobby:
            self._invite(endpoints, endpoints.lobby["seats"].keys() - tournament.withdrawn.keys())

    def _invite(self, endpoints: Endpoints, seats: Collection[str]) -> None:
        say(self.console, "\nSend each of these to its own person only:", "bold")
        for name in sorted(seats):
            say(
                self.console,
                f"{name}: ninehole join YOUR_BOT --server {endpoints.invitation(name)}",
            )
        say(self.console, f"Spectators: ninehole watch --server {endpoints.invitation()}\n")
        if seats:
            wait = self.live.tournament.limits.join_time
            who = count(len(seats), "remote bot")
            say(self.console, f"Waiting for {who}. One that is away for {wait:g} s is withdrawn.")

    def saved(self, news: Unsaved) -> None:
        while self.live.remarks:
            say(self.console, self.live.remarks.pop(0), "cyan")
        faults = (fault for record in news.records for fault in record.faults)
        if not self._warned and any(fault.cause.busy_machine for fault in faults):
            self._warned = True
            say(self.console, _BUSY_MACHINE, "yellow")
        for name, (reason, _) in news.withdrawn.items():
            say(self.console, f"{name} is withdrawn: {reason}", "yellow")


class Lines(Quiet):
    """A line for each match, for a pipe or a file."""

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        super().started(live, endpoints)
        self._played, self._scheduled = live.saved, live.tournament.scheduled

    def saved(self, news: Unsaved) -> None:
        for record in news.records:
            self._played += 1
            line = f"{self._played}/{self._scheduled}  {result_line(record)}"
            print(one_line(line), file=self.console.file)
        self.console.file.flush()
        super().saved(news)


class Dashboard(Quiet):
    """A progress bar, live standings and the latest matches. It is wiped when `stack` closes."""

    def __init__(self, console: Console, stack: ExitStack) -> None:
        super().__init__(console)
        self._stack = stack
        self._live = Live(console=console, auto_refresh=False, transient=True)
        self._bar = Progress(
            BarColumn(bar_width=None),
            MofNCompleteColumn(),
            TimeRemainingColumn(compact=True),
            TextColumn("left"),
            console=console,
            expand=True,
        )
        self._log: deque[MatchRecord] = deque(maxlen=_LOG_LINES)
        self._next_frame = 0.0

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        super().started(live, endpoints)
        tournament = live.tournament
        self._task = self._bar.add_task(
            "", total=tournament.scheduled, completed=tournament.matches
        )
        self._stack.enter_context(self._live)

    def saved(self, news: Unsaved) -> None:
        super().saved(news)
        self._log.extend(news.records)
        self._bar.advance(self._task, len(news.records))
        if (began := time.monotonic()) >= self._next_frame:
            self._live.update(self._frame(self.live.standings()), refresh=True)
            self._next_frame = began + (time.monotonic() - began) / _SHARE_OF_TIME

    def _frame(self, standings: list[Standing]) -> RenderableType:
        room = max(3, self.console.height - _LOG_LINES - 11)
        hidden = len(standings) - room
        log = [plain(result_line(record), "dim") for record in self._log]
        for line in log:
            line.truncate(self.console.width, overflow="crop")
        more = f"and {hidden} more" if hidden > 0 else ""
        return Group("", self._bar, "", standings_table(standings[:room]), plain(more, "dim"), *log)


class Stage(Quiet):
    """Paced play, move by move: as `watch` draws it on a terminal, and as it logs it on a pipe."""

    def __init__(self, console: Console, stack: ExitStack) -> None:
        super().__init__(console)
        self._stack, self._client = stack, SpectatorClient()
        self._live = Live(console=console, auto_refresh=False, transient=True, screen=True)
        self._hold_until = 0.0

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        super().started(live, endpoints)
        self._spectator = Spectator(live, private=True)

    def saved(self, news: Unsaved) -> None:
        client, console = self._client, self.console
        response = self._spectator.catch_up(client.request())
        if not console.is_interactive:
            for line in client.log(response):
                say(console, one_line(line))
            return super().saved(news)
        client.receive(response)
        while time.monotonic() >= self._hold_until and client.advance():
            if client.at_the_end_of_a_hole:
                self._hold_until = time.monotonic() + 3 * self.live.pace
        if not self._live.is_started:
            self._stack.enter_context(self._live)
        lines = spectator_lines(
            client, BoardRenderer(console.width, console.options.ascii_only), console.height
        )
        return self._live.update(Group(*lines), refresh=True)
