"""`ninehole play`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import has_terminal, match_command
from ninehole_server.cli.flags import BOT_HELP, Game, Judge
from ninehole_server.util.errors import RunError


def play(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOT...]", help=f"Your rivals. By default, greedy. {BOT_HELP}"),
    ] = None,
    judge: Judge = None,
    *,
    game: Game,
) -> None:
    """Take a seat against bots.

    You have no clock. Press ? for a hint. At the end, your moves are reviewed.
    The match is stored as practice.

    Example: ninehole play counter greedy --rules four --holes 3
    """
    from ninehole_server.api.keywords import Keywords
    from ninehole_server.api.reviewing import open_any_judge, review_match
    from ninehole_server.cli.review import show_result
    from ninehole_server.model.titles import rules_title
    from ninehole_server.plans.practice import plan_play
    from ninehole_server.replay.narration import result_line
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.play.by_lines import play_by_lines
    from ninehole_server.terminal.play.human_match import HumanMatch

    flags = Keywords.read(game).flags()
    db = flags.database
    plan, console = plan_play(bots or [], flags), make_console()
    with (
        open_any_judge(judge, plan, db, plan.limits.trusted) as hints,
        HumanMatch(plan, db, hints) as human_match,
    ):
        if has_terminal():
            from ninehole_server.terminal.apps.play import PlayScreen

            PlayScreen(f"Golf: {rules_title(plan.rules, plan.seats)}", human_match.channel).show()
        else:
            play_by_lines(console, human_match.channel)
    for warning in human_match.warnings:
        say(console, warning, "yellow")
    if human_match.withdrawn:
        raise RunError(
            "; ".join(f"{name} is withdrawn: {why}" for name, why in human_match.withdrawn.items())
        )
    if human_match.record is None:
        say(console, "You left before the end, so there is no result or replay.")
        return
    stored, key = human_match.tournament, human_match.record.key
    assert stored
    if hints:
        show_result(
            console,
            review_match(db, key.long_id, str(stored.id), 0, judge, plan.limits.trusted),
            db,
        )
        say(console)
    say(console, result_line(human_match.record), "bold")
    replay = match_command("replay", stored, key.match_id, db)
    say(console, f"See it with every card shown: {replay}")
