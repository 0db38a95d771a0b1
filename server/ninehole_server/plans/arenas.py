"""Reads an arena's file, and the bots that are uploaded to it."""

import contextlib
import logging
import os
from dataclasses import dataclass, replace
from pathlib import Path

from ninehole._languages import BY_ENDING
from ninehole._packing import MAX_FILES, MAX_UNPACKED
from ninehole.rules.options import Rules
from ninehole.rules.spelling import plain_choice
from ninehole_server.config.contest import GAME_KEYS, Contest, is_contest_file
from ninehole_server.config.rules import read_rules
from ninehole_server.config.schema import ArenaSettings, Settings, in_file, validate
from ninehole_server.config.toml_files import find_path, read_toml
from ninehole_server.intake.archives import Allowance
from ninehole_server.intake.arguments import BotWithKeys
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.intake.rosters import read_roster
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.marks import Marks
from ninehole_server.model.matches import Limits
from ninehole_server.model.people import Member
from ninehole_server.util.errors import InputError, prefix_errors
from ninehole_server.util.text import one_line

UPLOAD_ENDINGS = ".py", ".zip", ".ipynb", *BY_ENDING


@dataclass(frozen=True)
class ArenaSpec:
    settings: ArenaSettings
    seats: int
    rules: Rules
    limits: Limits
    anchors: tuple[BotVersion, ...]
    roster: tuple[Member, ...]
    roster_file: str | None = None
    marks: Marks | None = None


def read_arena(
    file: Path, database: Path, trust: bool = False, contest: Contest | None = None
) -> ArenaSpec:
    """The `contest` gives the keys that the file leaves out. The file may be the contest's own."""
    contest, locate = contest or Contest(), in_file(file)
    if contest.written and is_contest_file(file):
        contest, written = contest.as_an_arena(), {}
    else:
        written = read_toml(file)
    if "bots" in written:
        raise InputError(
            f"{file} lists bots, as a tournament's file does. Try: ninehole run {file}"
        )
    settings = validate(ArenaSettings, contest.defaults(ArenaSettings, written) | written, locate)
    with prefix_errors(locate("rules")):
        rules = read_rules(settings.rules, settings.seats)
    if bool(settings.join_key) == bool(settings.roster):
        raise InputError(
            f'{file}: say who may join, by join_key = "a word" or by roster = "class.csv"'
        )
    trusted = trust or settings.trusted
    game = Settings(
        **settings.model_dump(include={*GAME_KEYS}), sandbox=not trusted, trusted=trusted
    )
    reader = EntrantReader(database.absolute(), game.limits, private=[file.absolute()])
    named = set(map(plain_choice, settings.anchors))
    wanted = [*settings.anchors, *(sample for sample in settings.marks if sample not in named)]
    with prefix_errors(locate("anchors")), contextlib.chdir(file.parent):
        anchors = tuple(replace(e.bot, name=e.name) for e in reader.named(wanted))
        for anchor in anchors:
            anchor.require_copy()
    spec = ArenaSpec(settings, game.seats, rules, game.limits, anchors, ())
    own_marks = Marks(settings.marks, file.name) if settings.marks else None
    spec = replace(spec, marks=own_marks if "marks" in written else contest.marks)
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
