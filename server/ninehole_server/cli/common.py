"""What commands share: JSON output, and the commands that they suggest to the user."""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ninehole_server.cli.flags import DEFAULT_DB
from ninehole_server.util.text import shell_line

if TYPE_CHECKING:
    from ninehole_server.store.stored import StoredTournament

INTERRUPTED = 130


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
    elif on_path and _program_at(on_path) == _program_at(sys.argv[0]):
        program = ["ninehole"]
    usual = Path(os.environ.get("NINEHOLE_DB") or DEFAULT_DB)
    return shell_line(map(str, [*program, *words, *(["--db", db] if db != usual else [])]))


def _program_at(path: str) -> str:
    """On Windows, a program is told its own name without the .exe."""
    return os.path.normcase(os.path.realpath(path)).removesuffix(".exe")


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
