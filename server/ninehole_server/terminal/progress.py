"""A tournament as it is played."""

import time
from collections import deque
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

from ninehole_server.ratings.standings import Scoreboard, Standing
from ninehole_server.records import MatchRecord
from ninehole_server.scheduler.judge import News
from ninehole_server.store.reports import Report
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.terminal.screen import plain, say
from ninehole_server.terminal.standings import heading, standings_table
from ninehole_server.terminal.wording import result_line
from ninehole_server.text import count, one_line

_LOG_LINES = 6
_SHARE_OF_TIME = 0.03  # For drawing and fitting, which hold up the referee.
_BUSY_MACHINE = (
    "Warning: a bot timed out while it waited for a core, so a busy machine is the likely cause. "
    "Close other programs, or raise move_time."
)


class Quiet:
    """Announces the tournament, withdrawals and a busy machine, and nothing else."""

    def __init__(self, console: Console) -> None:
        self.console = console
        self._warned = False

    def started(self, tournament: StoredTournament, so_far: Report | None) -> None:
        field = f"{count(len(tournament.entries), 'bot')}, {count(tournament.rounds, 'round')}"
        saved = f", resumed with {tournament.matches:,} saved" if so_far else ""
        say(self.console, heading(tournament), "bold")
        if not tournament.practice:
            say(self.console, f"{field}: {count(tournament.scheduled, 'match')}{saved}")
        say(self.console, f"Commitment {tournament.commitment}", "dim")
        if tournament.seeded:
            say(self.console, "The deals come from a seed: repeatable, and guessable.", "dim")

    def saved(self, news: News) -> None:
        faults = (fault for record in news.records for fault in record.faults)
        if not self._warned and any(fault.mishap.busy_machine for fault in faults):
            self._warned = True
            say(self.console, _BUSY_MACHINE, "yellow")
        for name, reason in news.withdrawn.items():
            say(self.console, f"{name} is withdrawn: {reason}", "yellow")


class Lines(Quiet):
    """A line for each match, for a pipe or a file."""

    def started(self, tournament: StoredTournament, so_far: Report | None) -> None:
        super().started(tournament, so_far)
        self._played, self._scheduled = tournament.matches, tournament.scheduled

    def saved(self, news: News) -> None:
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

    def started(self, tournament: StoredTournament, so_far: Report | None) -> None:
        super().started(tournament, so_far)
        empty = Scoreboard(tournament.entries, tournament.rules.holes)
        self._board = so_far.board if so_far else empty
        self._task = self._bar.add_task(
            "", total=tournament.scheduled, completed=tournament.matches
        )
        self._stack.enter_context(self._live)

    def saved(self, news: News) -> None:
        super().saved(news)
        for record in news.records:
            self._board.add(record.result())
        for name, reason in news.withdrawn.items():
            self._board.withdraw(name, reason)
        self._log.extend(news.records)
        self._bar.advance(self._task, len(news.records))
        if (began := time.monotonic()) >= self._next_frame:
            self._live.update(self._frame(self._board.standings()), refresh=True)
            self._next_frame = began + (time.monotonic() - began) / _SHARE_OF_TIME

    def _frame(self, standings: list[Standing]) -> RenderableType:
        room = max(3, self.console.height - _LOG_LINES - 11)
        hidden = len(standings) - room
        log = [plain(result_line(record), "dim") for record in self._log]
        for line in log:
            line.truncate(self.console.width, overflow="crop")
        more = f"and {hidden} more" if hidden > 0 else ""
        return Group("", self._bar, "", standings_table(standings[:room]), plain(more, "dim"), *log)
