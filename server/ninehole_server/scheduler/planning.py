"""From a tournament file or a command line to a plan. All refusals but a bot's own are here."""

import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ninehole.rules.checks import MAX_SEATS, READERS, RulesError, shown
from ninehole.rules.dealing import secret_from_seed
from ninehole.rules.options import Rules, for_seats, merge_options
from ninehole.rules.spelling import unknown
from ninehole_server.bots import BotVersion, Entrant
from ninehole_server.errors import InputError
from ninehole_server.plan import Plan, matches_a_duel_deal
from ninehole_server.running import side_files
from ninehole_server.scheduler import round_robin
from ninehole_server.scheduler.arguments import BotArgument, distinct_names, read_bot
from ninehole_server.scheduler.entries import (
    USUAL_FIELD,
    Located,
    blaming,
    locate,
    suggest_path,
    take_snapshot,
)
from ninehole_server.scheduler.schema import MAX_ENTRANTS, MAX_NAME, Settings, validate
from ninehole_server.scheduler.toml_files import read_toml
from ninehole_server.store.database import open_database
from ninehole_server.store.versions import load_version
from ninehole_server.text import count, one_line

MAX_MATCHES = 100_000_000


@dataclass(frozen=True, kw_only=True)
class Flags:
    """What the command line says. It wins over the file."""

    database: Path
    settings: Mapping[str, Any] = field(default_factory=dict)
    preset: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    rated: bool = True


def plan_tournament(arguments: Sequence[str], flags: Flags) -> Plan:
    """The arguments are one tournament file, or bots. A lone bot faces the samples."""
    files = [text for text in arguments if _is_tournament_file(text)]
    if files and len(arguments) > 1:
        raise InputError(f"{files[0]} is a tournament file: give it alone, and list bots within it")
    if files:
        return _plan_file(Path(files[0]), flags)
    settings = (
        Settings(name="Round robin") if arguments else Settings(name="Sample tournament", rounds=25)
    )
    if len(arguments) < 2:
        arguments = [*arguments, *(sample for sample in USUAL_FIELD if sample not in arguments)]
    return _plan(_with_flags(settings, flags), entrants_named(arguments, flags), flags, place="")


def plan_match(arguments: Sequence[str], flags: Flags) -> Plan:
    """A table of the bots named, as practice. A lone bot faces `greedy`."""
    if len(arguments) == 1:
        arguments = [*arguments, "greedy"]
    return _plan_table("Match", entrants_named(arguments, flags), flags)


def plan_play(arguments: Sequence[str], flags: Flags) -> Plan:
    """A person takes seat 0."""
    rivals = entrants_named(arguments, flags)
    names = (name for name in ("player", "person", "human") if all(r.name != name for r in rivals))
    name = next(names, "player (you)")
    return _plan_table("Game", [Entrant(name, BotVersion.guest(name)), *rivals], flags)


def _plan_table(name: str, entrants: list[Entrant], flags: Flags) -> Plan:
    if len(entrants) > MAX_SEATS:
        raise InputError(f"a table has at most {MAX_SEATS} seats, and this needs {len(entrants)}")
    settings = _with_flags(Settings(name=name, rounds=1, seats=len(entrants)), flags)
    plan = _plan(settings, entrants, flags, place="")
    return replace(plan, format="match", practice=True, rated=False)


def plan_duel(arguments: Sequence[str], matches: int, flags: Flags) -> Plan:
    """The first two bots are compared, head to head or else in turn among the rest."""
    if len(arguments) - 1 > MAX_SEATS:
        raise InputError(f"--against: a table has room for {MAX_SEATS - 1} rivals at most")
    if matches > MAX_MATCHES:
        raise InputError(f"{matches:,} matches are more than the limit of {MAX_MATCHES:,}")
    settings = Settings(name="Duel", rounds=1, seats=max(2, len(arguments) - 1))
    plan = _plan(_with_flags(settings, flags), entrants_named(arguments, flags), flags, place="")
    rounds = -(-matches // matches_a_duel_deal(len(arguments)))
    return replace(plan, format="duel", rounds=rounds, practice=True, rated=False)


def plan_check(argument: str, flags: Flags) -> Plan:
    """The bot, and samples in the other seats. The deals are the same each time, by default."""
    settings = _with_flags(Settings(name="Check", rounds=1, seed="check", max_faults=1), flags)
    entrants = entrants_named([argument], flags)
    for sample in entrants_named(["greedy"] * (settings.seats - 1), flags):
        taken = sample.name == entrants[0].name
        entrants.append(replace(sample, name=f"{sample.name} (rival)") if taken else sample)
    return _plan(settings, entrants, flags, place="")


def _read_rules(written: Mapping[str, Any], flags: Flags, seats: int) -> Rules:
    options = dict(written)
    preset = options.pop("preset", "six")
    if not isinstance(preset, str):
        raise InputError(f'preset: must be a name such as "six", not {shown(preset)}')
    for key in options:
        if key in Settings.model_fields:
            raise InputError(f'"{key}" belongs at the top of the tournament file, above [rules]')
        if key not in READERS:
            raise InputError(unknown("option", key, ["preset", *READERS]))
    try:
        options = merge_options(options, flags.options)
        return for_seats(Rules.preset(flags.preset or preset, **options), seats)
    except RulesError as error:
        raise InputError(str(error)) from None


def _is_tournament_file(text: str) -> bool:
    path = Path(text)
    if os.path.isfile(path):
        return path.suffix.lower() != ".py" and path.name != "bot.toml"
    return path.suffix.lower() == ".toml" and "=" not in text


def _plan_file(file: Path, flags: Flags) -> Plan:
    if not os.path.exists(file):
        raise InputError(f'no such tournament file: "{file}"{suggest_path(file)}')
    data = {"name": one_line(file.stem)[:MAX_NAME]} | read_toml(file)
    settings = validate(Settings, data, lambda at: f"{file}: {at}" if at else str(file))
    places = [f"{file}: bots[{index}]" for index in range(len(settings.bots))]
    found: list[Located] = []
    for place, entry in zip(places, settings.bots, strict=True):
        with blaming(place):
            bot = locate(entry, file.parent)
            if bot.name in (names := [earlier.name for earlier in found]):
                raise InputError(
                    f'duplicate name "{bot.name}", which bots[{names.index(bot.name)}] has too. '
                    f'Give one its own, such as name = "{bot.name}-2"'
                )
        found.append(bot)
    bots = _snapshots(found, places, flags, also_barred=[file])
    entrants = [Entrant(bot.name, bot, place) for bot, place in zip(bots, places, strict=True)]
    return _plan(_with_flags(settings, flags), entrants, flags, str(file))


def entrants_named(texts: Sequence[str], flags: Flags) -> list[Entrant]:
    if len(texts) > MAX_ENTRANTS:
        raise InputError(f"there are {len(texts)} bots, and the limit is {MAX_ENTRANTS}")
    with blaming(""):
        arguments = [read_bot(text) for text in texts]
        on_disk = [locate(argument.entry, Path()) for argument in arguments if not argument.stored]
    copied = iter(_snapshots(on_disk, [""] * len(on_disk), flags))
    bots = [_stored(a, flags.database) if a.stored else next(copied) for a in arguments]
    return list(map(Entrant, distinct_names(arguments, bots), bots))


def _snapshots(
    found: list[Located], places: list[str], flags: Flags, also_barred: Sequence[Path] = ()
) -> list[BotVersion]:
    # The database holds the secret, and a tournament file may hold the seed.
    private = [Path(f"{flags.database}{end}") for end in ("", "-wal", "-shm")] + [*also_barred]
    private += side_files(flags.database)
    barred = {path.resolve() for path in private} | {b.own_path for b in found if b.own_path}
    bots = []
    for bot, place in zip(found, places, strict=True):
        with blaming(place):
            bots.append(take_snapshot(bot, barred))
    return bots


def _stored(argument: BotArgument, database: Path) -> BotVersion:
    assert argument.stored
    with blaming(argument.target), open_database(database) as store, store.reading() as session:
        bot = load_version(session, *argument.stored)
        if bot.in_place:
            raise InputError('it ran in place, so no copy was kept. List its "files" to keep one')
    return replace(bot, params={**bot.params, **argument.entry.params})


def _with_flags(settings: Settings, flags: Flags) -> Settings:
    given = validate(Settings, flags.settings, lambda key: "--" + key.replace("_", "-"))
    return settings.model_copy(update=given.model_dump(exclude_unset=True))


def _plan(settings: Settings, entrants: list[Entrant], flags: Flags, place: str) -> Plan:
    with blaming(place and f"{place}: rules"):
        rules = _read_rules(settings.rules, flags, settings.seats)
    with blaming(place):
        if len(entrants) < settings.seats:
            raise InputError(
                f"too few bots: a table has {settings.seats} seats, and "
                f"{count(len(entrants), 'bot')} {'is' if len(entrants) == 1 else 'are'} entered"
            )
        matches = round_robin.count_matches(len(entrants), settings.seats, settings.rounds)
        if matches > MAX_MATCHES:
            raise InputError(
                f"that makes {matches:,} matches, and the limit is {MAX_MATCHES:,}: "
                "use fewer rounds, seats or bots"
            )
    seeded = settings.seed is not None
    assert settings.name
    return Plan(
        name=settings.name,
        format=settings.format,
        seats=settings.seats,
        rounds=settings.rounds,
        rules=rules,
        limits=settings.limits,
        entrants=tuple(entrants),
        secret=secret_from_seed(settings.seed) if seeded else secrets.token_bytes(32),
        seeded=seeded,
        rated=flags.rated,
    )
