"""The matches of a plan, in the order in which they are judged."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ninehole.rules.dealing import Deal
from ninehole_server.formats import format_of
from ninehole_server.formats.base import Draw, Format
from ninehole_server.plan import Plan, matches_a_duel_deal
from ninehole_server.records import Fixture, Pairing


def count_matches(plan: Plan) -> int:
    if plan.format == "match":
        return 1
    if plan.format == "duel":
        return plan.rounds * matches_a_duel_deal(len(plan.entrants))
    return format_of(plan).most_matches()


def steps_of(plan: Plan, format: Format, session: int) -> Iterator[Iterator[Fixture]]:
    """Fixtures are made as they are needed. `session` counts the hosts that have played it."""
    if plan.practice:
        return iter([practice_fixtures(plan)])
    return (_dealt(plan, draws, session) for draws in format.steps())


def practice_fixtures(plan: Plan) -> Iterator[Fixture]:
    if plan.format == "match":  # The first bot named takes seat 0.
        deal = Deal.of(plan.secret, 0, 0, plan.names)
        yield Fixture.of(deal, deal.seating(0).index(plan.names[0]))
        return
    for round in range(plan.rounds):
        for rotation in range(matches_a_duel_deal(len(plan.entrants))):
            yield _duel_fixture(plan, round, rotation)


def fixture_of(plan: Plan, pairing: Pairing) -> Fixture:
    """The fixture that a stored match was played from."""
    if plan.format == "duel":
        return _duel_fixture(plan, pairing.round, pairing.rotation)
    deal = Deal.of(plan.waves[pairing.wave].secret, pairing.stage, pairing.round, pairing.seats)
    return Fixture.of(deal, pairing.rotation, pairing.wave, pairing.redeal)


def _dealt(plan: Plan, draws: Iterable[Draw], session: int) -> Iterator[Fixture]:
    """A remote bot could remember cards, so it never gets the same ones twice."""
    guests, waves = set(plan.guests), plan.waves
    for stage, round, table, wave in draws:
        deal = Deal.of(waves[wave].secret, stage, round, table)
        for rotation in range(plan.seats):
            yield Fixture.of(deal, rotation, wave, 0 if guests.isdisjoint(table) else session)


def _duel_fixture(plan: Plan, round: int, rotation: int) -> Fixture:
    """In the second half of a deal's rotations, the second bot gets the first's cards and `rng`.

    Those have numbers of their own, so that no process of a rival sees the deal twice.
    """
    first, second, *rivals = plan.names
    deal = Deal.of(plan.secret, 0, round, [first, *(rivals or [second])])
    half = matches_a_duel_deal(len(plan.entrants)) // 2
    fixture = Fixture.of(deal, rotation % half)
    if rotation < half:
        return fixture
    seats = tuple({first: second, second: first}.get(name, name) for name in fixture.pairing.seats)
    return replace(fixture, pairing=replace(fixture.pairing, rotation=rotation, seats=seats))
