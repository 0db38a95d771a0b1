"""`ninehole check`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, print_json
from ninehole_server.cli.flags import (
    BOT_HELP,
    Game,
    Json,
    Seats,
)


def check(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    seats: Seats = None,
    *,
    game: Game,
    as_json: Json = False,
) -> None:
    """Try a bot in the awkward positions, and time it.

    It fails on a fault, or on play that differs between two runs. Nothing is stored.

    Example: ninehole check mine.py --rules cambio
    """
    from ninehole_server.api.keywords import Keywords
    from ninehole_server.model.titles import rules_title
    from ninehole_server.plans.practice import plan_check
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.reports.workbench import show_findings
    from ninehole_server.views.workbench import check_document
    from ninehole_server.workbench.check import check_bot

    flags = Keywords.read(game | {"seats": seats}).flags()
    plan, console = plan_check(bot, flags), make_console(stderr=as_json)
    say(console, f"Checking {plan.entrants[0].name}: {rules_title(plan.rules, plan.seats)}", "bold")
    findings = check_bot(plan)
    if as_json:
        print_json(check_document(findings, plan.limits.move_time))
    else:
        show_findings(console, findings, plan.limits.move_time)
        same = ["--rules", game["rules"]] if game["rules"] else []
        if findings.passed:
            duel = command_line("duel", bot, "greedy", *same, db=flags.database)
            say(console, f"See how well it plays: {duel}")
        elif any(problem.cause for problem in findings.problems):
            match = command_line("match", bot, *same, db=flags.database)
            is_text = plan.entrants[0].bot.protocol == "text"
            aim = "save a fault's request for a debugger" if is_text else "stop at a fault in pdb"
            say(console, f"To {aim}, store one first: {match}")
            say(console, f"Then: {command_line('debug', db=flags.database)}")
    raise typer.Exit(0 if findings.passed else 1)
