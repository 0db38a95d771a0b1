"""What a kit tells students about a contest. Nothing else in the host's files reaches it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ninehole._kit_files import CONTEST_FILE
from ninehole.rules.options import Rules, options_of
from ninehole.rules.spelling import plain_choice
from ninehole_server.config.contest import GAME_KEYS, Contest, is_contest_file
from ninehole_server.config.flags import Flags
from ninehole_server.config.rules import read_rules
from ninehole_server.config.schema import (
    ArenaSettings,
    ContestSettings,
    Settings,
    in_file,
    validate,
)
from ninehole_server.config.toml_files import read_toml
from ninehole_server.plans.planning import with_flags
from ninehole_server.util.errors import prefix_errors


@dataclass(frozen=True, kw_only=True)
class KitTerms:
    settings: Mapping[str, Any]
    """The keys of the kit's ninehole.toml, but for its `[rules]`."""
    rules_table: Mapping[str, Any]
    rules: Rules
    marks: Mapping[str, float]
    is_arena: bool
    has_roster: bool
    deadline: int | None


def read_kit_terms(file: Path | None, flags: Flags, for_an_arena: bool) -> KitTerms:
    """The file is a tournament's or an arena's. The flags win over it, and it over the contest."""
    written: dict[str, Any] = {}
    if file and not (flags.contest.written and is_contest_file(file)):
        validate(ContestSettings, written := read_toml(file), in_file(file))
    defaults = flags.contest if written else flags.contest.as_an_arena()
    contest = Contest(defaults.defaults(ContestSettings, written) | written)
    # In ninehole.toml a roster may be for a class. Any other file with a roster and no bots is
    # only of use to an arena.
    has_arena_roster = file and file.name != CONTEST_FILE and contest.settings.roster
    is_arena_file = "bots" not in written and (contest.describes_an_arena or has_arena_roster)
    model = ArenaSettings if for_an_arena or is_arena_file else Settings
    return kit_terms(model(**contest.defaults(model)), flags, f"{file}: rules" if file else "")


def kit_terms(settings: Settings | ArenaSettings, flags: Flags, place: str = "") -> KitTerms:
    """The `place` starts an error about the rules."""
    game = with_flags(Settings(**settings.model_dump(include={*GAME_KEYS})), flags)
    with prefix_errors(place):
        rules = read_rules(game.rules, game.seats, flags.preset, flags.options)
    preset = plain_choice(flags.preset or game.rules.get("preset", "six"))
    chosen = {*game.rules, *flags.options}
    options = {key: value for key, value in options_of(rules).items() if key in chosen}
    # Each is written out, as the defaults of an arena are not those of a student's `check`.
    keys = {key: getattr(game, key) for key in GAME_KEYS if key != "rules"}
    keys |= {"time_bank": game.limits.time_bank, "refuse_copies": settings.refuse_copies}
    return KitTerms(
        settings=_without_none({"name": settings.name} | keys),
        rules_table=_without_none({"preset": preset} | options),
        rules=rules,
        marks=settings.marks,
        is_arena=isinstance(settings, ArenaSettings),
        has_roster=bool(settings.roster),
        deadline=settings.deadline if isinstance(settings, ArenaSettings) else None,
    )


def _without_none(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}
