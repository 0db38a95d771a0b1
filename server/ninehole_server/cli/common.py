"""What commands share in reading their input and answering."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ninehole_server.cli.flags import DEFAULT_DB
from ninehole_server.util.errors import InputError

if TYPE_CHECKING:
    from sqlmodel import Session

    from ninehole._invitation import Invitation
    from ninehole_server.store.tournaments import StoredTournament

INTERRUPTED = 130


def reading(db: Path) -> AbstractContextManager["Session"]:
    from ninehole_server.store import database

    return database.reading(db)


def find_bot(typed: str, names: Iterable[str], where: str = "") -> str:
    from ninehole.rules.spelling import unknown

    known = list(dict.fromkeys(names))
    for name in _spellings(typed):
        if name in known:
            return name
    raise InputError(where + unknown("bot", typed, known))


def find_entrant(
    session: "Session", tournament: str | None, bot: str | None
) -> tuple["StoredTournament", str | None]:
    """Unless a tournament is named, a bot that is not in the usual one is sought in the rest."""
    from ninehole_server.store.tournaments import find_tournament, latest_with

    stored = find_tournament(session, tournament, or_practice=True)
    if bot is None:
        return stored, None
    if tournament is None and stored.entries.keys().isdisjoint(_spellings(bot)):
        stored = latest_with(session, _spellings(bot)) or stored
    if stored.entries.keys().isdisjoint(_spellings(bot)):
        for problem in stored.skipped:
            if Path(bot).stem in problem.partition(": ")[0]:
                raise InputError(f"{bot} was left out of tournament {stored.id}: {problem}")
    return stored, find_bot(bot, stored.entries, f"tournament {stored.id}: ")


def _spellings(typed: str) -> list[str]:
    """A bot may be named by its file, as it was when it was entered."""
    return [typed, typed.removesuffix(".py"), Path(typed).name, Path(typed).stem]


def find_seat(typed: str, names: Sequence[str]) -> int:
    numbers = list(map(str, range(len(names))))
    if typed.isdecimal() and typed not in (*numbers, *names):
        raise InputError(f"--seat: the seats are 0 to {len(names) - 1}")
    return int(typed) if typed in numbers else names.index(find_bot(typed, names, "--seat: "))


def read_invitation(text: str) -> "Invitation":
    from ninehole._invitation import Invitation

    try:
        return Invitation.parse(text)
    except ValueError as error:
        raise InputError(f"--server: {error}") from None


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def command_line(*words: object, db: Path = DEFAULT_DB) -> str:
    """A command that works if pasted, from the same folder, into the same shell."""
    program = [sys.argv[0]]
    on_path = shutil.which("ninehole")
    if Path(sys.argv[0]).name == "__main__.py":
        program = [sys.executable, "-m", "ninehole_server"]
    elif on_path and os.path.realpath(on_path) == os.path.realpath(sys.argv[0]):
        program = ["ninehole"]
    usual = Path(os.environ.get("NINEHOLE_DB") or DEFAULT_DB)
    return shlex.join(map(str, [*program, *words, *(["--db", db] if db != usual else [])]))


def match_command(
    verb: str, stored: "StoredTournament", match: str, db: Path, *flags: object
) -> str:
    """A seed gives the same ids again, so then the tournament is named too."""
    within = ["--tournament", stored.id] if stored.seeded else []
    return command_line(verb, match, *flags, *within, db=db)


def resume_command(tournament: int, db: Path, cluster: str | None = None) -> str:
    where = ["--cluster", cluster] if cluster else []
    return command_line("resume", "--tournament", tournament, *where, db=db)


def logs_command(tournament: int | str, db: Path) -> str:
    return command_line("logs", "--tournament", tournament, db=db)
