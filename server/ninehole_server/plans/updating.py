"""Adding late entries, new versions and more rounds to a stored tournament."""

import contextlib
import os
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from sqlmodel import Session, col, func, select

from ninehole_server.config.contest import Contest
from ninehole_server.config.flags import Flags
from ninehole_server.config.schema import Settings
from ninehole_server.formats import format_of
from ninehole_server.intake.arguments import GivenBot
from ninehole_server.intake.identical import identical_groups
from ninehole_server.intake.locating import is_sample
from ninehole_server.intake.people import Members
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.intake.rosters import Roster, RosterRow, read_roster
from ninehole_server.model.bots import BotVersion, Entrant, is_folder, split_version
from ninehole_server.model.kinds import RunTerms
from ninehole_server.model.people import NOTHING_SENT, Intake, LeftOut, Member
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.planning import (
    is_tournament_file,
    plan_tournament,
    read_settings,
    require_playable,
    with_flags,
)
from ninehole_server.store.authors import authors_in
from ninehole_server.store.database import Database
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Entry, Tournament, Version
from ninehole_server.store.tournaments import find_tournament, plan_of
from ninehole_server.store.versions import as_stored, number_for
from ninehole_server.util.errors import InputError

Replacing = Literal["all", "people", "none"]
"""Whose new versions take the place of their earlier ones."""


def update(
    arguments: Sequence[GivenBot],
    flags: Flags,
    replacing: Replacing,
    store: Database,
    stored: StoredTournament,
    old: Plan,
) -> Plan:
    """Make the plan again, from its first arguments or from these, and add whatever is new."""
    if old.practice:
        raise InputError(f"a {old.format} cannot be updated: start a new one")
    if old.in_arena:
        raise InputError("a round of an arena cannot be updated")
    if format_of(old).only_pairs:
        raise InputError(
            f"a {old.format} pairs bots by their results, so it cannot be updated. "
            "To update another tournament, add --tournament ID"
        )
    first = _terms(old)
    flags = replace(flags, skip_broken=flags.skip_broken or first.skip_broken)
    adds_bots = arguments and not is_tournament_file(arguments[0], alone=len(arguments) == 1)
    from_python = not arguments and first.arguments is None  # It cannot be read again.
    new = (_with_bots if adds_bots or from_python else _plan_again)(arguments, flags, old)
    for setting in ("format", "seats", "rules"):
        if getattr(new, setting) != getattr(old, setting):
            raise InputError(f"an update cannot change the {setting}: run a new tournament")
    if new.terms != old.terms:
        raise InputError('an update cannot turn rounds = "auto" on or off, or change its terms')
    if new.rounds < old.rounds:
        raise InputError(f"an update cannot lower the rounds, from {old.rounds} to {new.rounds}")
    with store.reading() as session:
        has_erased = any(authors_in(session)[each.author].deleted for each in old.intake.members)
    if has_erased or stored.deleted:
        new = _without_the_deleted(new, stored, read_again=not adds_bots)
    if roster := [member for member in new.intake.members if member.on_roster]:
        with store.writing() as session:  # So that the old plan and the new have the same names.
            authors_in(session).enrol(roster)
            old = plan_of(session, find_tournament(session, str(stored.id)))
    # A bot that was named to an update is later than what the first arguments still hold of it.
    named = {each.bot.name for each in old.entrants if each.bot.hash in first.named_later}
    with store.reading() as session:
        new = _under_present_names(session, new)
        added = _new_entrants(session, old, new, replacing, set() if adds_bots else named)
        if not arguments:
            _refuse_a_later_weeks_work(session, added, stored.id)
    changed = {entrant.bot.name for entrant in added}
    named = named | changed if adds_bots else named - changed
    if not adds_bots:
        left_out = tuple(each for each in new.intake.left_out if each.name not in named)
        new = replace(new, intake=replace(new.intake, left_out=left_out))
    members = _all_members(old, new, changed)
    entrants = *old.entrants, *_in_place_of_the_carried(added, old, members)
    later = {*first.named_later, *(each.bot.hash for each in added)}
    later &= {each.bot.hash for each in entrants if each.bot.name in named}
    kind = replace(_terms(new), named_later=tuple(sorted(later)))
    plan = replace(old, entrants=entrants, limits=new.limits, kind=kind)
    identical = identical_groups(each for each in entrants if each.name not in plan.replaced)
    left_out = _still_left_out(old, new, members, read_again=not (adds_bots or from_python))
    intake = Intake(members, left_out, identical)
    plan = replace(plan, intake=intake, skip_broken=flags.skip_broken, warnings=new.warnings)
    plan = replace(plan, refuse_copies=kind.refuse_copies)
    if added or new.rounds > old.rounds:
        # The secret of a tournament that is over may have been exported.
        secret = secrets.token_bytes(32) if stored.finished else old.secret
        plan = replace(plan, rounds=new.rounds, secret=secret, earlier=old.extensions)
    return require_playable(plan)


def _terms(plan: Plan) -> RunTerms:
    assert isinstance(plan.kind, RunTerms)
    return plan.kind


def _refuse_a_later_weeks_work(session: Session, added: list[Entrant], tournament: int) -> None:
    """Canvas gives each download the same name, so the next week's may have taken its place."""
    for bot in (entrant.bot for entrant in added if entrant.bot.of_a_person):
        first_played = select(func.min(Entry.tournament_id)).join(Version).join(Tournament)
        same = Version.hash == bot.hash, ~col(Tournament.practice)
        if (first := session.exec(first_played.where(*same)).one()) and first > tournament:
            raise InputError(
                f"the files that tournament {tournament} was run from now hold the work of "
                f"tournament {first}, such as {bot.name}'s. "
                "To add late work, name it after --update"
            )


def _without_the_deleted(new: Plan, stored: StoredTournament, read_again: bool) -> Plan:
    """A download may still hold their files. Their code shows whose those are, if it ever played.
    If not, they seem to be somebody new who is not on the roster."""
    entries, intake = stored.entries.values(), new.intake
    erased = {entry.hash for entry in entries if entry.deleted}
    gone = {entrant.bot.name for entrant in new.entrants if entrant.bot.hash in erased}
    if read_again:
        gone |= {member.bot for member in intake.members if not member.on_roster}
    gone -= {entry.bot for entry in entries}
    gone -= {member.bot for member in intake.members if member.sender.author is not None}
    members = tuple(member for member in intake.members if member.bot not in gone)
    left_out = tuple(each for each in intake.left_out if each.name not in gone)
    entrants = tuple(entrant for entrant in new.entrants if entrant.bot.name not in gone)
    return replace(new, entrants=entrants, intake=Intake(members, left_out))


def _under_present_names(session: Session, plan: Plan) -> Plan:
    """A file may still have the name that its bot had before a rename or a merge. It may also be
    a stored version under a new name."""

    def present(name: str) -> str:
        author = authors_in(session).named(name)
        return author.name if author else name

    entrants = []
    for each in plan.entrants:
        was, now = each.bot.name, present(each.bot.name)
        name = now + each.name.removeprefix(was) if each.name.startswith(was) else each.name
        author = authors_in(session).named(now)
        bot = as_stored(session, replace(each.bot, name=now), author.id if author else None)
        entrants.append(replace(each, name=name, bot=bot))
    left_out = tuple(each._replace(name=present(each.name)) for each in plan.intake.left_out)
    return replace(plan, entrants=tuple(entrants), intake=replace(plan.intake, left_out=left_out))


def _with_bots(arguments: Sequence[GivenBot], flags: Flags, old: Plan) -> Plan:
    if (file := _terms(old).roster) and os.path.exists(file):
        roster = read_roster(Path(file))
    else:
        roster = Roster([_row_of(member) for member in old.intake.members if member.on_roster])
    members = Members(flags.database, roster, earlier=old.intake)
    reader = EntrantReader(flags.database, old.limits, flags.skip_broken, members)
    entrants = tuple(reader.named(arguments))
    settings = with_flags(with_flags(Settings(), replace(flags, settings=_rounds_of(old))), flags)
    return replace(
        old,
        entrants=entrants,
        rounds=settings.most_rounds,
        terms=replace(old.terms, auto=settings.terms.auto),
        intake=reader.intake(entrants, is_late_work=True),
        warnings=tuple(members.warnings),
    )


def _row_of(member: Member) -> RosterRow:
    groups = (member.team.name,) if member.team else ()
    return RosterRow(replace(member, team=None), (member.id,), groups)


def _bots_sent(plan: Plan) -> set[str]:
    return {*(each.bot.name for each in plan.entrants), *(each.name for each in plan.intake.broken)}


def _still_left_out(
    old: Plan, new: Plan, members: Sequence[Member], read_again: bool
) -> tuple[LeftOut, ...]:
    """An earlier cause stands until its entrant sends something else."""
    sent = _bots_sent(new)
    earlier = [each for each in old.intake.broken if each.name not in sent]
    if read_again:  # A stray file may have been removed.
        with_ids = {member.bot for member in old.intake.members if member.id}
        earlier = [each for each in earlier if each.name in with_ids]
    missing = {each.name: each for each in old.intake.left_out if each.missing}
    for each in (each for each in new.intake.left_out if each.missing):
        # Late work can raise a doubt about who is missing, but cannot settle an earlier one.
        was_voided = each.name in missing and missing[each.name].was_voided
        if not was_voided and (
            read_again or each.name not in missing or each.cause != NOTHING_SENT
        ):
            missing[each.name] = each
    known = {*sent, *(each.bot.name for each in old.entrants), *(each.name for each in earlier)}
    without = {member.bot for member in members} - known
    return *earlier, *new.intake.broken, *(e for e in missing.values() if e.name in without)


def _all_members(old: Plan, new: Plan, changed: set[str]) -> tuple[Member, ...]:
    """People stay with their team, or with their own bot, if the update says nothing of it."""
    members = {member.identity: member for member in old.intake.members}
    not_sent_again = _bots_sent(old) - _bots_sent(new)
    for member in new.intake.members:
        before = members.get(member.identity, member)
        if member.bot not in changed:
            member = replace(member, late=before.late)
            if before.bot in not_sent_again and (before.team or member.team):
                member = replace(member, bot=before.bot, team=before.team)
        if member.bot == before.bot:  # The store clears this if their late work is accepted.
            member = replace(member, carried_from=before.carried_from)
        members[member.identity] = member
    return tuple(members.values())


def _in_place_of_the_carried(
    added: list[Entrant], old: Plan, members: Sequence[Member]
) -> list[Entrant]:
    """A bot that was carried over stops when all its people have late work under another name, as
    when they have formed a team."""
    bots_now = {member.identity: member.bot for member in members}
    successors = {
        member.bot: bots_now[member.identity]
        for member in old.intake.members
        if member.carried_from and member.bot not in bots_now.values()
    }
    ended = defaultdict(list)
    for entrant in (each for each in old.entrants if each.name not in old.replaced):
        ended[successors.get(entrant.bot.name)].append(entrant.name)
    return [replace(each, replaces=(*each.replaces, *ended[each.bot.name])) for each in added]


def _plan_again(arguments: Sequence[GivenBot], flags: Flags, old: Plan) -> Plan:
    """The first run's flags still apply. So do its rounds, unless a flag or edit changes them."""
    source = _terms(old)
    flags = replace(flags, database=flags.database.absolute(), contest=Contest(source.contest))
    kept = {key: value for key, value in source.flags.items() if not key.endswith("rounds")}
    if old.limits.sandbox or "trusted" in flags.settings:
        kept |= {"sandbox": old.limits.sandbox, "trusted": old.limits.trusted}
    with contextlib.chdir(Path() if arguments else _first_folder(source, flags.database)):
        arguments = arguments or source.arguments or ()
        _, written = read_settings(arguments, flags)
        if [written.rounds, written.max_rounds] == source.rounds:
            kept |= _rounds_of(old)
        kept |= flags.settings
        first_rules: dict[str, Any] = {"preset": source.preset, "options": source.options}
        flags = replace(flags, settings=kept, **first_rules)
        return plan_tournament(arguments, flags, is_update=True)


def _first_folder(source: RunTerms, database: Path) -> Path:
    """The folder in which to read the first run's arguments again.

    A file that has moved is suggested and not taken: bots that are added by mistake stay for good.
    """
    folder, arguments = Path(source.folder), source.arguments or []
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
    session: Session, old: Plan, new: Plan, replacing: Replacing, named_later: set[str]
) -> list[Entrant]:
    """A new version of a bot is named by its number, as in `mine@2`."""
    entered, read = {each.name: _identity_of(each.bot) for each in old.entrants}, _terms(old).read
    unclaimed = {name: version for name, version in entered.items() if name not in old.replaced}
    versions = [_identity_of(each.bot) for each in new.entrants]
    people = {each.bot.name for each in (*old.entrants, *new.entrants) if each.bot.of_a_person}

    def replaces(bot: str) -> bool:
        return replacing == "all" or (replacing == "people" and bot in people)

    # To replace these, a version that has already played beside them is entered again.
    outdated = {v[0] for v in unclaimed.values() if replacing == "all" and v not in versions}
    added, seats = [], old.seat_names
    taken = {*old.names, *seats.values()}
    for entrant, version in zip(new.entrants, versions, strict=True):
        if version[0] in named_later and (entrant.bot.hash in read or version in entered.values()):
            continue
        same = [name for name, known in unclaimed.items() if known == version]
        if same and version[0] not in outdated:
            del unclaimed[same[0]]
            continue
        name, seat, author = entrant.name, "", authors_in(session).named(entrant.bot.name)
        number = number_for(session, entrant.bot, author.id if author else None)
        while name in taken or seat in taken:
            name = f"{entrant.name}@{number}"
            if first := seats.get(
                entrant.name
            ):  # A gauntlet knows its first bot's versions by this.
                seat = f"{split_version(first)[0]}@{number}"
            number += 1
        taken |= {name, seat or name}
        added.append(replace(entrant, name=name, seat=seat))
    for at, entrant in enumerate(added):
        if replaces(entrant.bot.name):
            earlier = [name for name, (bot, _) in unclaimed.items() if bot == entrant.bot.name]
            added[at] = replace(entrant, replaces=tuple(earlier))
            unclaimed = {name: known for name, known in unclaimed.items() if name not in earlier}
    return added


def _identity_of(bot: BotVersion) -> tuple[str, str]:
    """Some stored versions lack their empty folders, and must not be entered twice for that."""
    files = {path: file for path, file in bot.files.items() if not is_folder(path)}
    return bot.name, replace(bot, files=files).hash
