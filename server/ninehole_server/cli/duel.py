"""`ninehole duel`"""

import math
from contextlib import ExitStack
from typing import Annotated, Any, ClassVar

import typer

from ninehole_server.cli.common import command_line, match_command, print_json
from ninehole_server.cli.flags import (
    BOT_HELP,
    Game,
    Json,
    Workers,
)
from ninehole_server.cli.help import Command
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.text import count

_MAX_MATCHES = 20_000


class DuelCommand(Command):
    slips: ClassVar = {
        "--rounds": "a duel stops when it knows. For a fixed length, use --matches N"
    }

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Let `--against` take every word up to the next flag."""
        spread: list[str] = []
        listing = False
        for word in args:
            if listing and not word.startswith("-"):
                spread += [word] if spread[-1] == "--against" else ["--against", word]
            else:
                spread.append(word)
                listing = word == "--against"
        return super().parse_args(ctx, spread)


def duel(
    first: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    second: Annotated[str, typer.Argument(metavar="OTHER", help="The bot to compare it with.")],
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT...", help="After the two bots: up to 7 rivals to seat each among."
        ),
    ] = None,
    matches: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Play this many, in whole deals.")
    ] = None,
    max_matches: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, help=f"Give up after this many. By default, {_MAX_MATCHES:,}."
        ),
    ] = _MAX_MATCHES,
    equal_within: Annotated[
        float,
        typer.Option(
            "--margin", metavar="POINTS", help="Points a hole that count as equal. By default, 0.1."
        ),
    ] = 0.1,
    *,
    flags: Game,
    staffing: Workers,
    as_json: Json = False,
) -> None:
    """Find out which of two bots is better.

    They play mirrored deals with the luck taken out, until there is a verdict. A duel is
    stored as practice, which is neither rated nor resumed. Each version of a bot that plays is
    kept, so `duel mine.py mine@1` shows whether an edit helped.

    Example: ninehole duel mine.py greedy
    """
    from ninehole_server.cli.interrupts import stoppable
    from ninehole_server.config.entries import is_sample
    from ninehole_server.config.planning import plan_duel
    from ninehole_server.export.duels import duel_document
    from ninehole_server.model.tournaments import matches_a_duel_deal
    from ninehole_server.ratings.duel import Duel
    from ninehole_server.scheduler.session import Host, Stopped
    from ninehole_server.store.database import open_database
    from ninehole_server.store.tournaments import StoredTournament, save_outcome
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.live.progress import Quiet
    from ninehole_server.terminal.reports.duels import DuelDisplay, margin_so_far, show_verdict

    if not 0 <= equal_within < math.inf:
        raise InputError(f"--margin: must be 0 or more points a hole, not {equal_within:g}")
    db = flags.database
    plan = plan_duel([first, second, *(against or ())], matches or max_matches, flags)
    names = plan.entrants[0].name, plan.entrants[1].name
    per_deal = matches_a_duel_deal(len(plan.entrants))
    contest = Duel(names, plan.rules, per_deal, equal_within, fixed=matches is not None)
    console, display = make_console(stderr=as_json), ExitStack()
    audience = Quiet(console) if as_json else DuelDisplay(console, contest, display)
    host = Host(db, audience, staffing=staffing)

    def keep(stored: StoredTournament, **changes: str) -> dict[str, Any]:
        document = duel_document(contest, stored.id) | changes
        with open_database(db, "write") as store, store.writing() as session:
            save_outcome(session, stored, document)
        return document

    with stoppable(host, db, so_far=lambda: f"Undecided, after {margin_so_far(contest)}."):
        try:
            with display:
                report = host.start(plan, stop_rule=contest.add)
        except Stopped:
            if host.tournament and contest.margin.count > 1:
                keep(host.tournament, verdict="undecided")
            raise
        stored = report.tournament
        see_logs = command_line("logs", "--tournament", stored.id, db=db)
        if stored.withdrawn:
            raise RunError(f"there is no verdict, as a bot was withdrawn. See why: {see_logs}")
        document = keep(stored)
        if as_json:
            print_json(document)
        else:
            show_verdict(
                console,
                contest,
                lambda m, hole: match_command("replay", stored, m, db, "--hole", hole + 1),
            )
        if faults := sum(row.faults for row in report.standings):
            say(console, f"\n{count(faults, 'fault')} swayed the result: {see_logs}", "yellow")
        elif not as_json and contest.verdict in ("first", "second"):
            winner = first if contest.verdict == "first" else second
            if not is_sample(winner.partition(":")[0]):
                say(console, f"Rate it against the samples: {command_line('run', winner, db=db)}")
