"""Finds the entrants of a tournament that play like a strong sample."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ninehole_server.model.people import LeftOut
from ninehole_server.model.tournaments import Plan
from ninehole_server.runner.likeness import with_likenesses
from ninehole_server.store.hosted import HostedStore
from ninehole_server.store.locks import private_paths
from ninehole_server.store.losses import Lost
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Version
from ninehole_server.store.versions import save_likenesses, with_stored_likenesses


def names_to_ask(plan: Plan, but: Container[str]) -> set[str]:
    """An arena asks about an upload as it checks it."""
    if plan.practice or plan.in_arena:
        return set()
    return {each.name for each in plan.entrants if each.bot.may_be_a_copy and each.name not in but}


async def asked(plan: Plan, names: set[str], db: Path, store: HostedStore | None) -> Plan:
    """With what is stored about those entrants' bots, or else with what they answer now."""
    if store:
        with store.reading() as session:
            known = [replace(e, bot=with_stored_likenesses(session, e.bot)) for e in plan.entrants]
        plan = replace(plan, entrants=tuple(known))
    return await with_likenesses(plan, names, private_paths(db))


def refusals_of_copies(plan: Plan, names: set[str]) -> dict[str, LeftOut]:
    return {
        each.name: LeftOut(each.name_if_refused, found.refusal, plays_like=found)
        for each in plan.entrants
        if each.name in names and (found := each.bot.plays_like(plan.rules, plan.seats))
    }


async def mark_copies(
    plan: Plan, names: set[str], store: HostedStore, stored: StoredTournament
) -> None:
    """If the database has been lost, the last save deals with that."""
    if store.database.watch.loss():
        return
    plan = await asked(plan, names, store.database.path, store)
    with suppress(Lost), store.database.writing() as session:
        for entrant in (each for each in plan.entrants if each.name in names):
            version = session.get_one(Version, stored.entries[entrant.name].version_id)
            save_likenesses(version, entrant.bot)
