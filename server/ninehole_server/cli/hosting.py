"""What `run`, `duel`, `tune` and `resume` share: a display for the API, and showing its result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console

from ninehole_server.cli.common import command_line, logs_command, match_command, print_json
from ninehole_server.cli.interrupts import stoppable
from ninehole_server.formats import format_of
from ninehole_server.intake.locating import is_sample
from ninehole_server.terminal.console import make_console, say
from ninehole_server.terminal.live.duel import DuelDisplay
from ninehole_server.terminal.live.paced import PacedDisplay
from ninehole_server.terminal.live.progress import Dashboard, Lines, Quiet
from ninehole_server.terminal.live.tuning import TuningDisplay
from ninehole_server.terminal.reports.duels import show_verdict
from ninehole_server.terminal.reports.standings import show_standings
from ninehole_server.terminal.reports.tunings import show_tuning
from ninehole_server.util.errors import RunError
from ninehole_server.util.text import count, params_text, shell_line

if TYPE_CHECKING:
    from ninehole_server.api.results import DuelResult, TournamentResult, TuningResult
    from ninehole_server.store.reports import Report

Play = Callable[..., Any]
"""A function of the API, with all its arguments but `progress`."""


def play_tournament(
    play: Play, db: Path, cluster: str | None, as_json: bool, paced: bool, samples: bool = False
) -> bool:
    """Returns whether there was anything to play. If not, nothing is shown."""
    console = make_console(stderr=as_json)
    unpaced = Dashboard if console.is_interactive else Lines
    display = (Quiet if as_json else PacedDisplay if paced else unpaced)(console)
    with stoppable(display, db, cluster):
        result: TournamentResult = play(progress=display)
        if display.live is None:
            return False
        report, tournament = result._report, result._report.tournament
        if as_json:
            print_json(result.to_dict())
        else:
            say(console)
            show_standings(console, report, causes=False)
        see_why = f"See why: {logs_command(tournament.id, db)}"
        if not tournament.can_go_on(without=len(tournament.withdrawn)):
            raise RunError(f"too few bots are left to fill a table. {see_why}")
        if all(row.forfeits >= row.matches for row in report.standings):
            raise RunError(f"every bot forfeited every match. {see_why}")
        if not as_json:
            played = f"{count(tournament.matches, 'match')}, {report.decisions:,} decisions"
            say(console, f"\n{played}, saved in {db}.")
            if broken := sum(not each.plays_like for each in tournament.intake.broken):
                mend = command_line("resume", "--tournament", tournament.id, "--update", db=db)
                later = "" if format_of(tournament).only_pairs else f" Once mended: {mend}"
                say(console, f"Left out {count(broken, 'broken bot')}.{later}", "yellow")
            say(console, _next_step(report, db, samples), "bold")
    return True


def play_duel(
    play: Play, db: Path, cluster: str | None, as_json: bool, typed: Sequence[str] = ()
) -> bool:
    """Returns whether there was anything to play. `typed` is how the two bots were named."""
    console = make_console(stderr=as_json)
    display = (Quiet if as_json else DuelDisplay)(console)
    with stoppable(display, db, cluster, as_json):
        result: DuelResult = play(progress=display)
        report, stored = result._report, result._report.tournament

        def replay(match: str, hole: int) -> str:
            return match_command("replay", stored, match, db, "--hole", hole + 1)

        if as_json:
            print_json(result.to_dict())
        elif result.matches:
            show_verdict(console, stored, result.to_dict(), replay)
        see_logs = logs_command(stored.id, db)
        if stored.withdrawn:
            raise RunError(f"there is no verdict, as a bot was withdrawn. See why: {see_logs}")
        if faults := sum(row.faults for row in report.standings):
            say(console, f"\n{count(faults, 'fault')} swayed the result: {see_logs}", "yellow")
        elif typed and not as_json and result.verdict in ("first", "second"):
            winner = typed[result.verdict == "second"]
            if not is_sample(winner.partition(":")[0]):
                say(console, f"Rate it against the samples: {command_line('run', winner, db=db)}")
    return display.live is not None


def play_tuning(play: Play, db: Path, cluster: str | None, as_json: bool) -> bool:
    """Returns whether there was anything to play."""
    console = make_console(stderr=as_json)
    display = (Quiet if as_json else TuningDisplay)(console)
    with stoppable(display, db, cluster, as_json):
        try:
            result: TuningResult = play(progress=display)
        except RunError as error:
            if not (display.finished and display.tournament):
                raise
            raise RunError(f"{error}\nSee why: {logs_command(display.tournament.id, db)}") from None
    if as_json:
        print_json(result.to_dict())
    else:
        show_tuning_result(console, result, db)
    return display.live is not None


def show_tuning_result(console: Console, result: TuningResult, db: Path) -> None:
    show_tuning(console, tuning := result.to_dict())
    if result.faults:
        say(console, f"See the faults: {logs_command(result.tournament, db)}", "yellow")
    if result.gain:
        line = shell_line([tuning["entry"] or params_text(result.params)])
        say(console, f"\nMake these its defaults, or enter it as:\n  {line}")


def number_or_text(text: str | None) -> int | str | None:
    try:
        return None if text is None else int(text)
    except ValueError:
        return text


def _next_step(report: Report, db: Path, samples: bool) -> str:
    tournament = report.tournament
    troubled = [row.name for row in report.standings if row.faults or row.withdrawn]
    if troubled:
        who = troubled if len(troubled) == 1 and not troubled[0].startswith("-") else []
        return f"See what went wrong: {command_line('logs', *who, db=db)}"
    if samples:
        leaders = (row.name for row in report.standings[:2])
        return f"Watch the top two play: {command_line('match', *leaders, db=db)}"
    if tournament.rated:
        return f"See the ratings across tournaments: {command_line('ratings', db=db)}"
    return f"Export the matches: {command_line('export', '--output', 'matches.csv', db=db)}"
