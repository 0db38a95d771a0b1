"""The flags that commands share. A group of them reaches a command as one value."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from ninehole_server.util.errors import InputError

if TYPE_CHECKING:
    from ninehole_server.config.planning import Flags
    from ninehole_server.scheduler.endpoints import Listen
    from ninehole_server.workers.jobs import Jobs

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
    typer.Option("--rules", metavar="PRESET", help="A variant from `rules`. By default, six."),
]
Options = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="OPTION=VALUE", help="A rule option, in TOML. May be repeated."),
]
Seats = Annotated[
    int | None, typer.Option(metavar="N", help="Bots at a table, 2 to 8. By default, 2.")
]


class _Group(NamedTuple):
    build: Callable[..., Any]


def _game(
    rules: Preset = None,
    options: Options = None,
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
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Shut each bot away from this machine. Linux only.")
    ] = False,
    db: Db = DEFAULT_DB,
) -> "Flags":
    from ninehole_server.config.planning import Flags

    flags = Flags(database=db, preset=rules, options=read_options(options, holes))
    return flags.setting(seed=seed, move_time=move_time, time_bank=time_bank, sandbox=sandbox)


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
) -> "Jobs":
    from ninehole_server.workers.jobs import Jobs

    return Jobs(jobs, cluster)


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
) -> "Listen":
    from ninehole_server.scheduler.endpoints import Listen

    return Listen(listen, advertise, tls_cert, tls_key)


Game = Annotated["Flags", _Group(_game)]
Workers = Annotated["Jobs", _Group(_workers)]
Listening = Annotated["Listen", _Group(_listening)]


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer is to see it, with each group's own flags in the group's place."""
    builders: dict[str, Callable[..., Any]] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        group = getattr(parameter.annotation, "__metadata__", [None])[0]
        if isinstance(group, _Group):
            builders[name] = group.build
            parameters += inspect.signature(group.build).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def call(**given: Any) -> None:
        for name, build in builders.items():
            given[name] = build(
                **{key: given.pop(key) for key in inspect.signature(build).parameters}
            )
        command(**given)

    spread = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    call.__dict__["__signature__"] = inspect.Signature(spread)
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return call


def read_options(assignments: list[str] | None, holes: int | None = None) -> dict[str, Any]:
    """The rule options given by `--set` and `--holes`."""
    from ninehole.rules.checks import RulesError
    from ninehole.rules.options import merge_options
    from ninehole_server.util.toml_values import read_assignment

    try:
        options = merge_options(*map(read_assignment, assignments or ()))
    except (RulesError, InputError) as error:
        raise InputError(f"--set: {error}") from None
    try:
        return merge_options(options, {} if holes is None else {"holes": holes})
    except RulesError as error:
        raise InputError(f"--{error}") from None


Log = Annotated[bool, typer.Option("--log", help="Print plain lines, as on a pipe.")]
Pace = Annotated[
    float,
    typer.Option(
        metavar="SECONDS",
        show_default=False,
        help="Play one table at a time, this slowly, and show it.",
    ),
]
Rounds = Annotated[
    str | None,
    typer.Option(
        metavar="N|auto",
        help="Deals for each table of bots, or until the order is known. By default, 50.",
    ),
]
MaxRounds = Annotated[int | None, typer.Option(metavar="N", help="For auto. By default, 1000.")]
SkipBroken = Annotated[
    bool, typer.Option("--skip-broken", help="List entries that do not load, and leave them out.")
]
