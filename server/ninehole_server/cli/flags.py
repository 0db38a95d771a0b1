"""The flags that commands share. A group of them reaches a command as keywords for the API."""

import functools
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

BOT_HELP = (
    "A BOT is a file, a folder, a stored version such as mine@3, or a sample. Those are, from weak "
    "to strong: random, greedy, counter, montecarlo, tactician and champion. Params follow a "
    "colon: mine.py:threshold=4."
)
DEFAULT_DB = Path("ninehole.db")

Db = Annotated[
    Path,
    typer.Option(
        "--db",
        envvar="NINEHOLE_DB",
        metavar="PATH",
        help="By default, $NINEHOLE_DB or ninehole.db.",
    ),
]
TournamentId = Annotated[
    str | None,
    typer.Option(
        "--tournament",
        metavar="ID",
        help="An id from `list`. By default, the latest, bar practice.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document on standard output.")]
Preset = Annotated[
    str | None,
    typer.Option(
        "--rules",
        metavar="PRESET|FILE",
        help="A variant from `rules`, or a TOML file. By default, ninehole.toml's or six.",
    ),
]
Options = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="OPTION=VALUE", help="A rule option, in TOML. May be repeated."),
]
Seats = Annotated[
    int | None, typer.Option(metavar="N", help="Bots at a table, 2 to 8. By default, 2.")
]
Log = Annotated[bool, typer.Option("--log", help="Print plain lines, as on a pipe.")]
Judge = Annotated[
    str | None,
    typer.Option(
        metavar="BOT", help="A bot with action_values, to price moves. By default, champion."
    ),
]
Pace = Annotated[
    float,
    typer.Option(
        metavar="SECONDS",
        show_default=False,
        help="Play one table at a time, this slowly, and show it.",
    ),
]
SkipBroken = Annotated[
    bool, typer.Option("--skip-broken", help="List entries that do not load, and leave them out.")
]
Output = Annotated[Path | None, typer.Option(metavar="FILE", help="By default, standard output.")]
Excel = Annotated[
    bool, typer.Option("--excel", help="Write CSV in which Excel keeps accents, ids and names.")
]
DisplayNames = Annotated[
    bool, typer.Option("--display-names", help="Name only samples, and people by display name.")
]
RealNames = Annotated[
    bool, typer.Option("--real-names", help="Show people's real names, and not display names.")
]
Trust = Annotated[bool, typer.Option("--trust", help="Run other people's code with no sandbox.")]
EntrantName = Annotated[
    str, typer.Argument(metavar="ENTRANT", help="An id, a name or a display name.")
]
Top = Annotated[int | None, typer.Option(metavar="N", min=1, help="Name only the best N.")]


def _game(
    rules: Preset = None,
    set: Options = None,
    holes: Annotated[
        int | None, typer.Option(metavar="N", help="Holes in a match. By default, 9.")
    ] = None,
    seed: Annotated[
        str | None,
        typer.Option("--seed", metavar="SEED", help="Make the deals repeatable, and guessable."),
    ] = None,
    move_time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Time for each decision. By default, 1.")
    ] = None,
    time_bank: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Spare time a match. By default, the move time."),
    ] = None,
    start_time: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Time for a bot to load. By default, 60."),
    ] = None,
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Shut every bot away from this machine. Linux only.")
    ] = False,
    trust: Trust = False,
    db: Db = DEFAULT_DB,
) -> None:
    """The flags that say what is played."""


def _workers(
    jobs: Annotated[
        int | None,
        typer.Option(
            envvar="NINEHOLE_JOBS",
            metavar="N",
            min=1,
            max=4096,
            help="Referees at once. By default, $NINEHOLE_JOBS or one for every two cores.",
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler, or on `local`."),
    ] = None,
) -> None:
    """The flags that say where it is played."""


def _listening(
    listen: Annotated[
        str | None,
        typer.Option(metavar="[HOST:]PORT", help="Take remote seats and spectators, by TLS."),
    ] = None,
    advertise: Annotated[
        str | None, typer.Option(metavar="HOST[:PORT]", help="The address to put in invitations.")
    ] = None,
    tls_cert: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="One that clients trust, in place of a generated one."),
    ] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
) -> None:
    """The flags that let other machines in."""


class _Group(NamedTuple):
    declaration: Callable[..., None]


Game = Annotated[dict[str, Any], _Group(_game)]
Workers = Annotated[dict[str, Any], _Group(_workers)]
Listening = Annotated[dict[str, Any], _Group(_listening)]


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer is to see it, with each group's own flags in the group's place."""
    groups: dict[str, Mapping[str, inspect.Parameter]] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        group = getattr(parameter.annotation, "__metadata__", [None])[0]
        if isinstance(group, _Group):
            groups[name] = inspect.signature(group.declaration).parameters
        parameters += groups.get(name, {name: parameter}).values()

    @functools.wraps(command)
    def call(**given: Any) -> None:
        grouped = {name: {key: given.pop(key) for key in keys} for name, keys in groups.items()}
        command(**given, **grouped)

    spread = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    call.__dict__["__signature__"] = inspect.Signature(spread)
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return call
