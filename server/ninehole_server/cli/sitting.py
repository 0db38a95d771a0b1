"""The command that seats a person."""

from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, has_terminal
from ninehole_server.cli.flags import (
    BOT_HELP,
    Game,
)
from ninehole_server.errors import RunError


def play(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOT...]", help=f"Your rivals. By default, greedy. {BOT_HELP}"),
    ] = None,
    *,
    flags: Game,
) -> None:
    """Take a seat against bots.

    You have no clock. The match is stored as practice.

    Example: ninehole play counter greedy --rules four --holes 3
    """
    from ninehole_server.scheduler.planning import plan_play
    from ninehole_server.terminal.plain_play import play_by_lines
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.sitting import Sitting
    from ninehole_server.terminal.wording import result_line
    from ninehole_server.titles import rules_title

    db = flags.database
    plan, console = plan_play(bots or ["greedy"], flags), make_console()
    with Sitting(plan, db) as sitting:
        if has_terminal():
            from ninehole_server.terminal.screens.play import PlayScreen

            PlayScreen(f"Golf: {rules_title(plan.rules, plan.seats)}", sitting.chair).run()
        else:
            play_by_lines(console, sitting.chair)
    if sitting.withdrawn:
        raise RunError(
            "; ".join(f"{name} is withdrawn: {why}" for name, why in sitting.withdrawn.items())
        )
    if sitting.record is None:
        say(console, "You left before the end, so there is no result or replay.")
        return
    say(console, result_line(sitting.record), "bold")
    replay = command_line("replay", sitting.record.pairing.match_id, db=db)
    say(console, f"See it with every card shown: {replay}")
