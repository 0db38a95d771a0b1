"""Makes a plan from a tournament file or a command line. It checks all but the bots' code."""

import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ninehole._languages import BY_ENDING
from ninehole.rules.dealing import secret_from_seed
from ninehole_server.config.contest import Contest, is_contest_file
from ninehole_server.config.flags import Flags
from ninehole_server.config.rules import read_rules
from ninehole_server.config.schema import MAX_NAME, Settings, in_file, validate
from ninehole_server.config.toml_files import find_path, read_toml
from ninehole_server.formats import format_of
from ninehole_server.intake.archives import OTHER_ARCHIVES, is_zip
from ninehole_server.intake.arguments import GivenBot, split_params
from ninehole_server.intake.identical import identical_groups
from ninehole_server.intake.locating import DEFAULT_RIVALS, is_sample, suggest_path
from ninehole_server.intake.people import Members
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.intake.rosters import read_roster
from ninehole_server.model.bots import Entrant
from ninehole_server.model.kinds import RunTerms
from ninehole_server.model.marks import Marks
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.carrying_over import carry_over
from ninehole_server.util.errors import InputError, prefix_errors
from ninehole_server.util.text import count, one_line

MAX_MATCHES = 100_000_000
_BOT_ENDINGS = (".py", ".ipynb", ".zip", *BY_ENDING, *OTHER_ARCHIVES)


def plan_tournament(arguments: Sequence[GivenBot], flags: Flags, is_update: bool = False) -> Plan:
    """The arguments are one tournament file, or bots. A lone bot faces the samples.

    An update's plan is added to the stored one, which has the bots that were carried over.
    """
    if len(arguments) > 1:
        arguments = [each for each in arguments if not is_contest_file(each)]
    file, written = read_settings(arguments, flags)
    settings = with_flags(written, flags)
    roster, members = _read_members(settings, file, arguments, flags)
    private = [path for path in (file, roster) if path]
    reader = EntrantReader(flags.database, settings.limits, flags.skip_broken, members, private)
    texts = [argument for argument in arguments if isinstance(argument, str)]
    if file:
        entrants = reader.listed(file, settings.bots)
    else:
        rivals = [sample for sample in DEFAULT_RIVALS if sample not in arguments]
        entrants = reader.named(arguments, rivals, settings.carry_over)
    intake, marks = reader.intake(entrants), _marks_of(settings, file, flags)
    is_for_marks = bool(intake.members) or marks != flags.contest.marks
    if marks and settings.format == "round-robin" and is_for_marks:
        entrants += _samples_to_add(marks, entrants, flags)
    kind = replace(
        run_terms(texts if len(texts) == len(arguments) else None, written, flags),
        roster=os.path.abspath(roster) if roster and intake.has_roster else None,
        read=tuple(entrant.bot.hash for entrant in entrants),
        marks=marks,
        refuse_copies=settings.refuse_copies,
    )
    if settings.carry_over and not (reader.is_one_bot or is_update):
        entrants, intake = carry_over(flags.database, entrants, intake)
    intake = replace(intake, identical=identical_groups(entrants))
    if settings.format == "round-robin":
        entrants = _with_people_mixed(entrants)
    if marks and is_for_marks:
        members.warnings += _warnings_about_marks(settings)
    more = {"intake": intake, "skip_broken": flags.skip_broken, "warnings": (*members.warnings,)}
    return make_plan(settings, entrants, flags, str(file or ""), not is_update, kind=kind, **more)


def _is_one_file(arguments: Sequence[GivenBot]) -> bool:
    """Whether they are samples, and at most one other bot that cannot be a whole class's work."""
    own = [each for each in arguments if not (isinstance(each, str) and is_sample(each))]
    paths = [split_params(each)[0] for each in own if isinstance(each, str)]
    return len(own) < 2 and all(os.path.isfile(p) and not is_zip(Path(p)) for p in paths)


def _read_members(
    settings: Settings, file: Path | None, arguments: Sequence[GivenBot], flags: Flags
) -> tuple[Path | None, Members]:
    is_a_flag = "roster" in flags.settings
    is_the_contests = not is_a_flag and settings.roster == flags.contest.settings.roster
    if not settings.roster:
        return None, Members(flags.database)
    roster = find_path(file.parent if file and not is_a_flag else Path(), settings.roster)
    if is_the_contests and not (roster.exists() or file) and _is_one_file(arguments):
        return None, Members(flags.database)  # A student may have been given the file as it is.
    return roster, Members(flags.database, read_roster(roster), is_optional=is_the_contests)


def _marks_of(settings: Settings, file: Path | None, flags: Flags) -> Marks | None:
    if file is None or settings.marks == flags.contest.settings.marks:
        return flags.contest.marks
    return Marks(settings.marks, file.name) if settings.marks else None


def _warnings_about_marks(settings: Settings) -> list[str]:
    from ninehole_server.ratings.margins import FEWEST_DEALS  # Not at the top: numpy is slow.

    is_too_short = settings.seats == 2 and settings.most_rounds < FEWEST_DEALS
    return [f"Marks need at least {FEWEST_DEALS} rounds."] if is_too_short else []


def _samples_to_add(marks: Marks, entrants: Sequence[Entrant], flags: Flags) -> list[Entrant]:
    names = {entrant.name for entrant in entrants}
    return EntrantReader(flags.database).named([s for s in marks.by_sample if s not in names])


def _with_people_mixed(entrants: list[Entrant]) -> list[Entrant]:
    """A download is in the order of their real names, and the schedule would show that order."""
    people = iter(sorted((e for e in entrants if e.bot.of_a_person), key=lambda e: e.bot.hash))
    return [next(people) if entrant.bot.of_a_person else entrant for entrant in entrants]


def run_terms(arguments: list[str] | None, written: Settings, flags: Flags) -> RunTerms:
    return RunTerms(
        folder=os.getcwd(),
        arguments=arguments,
        rounds=[written.rounds, written.max_rounds],
        skip_broken=flags.skip_broken,
        flags=dict(flags.settings),
        contest=flags.contest.defaults(Settings),
        preset=flags.preset,
        options={k: dict(v) if isinstance(v, Mapping) else v for k, v in flags.options.items()},
    )


def read_settings(arguments: Sequence[GivenBot], flags: Flags) -> tuple[Path | None, Settings]:
    """The tournament file, if that is the argument, and the settings before any flag."""
    files = [str(each) for each in arguments if is_tournament_file(each, alone=len(arguments) == 1)]
    if not files:
        return None, _usual_settings(bool(arguments), flags)
    if len(arguments) > 1:
        raise InputError(f"{files[0]} is a tournament file: give it alone, and list bots within it")
    return Path(files[0]), _read_file(Path(files[0]), flags.contest)


def require_playable(plan: Plan) -> Plan:
    bots, format = len(plan.entrants), format_of(plan)
    if format.only_pairs and plan.seats != 2:
        raise InputError(f"a {plan.format} seats two bots at a table, not {plan.seats}")
    if format.only_pairs and plan.terms.auto:
        raise InputError(f'rounds = "auto" is for a round robin or a gauntlet, not a {plan.format}')
    if bots < plan.seats:
        left_out = "".join(f"\nLeft out: {problem}" for problem in plan.intake.broken)
        raise InputError(
            f"too few bots: a table has {plan.seats} seats, and "
            f"{count(bots, 'bot')} {'is' if bots == 1 else 'are'} entered{left_out}"
        )
    if (matches := format.most_matches()) > MAX_MATCHES:
        rounds = "max_rounds" if plan.terms.auto else "rounds"
        raise InputError(
            f"that makes {matches:,} matches, and the limit is {MAX_MATCHES:,}: "
            f"use fewer {rounds}, seats or bots"
        )
    return plan


def is_tournament_file(text: GivenBot, alone: bool) -> bool:
    """Among several bots, a file such as a README counts as a broken entry."""
    if not isinstance(text, str):
        return False
    path = Path(text)
    if os.path.isfile(path) and alone:
        return path.suffix.lower() not in _BOT_ENDINGS and path.name != "bot.toml"
    return path.suffix.lower() == ".toml" and "=" not in text and path.name != "bot.toml"


def _read_file(file: Path, contest: Contest) -> Settings:
    if not os.path.exists(file):
        raise InputError(f'no such tournament file: "{file}"{suggest_path(file)}')
    written = {"name": one_line(file.stem).strip()[:MAX_NAME] or "Tournament"} | read_toml(file)
    if is_contest_file(file) and "bots" not in written:
        raise InputError(f"{file} is used without being named. Name the bots, or a download")
    return validate(Settings, contest.defaults(Settings, written) | written, in_file(file))


def _usual_settings(with_bots: bool, flags: Flags) -> Settings:
    settings = Settings(**flags.contest.defaults(Settings))
    if not with_bots:
        rounds = settings.rounds if "rounds" in settings.model_fields_set else 20
        return settings.model_copy(update={"name": "Sample tournament", "rounds": rounds})
    name = settings.name or with_flags(settings, flags).format.replace("-", " ").capitalize()
    return settings.model_copy(update={"name": name})


def with_flags(settings: Settings, flags: Flags) -> Settings:
    given = validate(Settings, flags.settings, lambda key: "--" + key.replace("_", "-"))
    changes = given.model_dump(exclude_unset=True)
    if given.sandbox or given.trusted:  # Either flag wins over the other in a file.
        changes |= {"sandbox": given.sandbox, "trusted": given.trusted}
    settings = settings.model_copy(update=changes)
    if settings.sandbox and settings.trusted:
        raise InputError("the sandbox cannot be both on and off: give --sandbox or --trust")
    return settings


def make_plan(
    settings: Settings,
    entrants: list[Entrant],
    flags: Flags,
    place: str,
    is_whole: bool = True,
    **more: Any,
) -> Plan:
    with prefix_errors(place and f"{place}: rules"):
        rules = read_rules(settings.rules, settings.seats, flags.preset, flags.options)
    seeded = settings.seed is not None
    assert settings.name
    plan = Plan(
        name=settings.name,
        format=settings.format,
        seats=settings.seats,
        rounds=settings.most_rounds,
        terms=settings.terms,
        rules=rules,
        limits=settings.limits,
        entrants=tuple(entrants),
        secret=secret_from_seed(settings.seed) if seeded else secrets.token_bytes(32),
        seeded=seeded,
        rated=flags.rated,
        refuse_copies=settings.refuse_copies,
        **more,
    )
    with prefix_errors(place):
        if "max_rounds" in flags.settings and not plan.terms.auto:
            raise InputError("--max-rounds is for --rounds auto")
        return require_playable(plan) if is_whole else plan
