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
from ninehole_server.scheduler.withdrawals import Withdrawal
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.terminal.screen import plain, say
from ninehole_server.terminal.standings import heading, standings_table
from ninehole_server.terminal.wording import result_line
from ninehole_server.text import count, one_line

_LOG_LINES = 6
_SHARE_OF_TIME = 0.03  # For drawing and fitting, which hold up the referee.


class Quiet:
    """Announces the tournament and its withdrawals, and nothing else."""

    def __init__(self, console: Console) -> None:
        self.console = console

    def started(self, tournament: StoredTournament) -> None:
        field = f"{count(len(tournament.entries), 'bot')}, {count(tournament.rounds, 'round')}"
        say(self.console, heading(tournament), "bold")
        if not tournament.practice:
            say(self.console, f"{field}: {count(tournament.scheduled, 'match')}")
        say(self.console, f"Commitment {tournament.commitment}", "dim")
        if tournament.seeded:
            say(self.console, "The deals come from a seed: repeatable, and guessable.", "dim")

    def saved(self, records: list[MatchRecord], withdrawals: list[Withdrawal]) -> None:
        for withdrawal in withdrawals:
            say(self.console, f"{withdrawal.name} is withdrawn: {withdrawal.reason}", "yellow")


class Lines(Quiet):
    """A line for each match, for a pipe or a file."""

    _played = _scheduled = 0

    def started(self, tournament: StoredTournament) -> None:
        super().started(tournament)
        self._scheduled = tournament.scheduled

    def saved(self, records: list[MatchRecord], withdrawals: list[Withdrawal]) -> None:
        for record in records:
            self._played += 1
            line = f"{self._played}/{self._scheduled}  {result_line(record)}"
            print(one_line(line), file=self.console.file)
        self.console.file.flush()
        super().saved(records, withdrawals)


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

    def started(self, tournament: StoredTournament) -> None:
        super().started(tournament)
        self._board = Scoreboard(tournament.entries, tournament.rules.holes)
        self._task = self._bar.add_task("", total=tournament.scheduled)
        self._stack.enter_context(self._live)

    def saved(self, records: list[MatchRecord], withdrawals: list[Withdrawal]) -> None:
        super().saved(records, withdrawals)
        for record in records:
            self._board.add(record.result())
        for withdrawal in withdrawals:
            self._board.withdraw(withdrawal.name, withdrawal.reason)
        self._log.extend(records)
        self._bar.advance(self._task, len(records))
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
