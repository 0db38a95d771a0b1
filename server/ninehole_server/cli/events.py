"""The commands around an event with other people in it: joining, voiding and verifying."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import command_line, find_bot, print_json, read_invitation
from ninehole_server.cli.flags import BOT_HELP, DEFAULT_DB, Db, Json
from ninehole_server.errors import InputError, RunError, UserError, describe
from ninehole_server.text import count, harmless, one_line


def join(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    server: Annotated[str, typer.Option(metavar="INVITATION", help="What the host sent you.")],
    wait: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, help="For a host that has gone. By default, 600."),
    ] = 600.0,
    db: Db = DEFAULT_DB,
) -> None:
    """Play in someone else's tournament.

    Example: ninehole join mine.py --server ninehole://TOKEN@HOST:PORT/PIN
    """
    from ninehole._join import Joiner, JoinError
    from ninehole_server.runner.launching import command_for, environment_for, unpack
    from ninehole_server.scheduler.field import Field

    invitation, version = read_invitation(server), Field(db).named([bot])[0].bot
    with tempfile.TemporaryDirectory(prefix="ninehole-") as copy:
        as_on_disk = all(
            os.path.isfile(path := Path(version.origin, name)) and path.read_bytes() == file.content
            for name, file in version.files.items()
        )
        home = Path(version.origin if as_on_disk else copy)
        if not as_on_disk:
            unpack(version, home)
        try:
            Joiner(
                command_for(version, home), str(home), environment_for(version), invitation, wait
            ).play()
        except JoinError as error:
            raise (InputError if error.exit_code == 2 else RunError)(one_line(str(error))) from None


def void(
    bot: Annotated[
        str | None, typer.Argument(metavar="[BOT]", help="A name, or one version: mine@3.")
    ] = None,
    tournament: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="Void all of this one; or with a BOT, only its part in it."
        ),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let it count again.")] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Take a tournament or a bot out of the ratings.

    Nothing is deleted.

    Example: ninehole void cheat --tournament 3
    """
    from ninehole_server.store import tournaments
    from ninehole_server.store.database import open_database

    if bot is None and tournament is None:
        raise InputError("name a BOT, or a tournament with --tournament ID")
    with open_database(db, "write") as store, store.writing() as session:
        chosen = (
            tournaments.all_tournaments(session)
            if tournament is None
            else [tournaments.find_tournament(session, tournament)]
        )
        if bot is None:
            tournaments.set_void(session, chosen[0], not undo)
            what = f"Tournament {chosen[0].id}"
        else:
            entries = [
                (t, e, {e.name, e.bot, f"{e.bot}@{e.version}"})
                for t in chosen
                for e in t.entries.values()
            ]
            hint = ""
            if bot.isdecimal():
                hint = f"for a whole tournament, write --tournament {bot}: "
            bot = find_bot(bot, sorted(name for _, _, names in entries for name in names), hint)
            named = [(stored, entry) for stored, entry, names in entries if bot in names]
            for stored, entry in named:
                tournaments.update_entry(session, stored, entry.name, void=not undo)
            what = f"{bot}, in {count(len({stored.id for stored, _ in named}), 'tournament')},"
    print(harmless(f"{what} {'counts again' if undo else 'is out of the ratings'}."))
    if not undo:
        words = [*filter(None, [bot]), *(["--tournament", tournament] if tournament else [])]
        print(harmless(f"To undo that: {command_line('void', *words, '--undo', db=db)}"))


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A JSON Lines export.")],
    as_json: Json = False,
) -> None:
    """Check an export's deals, moves and scores.

    It needs no database.

    Example: ninehole verify matches.jsonl
    """
    from ninehole_server.export.verifying import Audit
    from ninehole_server.scheduler.toml_files import open_text
    from ninehole_server.terminal.audits import show_audit
    from ninehole_server.terminal.screen import make_console

    audit, problem = Audit(), None
    try:
        with open_text(file) as lines:
            audit.check(lines)
    except RunError as error:
        problem = f"{file}: {error}"
    except UnicodeError:
        raise InputError(f"{file}: it is not a JSON Lines export, or even text") from None
    except UserError as error:
        raise InputError(f"{file}: {error}") from None
    except OSError as error:
        raise InputError(describe(error)) from None
    if as_json:
        figures = {"matches": audit.matches, "commitments": list(audit.commitments)}
        print_json(
            {"verified": problem is None, "problem": problem, **figures, "seeded": audit.seeded}
        )
    if problem:
        raise RunError(one_line(problem))
    if not as_json:
        show_audit(make_console(), audit)
