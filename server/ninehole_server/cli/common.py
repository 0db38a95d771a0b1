"""The flags that commands share, and their ways of answering."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ninehole_server.errors import InputError

if TYPE_CHECKING:
    from sqlmodel import Session

    from ninehole._invitation import Invitation
    from ninehole_server.store.tournaments import StoredTournament

BOT_HELP = "A BOT is a file, a folder, a sample or a stored version: mine.py:threshold=4, mine@3."
INTERRUPTED = 130
DEFAULT_DB = Path("ninehole.db")

Db = Annotated[
    Path, typer.Option("--db", envvar="NINEHOLE_DB", metavar="PATH", help="The database.")
]
TournamentId = Annotated[
    str | None,
    typer.Option("--tournament", metavar="ID", help="An id from `list`. By default, the latest."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document, and nothing else.")]
Preset = Annotated[
    str | None,
    typer.Option("--rules", metavar="PRESET", help="A variant from `rules`. By default, six."),
]
Options = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="OPTION=VALUE", help="A rule option, in TOML. May be repeated."),
]
Holes = Annotated[int | None, typer.Option(metavar="N", help="Holes in a match. By default, 9.")]
Seats = Annotated[
    int | None, typer.Option(metavar="N", help="Bots at a table, 2 to 8. By default, 2.")
]
Seed = Annotated[
    str | None,
    typer.Option("--seed", metavar="SEED", help="Make the deals repeatable, and guessable."),
]
MoveTime = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Time for each decision. By default, 1.")
]
TimeBank = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="Spare time in each match. By default, the move time."),
]
Sandbox = Annotated[
    bool, typer.Option("--sandbox", help="Shut each bot away from this machine. It needs Linux.")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        envvar="NINEHOLE_JOBS",
        metavar="N",
        min=1,
        max=4096,
        help="Referees at work at once. By default, one for every two cores.",
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option(
        "--cluster", metavar="ADDRESS", help="Play on this Dask scheduler, or on `local`."
    ),
]
MatchId = Annotated[str, typer.Argument(metavar="MATCH", help="A match's id, or the start of it.")]


def read_options(assignments: list[str] | None, holes: int | None = None) -> dict[str, Any]:
    """The rule options given by `--set` and `--holes`."""
    from ninehole.rules.checks import RulesError
    from ninehole.rules.options import merge_options
    from ninehole_server.typed_values import read_assignment

    try:
        options = merge_options(*map(read_assignment, assignments or ()))
    except (RulesError, InputError) as error:
        raise InputError(f"--set: {error}") from None
    try:
        return merge_options(options, {} if holes is None else {"holes": holes})
    except RulesError as error:
        raise InputError(f"--{error}") from None


def given(**flags: Any) -> dict[str, Any]:
    """The flags that were set."""
    return {
        name: value for name, value in flags.items() if value is not None and value is not False
    }


@contextmanager
def reading(db: Path) -> Iterator["Session"]:
    from ninehole_server.store.database import open_database

    with open_database(db) as store, store.reading() as session:
        yield session


def find_bot(typed: str, names: Iterable[str], where: str = "") -> str:
    """A bot may be named by its file, as it was when it was entered."""
    from ninehole.rules.spelling import unknown

    known = list(dict.fromkeys(names))
    for name in (typed, typed.removesuffix(".py"), Path(typed).name, Path(typed).stem):
        if name in known:
            return name
    raise InputError(where + unknown("bot", typed, known))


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
