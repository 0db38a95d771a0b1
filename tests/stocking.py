"""Put tournaments straight into a store, with no bot processes."""

import random
from dataclasses import replace

from ninehole import Rules
from ninehole.rules import actions
from ninehole.rules.dealing import Deal
from ninehole.rules.options import for_seats
from ninehole.rules.scoring import find_places
from ninehole_server.model.bots import BotVersion, Entrant
from ninehole_server.model.matches import Limits, MatchSpec
from ninehole_server.model.tournaments import Plan
from ninehole_server.referee.table import Table
from ninehole_server.store import tournaments
from ninehole_server.store.database import open_database
from ninehole_server.store.matches import save_matches


def plan_for(names, seats=2, rules=None, **changes):
    bots = (BotVersion(name=name, params={}, files={}, origin="", command=("x",)) for name in names)
    plan = Plan(
        name="Club open",
        format="round-robin",
        seats=seats,
        rounds=1,
        rules=for_seats(rules or Rules(), seats),
        limits=Limits(),
        entrants=tuple(Entrant(bot.name, bot) for bot in bots),
        secret=bytes(range(32)),
        seeded=False,
        rated=True,
    )
    return replace(plan, **changes)


def played(plan, bots, round=0, rotation=0, causes=()):
    """A match of random moves, the first of which are faults with these causes."""
    spec = MatchSpec.of(Deal.of(plan.secret, 0, round, bots), rotation)
    table, rng = Table(spec, plan.rules, plan.limits), random.Random(round)
    for cause in causes:
        table.play(cause)
    while not table.match.over:
        table.play(rng.choice(list(actions.split(table.match.hole.menu.codes))))
    return table.record()


def scored(plan, totals, round=0, rotation=0, like=None, **changes):
    """A match with those totals by bot. It has the moves of `like`, whatever they would score."""
    match_key = MatchSpec.of(Deal.of(plan.secret, 0, round, totals), rotation).key
    by_seat = tuple(totals[bot] for bot in match_key.seats)
    record = like or played(plan, totals, round, rotation)
    places = find_places(by_seat, changes.get("forfeits", ()))
    return replace(record, key=match_key, totals=by_seat, places=places, **changes)


def stock(path, plan, records, finished=True, withdrawn=None):
    with open_database(path, "create") as store, store.writing() as session:
        tournament = tournaments.begin_session(
            session, None, plan, len(records) + 10 * (not finished)
        )
        save_matches(session, tournament, records)
        for name, reason in (withdrawn or {}).items():
            tournaments.update_entry(session, tournament, name, withdrawn=reason)
        if finished:
            tournaments.mark_finished(session, tournament)
