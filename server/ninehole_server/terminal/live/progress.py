"""A tournament as it is played."""

import time
from collections import deque
from collections.abc import Sequence

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)

from ninehole_server.model.bots import SAMPLES
from ninehole_server.model.matches import MatchRecord
from ninehole_server.model.people import LeftOut
from ninehole_server.replay.narration import result_line
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.listener import MANY_BOTS, Listener
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.spectate.live_state import LiveState, cancelled_notice
from ninehole_server.terminal.console import make_console, make_table, plain, say
from ninehole_server.terminal.reports.stages import live_lines
from ninehole_server.terminal.reports.standings import (
    heading,
    identical_notes,
    size_of,
    standings_table,
)
from ninehole_server.util.garbage import collect_garbage_rarely
from ninehole_server.util.text import count, listed, one_line

_LOG_LINES = 6
_SHARE_OF_TIME = 0.03  # The most time to spend on redrawing, as the referee waits meanwhile.
_BUSY_MACHINE = (
    "Warning: a bot timed out while it waited for a core, so a busy machine is the likely cause. "
    "Close other programs, or raise move_time."
)


class Quiet(Listener):
    """Announces the tournament, withdrawals and a busy machine, and nothing else."""

    shows_loading = False

    def __init__(self, console: Console) -> None:
        self.console = console
        self._warned = False
        self._drawn: Live | None = None

    def draw(self, *parts: RenderableType) -> None:
        """Below all that has been printed, and in place of what was last drawn."""
        if self._drawn is None:
            self._drawn = Live(console=self.console, auto_refresh=False, transient=True)
            self._drawn.start()
        self._drawn.update(Group(*parts), refresh=True)

    def wipe(self) -> None:
        if self._drawn:
            drawn, self._drawn = self._drawn, None
            drawn.stop()

    def loading(self, tried: int, bots: int) -> None:
        if not self.shows_loading or bots < MANY_BOTS:
            return
        line = f"Loading the bots: {tried} of {bots}"
        if self.console.is_interactive:
            self.draw(plain(line))
        elif tried % 10 == 0 or tried == bots:
            say(self.console, line)

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        collect_garbage_rarely()
        self.wipe()
        tournament = live.tournament
        for problem in live.left_out:
            say(self.console, f"Left out: {problem}", "yellow")
        playing = {entry.bot for entry in tournament.entries.values()}
        if carried := sorted(
            {m.bot for m in tournament.intake.members if m.carried_from} & playing
        ):
            play = "bots play" if len(carried) > 1 else "bot plays"
            note = f"Nothing new came from {listed(carried)}, so their latest {play} on."
            say(self.console, note, "yellow")
        for note in identical_notes(tournament):
            say(self.console, note, "yellow")
        say(self.console, heading(tournament), "bold")
        if tournament.sessions > 1:
            say(self.console, f"{size_of(tournament)}, resumed with {tournament.matches:,} saved")
        elif not tournament.practice:
            say(self.console, size_of(tournament))
        for name, entry in tournament.entries.items():
            if entry.bot in SAMPLES and not entry.is_sample:
                warning = "has a sample's name, so the ratings take it for a version of that one"
                say(self.console, f"{name} {warning}. Rename it.", "yellow")
        if tournament.limits.sandbox:
            say(self.console, "Each bot is in a sandbox.", "dim")
        elif any(entry.confined for entry in tournament.entries.values()):
            where = (
                "with no sandbox, as you trust it" if tournament.limits.trusted else "in a sandbox"
            )
            say(self.console, f"Other people's code runs {where}.", "dim")
        say(self.console, f"Commitment {tournament.commitment}", "dim")
        if len(tournament.commitments) > 1:
            why = "is for the matches added by an update, as the old secret may be known"
            say(self.console, f"That commitment {why}. Announce it too.", "yellow")
        if tournament.is_from_seed(tournament.secret):
            say(self.console, "The deals come from a seed: repeatable, and guessable.", "dim")
        if endpoints.lobby:
            say(self.console, "\nSend each of these to its own person only:", "bold")
            say(self.console, "\n".join(endpoints.invitations(tournament.withdrawn)) + "\n")
            if seats := endpoints.lobby["seats"].keys() - tournament.withdrawn.keys():
                who, wait = count(len(seats), "remote bot"), tournament.limits.join_time
                away = f"One that is away for {wait:g} s is withdrawn."
                say(self.console, f"Waiting for {who}. {away}")

    def nothing_to_play(self, left_out: Sequence[LeftOut]) -> None:
        self.wipe()
        for problem in left_out:
            say(make_console(stderr=True), f"Left out: {problem}")

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        faults = (fault for record in batch.records for fault in record.faults)
        if not self._warned and any(fault.cause.busy_machine for fault in faults):
            self._warned = True
            self.announce(_BUSY_MACHINE, "yellow")
        for name, (reason, _) in batch.withdrawn.items():
            self.announce(f"{name} is withdrawn: {reason}", "yellow")
        if batch.cancelled and batch.withdrawn:
            self.announce(cancelled_notice(len(batch.cancelled)), "yellow")

    def notice(self, text: str) -> None:
        self.announce(text, "cyan")

    def announce(self, text: str, style: str) -> None:
        say(self.console, text, style)

    def close(self) -> None:
        self.wipe()


class Lines(Quiet):
    """A line for each match, for a pipe or a file."""

    shows_loading = True

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        for played, record in enumerate(batch.records, start=live.saved - len(batch.records) + 1):
            line = f"{played}/{live.tournament.scheduled}  {result_line(record)}"
            print(one_line(line), file=self.console.file)
        self.console.file.flush()
        super().saved(live, batch)


class BarDisplay(Quiet):
    """On a terminal, a progress bar that is wiped at the end."""

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        super().started(live, endpoints)
        self._bar = Progress(
            TextColumn("Matches"),
            BarColumn(bar_width=None),
            MofNCompleteColumn(),
            TimeRemainingColumn(compact=True),
            TextColumn("left"),
            console=self.console,
            expand=True,
        )
        total, done = live.tournament.scheduled, live.tournament.matches
        self._task = self._bar.add_task("", total=total, completed=done)
        self._next_frame = 0.0

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        super().saved(live, batch)
        self._bar.update(self._task, completed=live.saved, total=live.tournament.scheduled)
        began = time.monotonic()
        if self.console.is_interactive and (began >= self._next_frame or live.ending):
            self.draw("", self._bar, "", *self.below_the_bar(live))
            self._next_frame = began + (time.monotonic() - began) / _SHARE_OF_TIME

    def below_the_bar(self, live: LiveState) -> list[RenderableType]:
        return []


class Dashboard(BarDisplay):
    """Below the bar, it has live standings and the latest matches."""

    shows_loading = True

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._log: deque[MatchRecord] = deque(maxlen=_LOG_LINES)

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        for record in [record for record in self._log if record.key in batch.cancelled]:
            self._log.remove(record)
        self._log.extend(batch.records)
        super().saved(live, batch)

    def below_the_bar(self, live: LiveState) -> list[RenderableType]:
        console, standings, stages = self.console, live.standings(), live.format.stages()
        spare = console.height - _LOG_LINES - 11
        ascii = console.options.ascii_only
        ties = live_lines(live.tournament.format, stages, console.width, spare + 1, ascii)
        room = max(3, spare - max(0, len(ties) - _LOG_LINES // 2))
        hidden = len(standings) - room
        log = [plain(result_line(record), "dim") for record in self._log]
        for line in log:
            line.truncate(self.console.width, overflow="crop")
        more = f"and {hidden} more" if hidden > 0 else ""
        table = make_table(*standings_table(standings[:room]))
        return [table, plain(more, "dim"), *(ties or log)]
