"""Reads an arena's file, and the bots that are uploaded to it."""

import contextlib
import logging
import os
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ninehole._languages import BY_ENDING
from ninehole._packing import MAX_FILES, MAX_UNPACKED
from ninehole.rules.options import Rules
from ninehole_server.config.flags import Flags
from ninehole_server.config.schema import Name, Settings, Strict, Word, as_text, validate
from ninehole_server.config.toml_files import find_path, read_toml
from ninehole_server.intake.archives import Allowance
from ninehole_server.intake.arguments import BotWithKeys
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.intake.rosters import read_roster
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.matches import Limits
from ninehole_server.model.people import Member
from ninehole_server.plans.planning import read_rules
from ninehole_server.util.errors import InputError, prefix_errors
from ninehole_server.util.text import one_line

UPLOAD_ENDINGS = ".py", ".zip", ".ipynb", *BY_ENDING
_USUAL_ANCHORS = ["greedy", "counter", "tactician", "champion"]
_AS_IN_A_TOURNAMENT = {
    "seats",
    "move_time",
    "time_bank",
    "start_time",
    "max_faults",
    "memory_limit",
}


def _time(value: object) -> object:
    """With no time zone, it is the host's local time."""
    with contextlib.suppress(ValueError, OverflowError):
        if isinstance(value, str) and ":" in value:
            value = datetime.fromisoformat(value)
        if isinstance(value, datetime):
            return int(value.timestamp())
    raise ValueError("must be a date with a time, such as 2027-03-01T18:00:00Z")


class ArenaSettings(Strict):
    name: Name = "Arena"
    join_key: Annotated[Name | None, BeforeValidator(as_text)] = None
    roster: Word | None = None
    anchors: Annotated[list[Word], Field(min_length=1, max_length=20)] = _USUAL_ANCHORS
    deadline: Annotated[int | None, BeforeValidator(_time)] = None
    elo_margin: Annotated[float, Field(ge=5, le=10_000)] = 30.0
    submissions_per_hour: Annotated[int, Field(ge=1)] = 20
    trusted: bool = False
    real_names: bool = False
    rules: dict[str, Any] = Field(default={})
    # These are checked as a tournament's are.
    seats: Any = 2
    move_time: Any = Limits().move_time
    time_bank: Any = None
    start_time: Any = 20.0
    max_faults: Any = Limits().max_faults
    memory_limit: Any = 1024


@dataclass(frozen=True)
class ArenaSpec:
    settings: ArenaSettings
    seats: int
    rules: Rules
    limits: Limits
    anchors: tuple[BotVersion, ...]
    roster: tuple[Member, ...]
    roster_file: str | None = None


def read_arena(file: Path, database: Path, trust: bool = False) -> ArenaSpec:
    def locate(at: str) -> str:
        return f"{file}: {at}" if at else str(file)

    written = read_toml(file)
    if "bots" in written:
        raise InputError(
            f"{file} lists bots, as a tournament's file does. Try: ninehole run {file}"
        )
    for key in written["rules"] if isinstance(written.get("rules"), dict) else ():
        if key in ArenaSettings.model_fields:
            raise InputError(f'{file}: "{key}" belongs at the top of the file, above [rules]')
    settings = validate(ArenaSettings, written, locate)
    if bool(settings.join_key) == bool(settings.roster):
        raise InputError(
            f'{file}: say who may join, by join_key = "a word" or by roster = "class.csv"'
        )
    shared = settings.model_dump(include=_AS_IN_A_TOURNAMENT)
    trusted = trust or settings.trusted
    game = validate(Settings, shared | {"sandbox": not trusted, "trusted": trusted}, locate)
    with prefix_errors(locate("rules")):
        rules = read_rules(settings.rules, Flags(database=database), game.seats)
    reader = EntrantReader(database.absolute(), game.limits, private=[file.absolute()])
    with prefix_errors(locate("anchors")), contextlib.chdir(file.parent):
        anchors = tuple(replace(e.bot, name=e.name) for e in reader.named(settings.anchors))
        for anchor in anchors:
            anchor.require_copy()
    spec = ArenaSpec(settings, game.seats, rules, game.limits, anchors, ())
    if settings.roster:
        path = find_path(file.parent, settings.roster)
        roster = read_roster(path)
        for warning in roster.warnings:
            logging.getLogger("ninehole").warning(one_line(warning))
        members = tuple(row.member for row in roster.rows)
        spec = replace(spec, roster=members, roster_file=os.path.abspath(path))
    return spec


def read_upload(file: Path, name: str, database: Path) -> BotVersion:
    """The file must be alone in its folder. No path of the host is kept, or named in an error."""

    def allowance() -> Allowance:
        return Allowance("an upload", MAX_FILES, MAX_UNPACKED)

    reader = EntrantReader(database, Limits(sandbox=True), allowance=allowance)
    try:
        entrants = reader.named([BotWithKeys(str(file), {"name": name})])
    except InputError as error:
        raise InputError(str(error).replace(f"{file.parent}{os.sep}", "")) from None
    bot = entrants[0].bot
    return replace(bot, origin=f"upload/{bot.folder_name}", confined=True, of_a_person=True)
