"""Adding late entries, new versions and more rounds to a stored tournament."""

import contextlib
import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlmodel import Session

from ninehole_server.config.flags import Flags
from ninehole_server.config.schema import Settings
from ninehole_server.formats import format_of
from ninehole_server.intake.arguments import GivenBot
from ninehole_server.intake.identical import identical_groups
from ninehole_server.intake.locating import is_sample
from ninehole_server.intake.people import Members
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.intake.rosters import RosterRow, read_roster
from ninehole_server.model.bots import BotVersion, Entrant, is_folder
from ninehole_server.model.intake import Intake, LeftOut, Member, id_key
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.planning import (
    is_tournament_file,
    plan_tournament,
    read_settings,
    require_playable,
    with_flags,
)
from ninehole_server.store.database import Database
from ninehole_server.store.members import names_in
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.store.versions import number_for
from ninehole_server.util.errors import InputError


def update(
    arguments: Sequence[GivenBot],
    flags: Flags,
    replacing: bool,
    store: Database,
    stored: StoredTournament,
    old: Plan,
) -> Plan:
    """Make the plan again, from its first arguments or from these, and add whatever is new.

    With `replacing`, a new version takes the place of its bot's earlier ones.
    """
    if old.practice:
        raise InputError(f"a {old.format} cannot be updated: start a new one")
    if old.in_arena:
        raise InputError("a round of an arena cannot be updated")
    if format_of(old).only_pairs:
        raise InputError(f"a {old.format} pairs bots by their results, so it cannot be updated")
    assert old.source
    flags = replace(flags, skip_broken=flags.skip_broken or old.source["skip_broken"])
    adds_bots = arguments and not is_tournament_file(arguments[0], alone=len(arguments) == 1)
    from_python = not arguments and old.source["arguments"] is None  # It cannot be read again.
    new = (_with_bots if adds_bots or from_python else _plan_again)(arguments, flags, old)
    for setting in ("format", "seats", "rules"):
        if getattr(new, setting) != getattr(old, setting):
            raise InputError(f"an update cannot change the {setting}: run a new tournament")
    if new.terms != old.terms:
        raise InputError('an update cannot turn rounds = "auto" on or off, or change its terms')
    if new.rounds < old.rounds:
        raise InputError(f"an update cannot lower the rounds, from {old.rounds} to {new.rounds}")

    # A bot that was named to an update is later than what the first arguments still hold of it.
    with store.reading() as session:
        named = set(map(names_in(session).current, old.source.get("named_later", ())))
        added = _new_entrants(session, old, new, replacing, set() if adds_bots else named)
    changed = {entrant.bot.name for entrant in added}
    named = named | changed if adds_bots else named - changed
    if not adds_bots:
        left_out = tuple(each for each in new.intake.left_out if each.name not in named)
        new = replace(new, intake=replace(new.intake, left_out=left_out))
    assert new.source
    entrants, source = (*old.entrants, *added), {**new.source, "named_later": sorted(named)}
    limits = replace(new.limits, sandbox=new.limits.sandbox or old.limits.sandbox)
    plan = replace(old, entrants=entrants, limits=limits, source=source)
    identical = identical_groups(each for each in entrants if each.name not in plan.replaced)
    left_out = _still_left_out(old, new)
    intake = Intake(_all_members(old, new, changed), left_out, identical)
    plan = replace(plan, intake=intake, skip_broken=flags.skip_broken, warnings=new.warnings)
    if len(entrants) > len(old.entrants) or new.rounds > old.rounds:
        # The secret of a tournament that is over may have been exported.
        secret = secrets.token_bytes(32) if stored.finished else old.secret
        plan = replace(plan, rounds=new.rounds, secret=secret, earlier=old.extensions)
    return require_playable(plan)


def _with_bots(arguments: Sequence[GivenBot], flags: Flags, old: Plan) -> Plan:
    assert old.source
    if (file := old.source.get("roster")) and os.path.exists(file):
        roster = read_roster(Path(file))
    else:
        roster = [RosterRow(m, (m.id,)) for m in old.intake.members if m.on_roster]
    members = Members(flags.database, roster)
    reader = EntrantReader(flags.database, old.limits.sandbox, flags.skip_broken, members)
    entrants = tuple(reader.named(arguments))
    settings = with_flags(with_flags(Settings(), replace(flags, settings=_rounds_of(old))), flags)
    return replace(
        old,
        entrants=entrants,
        rounds=settings.most_rounds,
        terms=replace(old.terms, auto=settings.terms.auto),
        intake=reader.intake(entrants),
        warnings=tuple(members.warnings),
    )


def _still_left_out(old: Plan, new: Plan) -> tuple[LeftOut, ...]:
    """An earlier cause stands until its entrant sends something else."""
    sent = {*(each.bot.name for each in new.entrants), *(each.name for each in new.intake.broken)}
    earlier = [each for each in old.intake.left_out if each.name not in sent]
    if new.source is not old.source:  # All was read again, so a stray file may have been removed.
        members = {member.bot for member in old.intake.members}
        earlier = [each for each in earlier if each.name in members]
    known = {*(each.bot.name for each in old.entrants), *(each.name for each in earlier)}
    return *earlier, *(e for e in new.intake.left_out if not (e.missing and e.name in known))


def _all_members(old: Plan, new: Plan, changed: set[str]) -> tuple[Member, ...]:
    members = {id_key(member.id): member for member in old.intake.members}
    for member in new.intake.members:
        before = members.get(id_key(member.id), member)
        members[id_key(member.id)] = (
            member if member.bot in changed else replace(member, late=before.late)
        )
    return tuple(members.values())


def _plan_again(arguments: Sequence[GivenBot], flags: Flags, old: Plan) -> Plan:
    """The first run's flags still apply. So do its rounds, unless a flag or edit changes them."""
    source, flags = old.source, replace(flags, database=flags.database.absolute())
    assert source
    kept = {key: value for key, value in source["settings"].items() if not key.endswith("rounds")}
    kept |= {"sandbox": True} if old.limits.sandbox else {}
    with contextlib.chdir(Path() if arguments else _first_folder(source, flags.database)):
        arguments = arguments or source["arguments"]
        _, written = read_settings(arguments, flags)
        if [written.rounds, written.max_rounds] == source["rounds"]:
            kept |= _rounds_of(old)
        kept |= flags.settings
        first_rules = {"preset": source["preset"], "options": source["options"]}
        return plan_tournament(arguments, replace(flags, settings=kept, **first_rules))


def _first_folder(source: Mapping[str, Any], database: Path) -> Path:
    """The folder in which to read the first run's arguments again.

    A file that has moved is suggested and not taken: bots that are added by mistake stay for good.
    """
    folder, arguments = Path(source["folder"]), source["arguments"]
    if len(arguments) == 1 and is_tournament_file(arguments[0], alone=False):
        if not os.path.exists(file := folder / arguments[0]):
            names = arguments[0], file.name
            places = (place / name for place in (Path(), database.parent) for name in names)
            found = next(filter(os.path.isfile, places), Path("NEW_FOLDER", file.name))
            raise InputError(
                f"the tournament's file is not at {file} any more. Name it after --update, "
                f'as in: --update "{found}"'
            )
    elif not os.path.isdir(folder) and not all(map(_needs_no_folder, arguments)):
        raise InputError(
            f"the tournament was run in {folder}, which is not there any more. Name its file or "
            "its bots after --update. Only bots that are new or changed are added"
        )
    return folder if os.path.isdir(folder) else Path()


def _needs_no_folder(argument: str) -> bool:
    return os.path.isabs(argument) or is_sample(argument.partition(":")[0])


def _rounds_of(plan: Plan) -> dict[str, Any]:
    if plan.terms.auto:
        return {"rounds": "auto", "max_rounds": plan.rounds}
    return {"rounds": plan.rounds}


def _new_entrants(
    session: Session, old: Plan, new: Plan, replacing: bool, named_later: set[str]
) -> list[Entrant]:
    """A new version of a bot is named by its number, as in `mine@2`."""
    current, replaced = names_in(session).current, old.replaced
    entered = {each.name: _identity_of(each.bot, each.bot.name) for each in old.entrants}
    unclaimed = {name: version for name, version in entered.items() if name not in replaced}
    versions = [_identity_of(each.bot, current(each.bot.name)) for each in new.entrants]
    # To replace these, a version that has already played beside them is entered again.
    outdated = {
        version[0] for version in unclaimed.values() if replacing and version not in versions
    }
    added, taken, read = [], set(old.names), (old.source or {}).get("read", ())
    for entrant, version in zip(new.entrants, versions, strict=True):
        if version[0] in named_later and (entrant.bot.hash in read or version in entered.values()):
            continue
        same = [name for name, known in unclaimed.items() if known == version]
        if same and version[0] not in outdated:
            del unclaimed[same[0]]
            continue
        name, number = entrant.name, number_for(session, entrant.bot)
        while name in taken:
            name, number = f"{entrant.name}@{number}", number + 1
        taken.add(name)
        added.append(replace(entrant, name=name))
    for at, entrant in enumerate(added if replacing else ()):
        earlier = [name for name, (bot, _) in unclaimed.items() if bot == current(entrant.bot.name)]
        added[at] = replace(entrant, replaces=tuple(earlier))
        unclaimed = {name: known for name, known in unclaimed.items() if name not in earlier}
    return added


def _identity_of(bot: BotVersion, name: str) -> tuple[str, str]:
    """Empty folders are left out. Release 0.1.0 stored none, and its bots must not enter twice."""
    files = {path: file for path, file in bot.files.items() if not is_folder(path)}
    return name, replace(bot, files=files).hash
