"""The matches of a plan, in the order in which they are judged."""

from collections.abc import Iterator

from ninehole.rules.dealing import Deal
from ninehole_server.plan import Plan
from ninehole_server.records import Fixture
from ninehole_server.runner.runner import MAX_PROCESSES
from ninehole_server.scheduler import round_robin


def count_matches(plan: Plan) -> int:
    if plan.format == "match":
        return 1
    return round_robin.count_matches(len(plan.entrants), plan.seats, plan.rounds)


def fixtures_of(plan: Plan) -> Iterator[Fixture]:
    """They are made as they are needed."""
    names = [entrant.name for entrant in plan.entrants]
    if plan.format == "match":  # The first bot named takes seat 0.
        deal = Deal.of(plan.secret, 0, 0, names)
        yield Fixture.of(deal, deal.seating(0).index(names[0]))
        return
    for round, table in round_robin.deals(names, plan.seats, plan.rounds, MAX_PROCESSES):
        deal = Deal.of(plan.secret, 0, round, table)
        for rotation in range(plan.seats):
            yield Fixture.of(deal, rotation)
