"""Adding late entries, new versions and more rounds to a stored tournament."""

import contextlib
import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ninehole_server.bots import Entrant
from ninehole_server.errors import InputError
from ninehole_server.formats import format_of
from ninehole_server.plan import Plan
from ninehole_server.scheduler.planning import Flags, plan_tournament, require_playable
from ninehole_server.store.database import Database
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.store.versions import number_for


def update(
    arguments: Sequence[str], flags: Flags, store: Database, stored: StoredTournament, old: Plan
) -> Plan:
    """Plan it again as it was first planned, or from these arguments, and take what is new."""
    if format_of(old).only_pairs:
        raise InputError(f"a {old.format} pairs bots by their results, so it cannot be updated")
    new = _plan_again(arguments, flags, old)
    for setting in ("format", "seats", "rules"):
        if getattr(new, setting) != getattr(old, setting):
            raise InputError(f"an update cannot change the {setting}: run a new tournament")
    if new.terms != old.terms:
        raise InputError('an update cannot turn rounds = "auto" on or off, or change its terms')
    if new.rounds < old.rounds:
        raise InputError(f"an update cannot lower the rounds, from {old.rounds} to {new.rounds}")

    entrants = (*old.entrants, *_newcomers(store, old, new))
    limits = replace(new.limits, sandbox=new.limits.sandbox or old.limits.sandbox)
    plan = replace(old, entrants=entrants, limits=limits, source=new.source, skipped=new.skipped)
    if len(entrants) > len(old.entrants) or new.rounds > old.rounds:
        secret = _next_secret(old) if stored.finished else old.secret
        plan = replace(plan, rounds=new.rounds, secret=secret, earlier=old.waves)
    return require_playable(plan)


def _plan_again(arguments: Sequence[str], flags: Flags, old: Plan) -> Plan:
    """The first run's flags hold, but the rounds that one set yield once the file's are edited."""
    source = old.source
    assert source
    settings = {**source["settings"], **flags.settings}
    settings |= {"sandbox": True} if old.limits.sandbox else {}
    again = replace(
        flags,
        database=flags.database.absolute(),
        settings=settings,
        preset=source["preset"],
        options=source["options"],
    )
    with contextlib.chdir(Path() if arguments else source["folder"]):
        new = plan_tournament(arguments or source["arguments"], again)
        assert new.source
        if new.source["rounds"] != source["rounds"] and "rounds" not in flags.settings:
            settings.pop("rounds", None)
            return plan_tournament(arguments or source["arguments"], again)
    return new


def _newcomers(store: Database, old: Plan, new: Plan) -> list[Entrant]:
    """A new version of a bot is named by its number, as in `mine@2`."""
    known = [(entrant.bot.name, entrant.bot.hash) for entrant in old.entrants]
    newcomers, taken = [], set(old.names)
    for entrant in new.entrants:
        if (version := (entrant.bot.name, entrant.bot.hash)) in known:
            known.remove(version)
            continue
        with store.reading() as session:
            name, number = entrant.name, number_for(session, entrant.bot)
        while name in taken:
            name, number = f"{entrant.name}@{number}", number + 1
        taken.add(name)
        newcomers.append(replace(entrant, name=name))
    return newcomers


def _next_secret(old: Plan) -> bytes:
    """The old one may have been exported. What came from a seed stays repeatable."""
    return hashlib.sha256(b"next" + old.secret).digest() if old.seeded else secrets.token_bytes(32)
