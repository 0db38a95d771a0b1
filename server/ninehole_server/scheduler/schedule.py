"""The matches of a plan, in the order in which they are judged."""

from collections.abc import Iterator
from dataclasses import replace

from ninehole.rules.dealing import Deal
from ninehole_server.plan import Plan, matches_a_duel_deal
from ninehole_server.records import Fixture, Pairing
from ninehole_server.runner.runner import MAX_PROCESSES
from ninehole_server.scheduler import round_robin


def count_matches(plan: Plan) -> int:
    if plan.format == "match":
        return 1
    if plan.format == "duel":
        return plan.rounds * matches_a_duel_deal(len(plan.entrants))
    return round_robin.count_matches(len(plan.entrants), plan.seats, plan.rounds)


def fixtures_of(plan: Plan) -> Iterator[Fixture]:
    """They are made as they are needed."""
    names = [entrant.name for entrant in plan.entrants]
    if plan.format == "match":  # The first bot named takes seat 0.
        deal = Deal.of(plan.secret, 0, 0, names)
        yield Fixture.of(deal, deal.seating(0).index(names[0]))
    elif plan.format == "duel":
        for round in range(plan.rounds):
            for rotation in range(matches_a_duel_deal(len(names))):
                yield _duel_fixture(plan, round, rotation)
    else:
        for round, table in round_robin.deals(names, plan.seats, plan.rounds, MAX_PROCESSES):
            deal = Deal.of(plan.secret, 0, round, table)
            for rotation in range(plan.seats):
                yield Fixture.of(deal, rotation)


def fixture_of(plan: Plan, pairing: Pairing) -> Fixture:
    """The fixture that a stored match was played from."""
    if plan.format == "duel":
        return _duel_fixture(plan, pairing.round, pairing.rotation)
    deal = Deal.of(plan.secret, pairing.stage, pairing.round, pairing.seats)
    return Fixture.of(deal, pairing.rotation)


def _duel_fixture(plan: Plan, round: int, rotation: int) -> Fixture:
    """In the second half of a deal's rotations, the second bot gets the first's cards and `rng`.

    Those have numbers of their own, so that no process of a rival sees the deal twice.
    """
    first, second, *rivals = (entrant.name for entrant in plan.entrants)
    deal = Deal.of(plan.secret, 0, round, [first, *(rivals or [second])])
    half = matches_a_duel_deal(len(plan.entrants)) // 2
    fixture = Fixture.of(deal, rotation % half)
    if rotation < half:
        return fixture
    seats = tuple({first: second, second: first}.get(name, name) for name in fixture.pairing.seats)
    return replace(fixture, pairing=replace(fixture.pairing, rotation=rotation, seats=seats))
