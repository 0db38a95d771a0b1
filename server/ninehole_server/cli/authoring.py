"""The commands that start a bot, check it, and keep its versions."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, find_bot, print_json, reading
from ninehole_server.cli.flags import (
    BOT_HELP,
    DEFAULT_DB,
    Db,
    Game,
    Json,
    Seats,
)
from ninehole_server.errors import InputError
from ninehole_server.text import harmless


def new(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A .py file to write, or a folder.")],
) -> None:
    """Write a first bot, ready to play and to improve.

    Example: ninehole new mine.py
    """
    from ninehole_server.scheduler.entries import is_sample
    from ninehole_server.workbench.files import write_starter

    if path.suffix.lower() not in ("", ".py"):
        raise InputError(f"{path}: the starter is in Python, so name a .py file or a folder")
    file = write_starter(path)
    if is_sample(path.stem):
        print(
            harmless(f'A sample bot is called "{path.stem}" too. Rename yours, to be rated apart.')
        )
    typed = f"./{path}" if is_sample(str(path)) or str(path).startswith("-") else path
    print(harmless(f"Wrote {file}. It plays as it is, and lists things to try."))
    print(harmless(f"See how far it is behind greedy: {command_line('duel', typed, 'greedy')}"))


def check(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    seats: Seats = None,
    *,
    flags: Game,
    as_json: Json = False,
) -> None:
    """Try a bot in the awkward positions, and time it.

    It fails on a fault, or on play that differs between two runs. Nothing is stored.

    Example: ninehole check mine.py --rules cambio
    """
    from ninehole_server.export.workbench import check_document
    from ninehole_server.scheduler.planning import plan_check
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.workbench import show_findings
    from ninehole_server.titles import rules_title
    from ninehole_server.workbench.check import check_bot

    flags = flags.setting(seats=seats)
    plan, console = plan_check(bot, flags), make_console(stderr=as_json)
    say(console, f"Checking {plan.entrants[0].name}: {rules_title(plan.rules, plan.seats)}", "bold")
    findings = check_bot(plan)
    if as_json:
        print_json(check_document(findings, plan.limits.move_time))
    else:
        show_findings(console, findings, plan.limits.move_time)
        same = ["--rules", flags.preset] * bool(flags.preset)
        if findings.passed:
            duel = command_line("duel", bot, "greedy", *same, db=flags.database)
            say(console, f"See how well it plays: {duel}")
        elif any(problem.mishap for problem in findings.problems):
            match = command_line("match", bot, *same, db=flags.database)
            say(console, f"To stop at a fault in pdb, store one first: {match}")
            say(console, f"Then: {command_line('debug', db=flags.database)}")
    raise typer.Exit(0 if findings.passed else 1)


def versions(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A stored bot. By default, all.")
    ] = None,
    diff: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="N M", help="Show what changed from version N to version M."),
    ] = None,
    restore: Annotated[
        str | None, typer.Option(metavar="N", help="Write version N to a new folder.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For --restore. By default, NAME-N.")
    ] = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """List a bot's stored versions, compare two, or restore one.

    A version is stored whenever a bot plays with new files or params.

    Example: ninehole versions mine --diff 1 2
    """
    from ninehole_server.export.workbench import version_document
    from ninehole_server.store.histories import version_histories
    from ninehole_server.store.versions import load_version
    from ninehole_server.terminal.screen import make_console, say
    from ninehole_server.terminal.workbench import show_diff, show_versions
    from ninehole_server.workbench import files

    if diff and restore:
        raise InputError("give only one of --diff and --restore")
    if output and not restore:
        raise InputError("--output needs --restore")
    numbers = [_version_number(text) for text in diff or filter(None, [restore])]
    if numbers and name is None:
        raise InputError("name the bot, as in: versions mine --diff 1 2")
    with reading(db) as session:
        histories = version_histories(session)
        names = [history.name for history in histories]
        name = name and find_bot(name if name in names else re.sub(r"@\d+$", "", name), names)
        bots = [load_version(session, name or "", number) for number in numbers]
    console = make_console()
    if diff:
        lines = list(files.differences(bots[0], bots[1], [f"{name}@{n}" for n in numbers]))
        if as_json:
            print_json({"diff": "\n".join(lines)})
        else:
            show_diff(console, lines or ["They are the same."])
    elif bots:
        folder = output or Path(f"{files.safe_name(bots[0].name)}-{numbers[0]}")
        files.restore(bots[0], folder)
        if as_json:
            print_json({"restored": str(folder)})
        else:
            say(console, f"Restored {name}@{numbers[0]} to {folder}, which plays by that path.")
    else:
        shown = [history for history in histories if name in (None, history.name)]
        if as_json:
            print_json({"versions": list(map(version_document, shown))})
        else:
            show_versions(console, shown)
            for newest in [history for history in shown if history.number > 1][-1:]:
                pair = newest.name, "--diff", newest.number - 1, newest.number
                say(console, f"\nSee what changed: {command_line('versions', *pair, db=db)}")


def _version_number(text: str) -> int:
    digits = text.rpartition("@")[2]
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
        raise InputError(f'"{text}" is not the number of a version, such as 3')
    return int(digits)
