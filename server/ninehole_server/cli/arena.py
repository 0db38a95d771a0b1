"""`ninehole arena`"""

from typing import Annotated

import typer

from ninehole.rules.spelling import unknown
from ninehole_server.cli.flags import DEFAULT_DB, Db, Excel, Json, Output
from ninehole_server.cli.ratings import print_ladder
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, one_line

# Each action, what must follow it (in brackets if that is optional), and its flags.
_ACTIONS = {
    "ladder": ("", "--json"),
    "pause": ("[ENTRANT]",),
    "resume": ("[ENTRANT]",),
    "ban": ("ENTRANT", "--reason"),
    "unban": ("ENTRANT",),
    "revoke": ("ENTRANT",),
    "notice": ("TEXT",),
    "tokens": ("", "--output"),
    "gradebook": ("", "--output", "--excel"),
}


def arena(
    action: Annotated[
        str, typer.Argument(metavar="[ACTION]", help="One of those above. By default, ladder.")
    ] = "ladder",
    what: Annotated[
        str | None,
        typer.Argument(metavar="[ENTRANT | TEXT]", help="An ENTRANT is a name or an id."),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For ban. Only that entrant is told.")
    ] = None,
    output: Output = None,
    excel: Excel = False,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Look after an arena, whether or not it is running.

    \b
      ladder              show the ladder
      pause [ENTRANT]     stop all play, or one bot's; resume undoes that
      ban ENTRANT         take them off the ladder; unban undoes that
      revoke ENTRANT      cancel their token, and print a new one
      notice TEXT         post it above the ladder; "" takes it down
      tokens              make tokens for those on the roster who have none
      gradebook           write a CSV file, with a row for each entrant

    To take matches out of the ratings, use: ninehole void

    Example: ninehole arena notice "Entries close on Friday"
    """
    from ninehole_server.api import arena as api

    given = {"--reason": reason, "--output": output, "--excel": excel, "--json": as_json}
    _check_usage(action, what, [flag for flag, value in given.items() if value])
    if action == "ladder":
        print_ladder(api.ladder(db), as_json)
    elif action in ("pause", "resume"):
        api.pause(db, what, action == "pause")
        print(
            one_line(f"{what or 'The arena'} {'is paused' if action == 'pause' else 'plays on'}.")
        )
    elif action in ("ban", "unban"):
        name = api.ban(db, str(what), (reason or "") if action == "ban" else None)
        print(one_line(f"{name} is {'banned' if action == 'ban' else 'no longer banned'}."))
    elif action == "revoke":
        print(
            one_line(
                "The old token of {} is cancelled. Give them this one: {}".format(
                    *api.revoke(db, str(what))
                )
            )
        )
    elif action == "notice":
        api.post_notice(db, str(what))
        print("The notice is posted." if what else "The notice is taken down.")
    elif action == "tokens":
        made = api.issue_tokens(db, output)
        advice = (
            "They cannot be shown again." if made else "To replace one: ninehole arena revoke ID"
        )
        typer.echo(f"Made {count(made, 'token')}. {advice}", err=True)
    else:
        api.gradebook(db, output, excel)


def _check_usage(action: str, what: str | None, flags: list[str]) -> None:
    if action not in _ACTIONS:
        hint = " To void matches: ninehole void" * (action == "void")
        raise InputError(unknown("action", action, _ACTIONS) + hint)
    follows, *own_flags = _ACTIONS[action]
    if (what is not None and not follows) or (what is None and follows[:1] not in ("", "[")):
        raise InputError(f"write it as: ninehole arena {action} {follows}".strip())
    if unused := [flag for flag in flags if flag not in own_flags]:
        raise InputError(f"{action} has no use for {unused[0]}")
