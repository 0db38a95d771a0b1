"""The matches of a plan, in the order in which they are judged."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ninehole.rules.dealing import Deal
from ninehole_server.formats import format_of
from ninehole_server.formats.base import Format, ScheduledDeal
from ninehole_server.model.matches import MatchKey, MatchSpec
from ninehole_server.model.tournaments import Plan, matches_a_duel_deal


def count_matches(plan: Plan) -> int:
    if plan.format == "match":
        return 1
    if plan.format == "duel":
        return plan.rounds * matches_a_duel_deal(len(plan.entrants))
    return format_of(plan).most_matches()


def steps_of(plan: Plan, format: Format, session: int) -> Iterator[Iterator[MatchSpec]]:
    """Fixtures are made as they are needed. `session` counts the hosts that have played it."""
    if plan.practice:
        return iter([practice_fixtures(plan)])
    return (_dealt(plan, draws, session) for draws in format.steps())


def practice_fixtures(plan: Plan) -> Iterator[MatchSpec]:
    if plan.format == "match":  # The first bot named takes seat 0.
        deal = Deal.of(plan.secret, 0, 0, plan.names)
        yield MatchSpec.of(deal, deal.seating(0).index(plan.names[0]))
        return
    for round in range(plan.rounds):
        for rotation in range(matches_a_duel_deal(len(plan.entrants))):
            yield _duel_fixture(plan, round, rotation)


def fixture_of(plan: Plan, match_key: MatchKey) -> MatchSpec:
    """The spec that a stored match was played from."""
    if plan.format == "duel":
        return _duel_fixture(plan, match_key.round, match_key.rotation)
    deal = Deal.of(
        plan.extensions[match_key.extension].secret,
        match_key.stage,
        match_key.round,
        match_key.seats,
    )
    return MatchSpec.of(deal, match_key.rotation, match_key.extension, match_key.redeal)


def _dealt(plan: Plan, draws: Iterable[ScheduledDeal], session: int) -> Iterator[MatchSpec]:
    """A remote bot could remember cards, so it never gets the same ones twice."""
    external_seats, extensions = set(plan.external_seats), plan.extensions
    for stage, round, table, wave in draws:
        deal = Deal.of(extensions[wave].secret, stage, round, table)
        for rotation in range(plan.seats):
            yield MatchSpec.of(
                deal, rotation, wave, 0 if external_seats.isdisjoint(table) else session
            )


def _duel_fixture(plan: Plan, round: int, rotation: int) -> MatchSpec:
    """In the second half of a deal's rotations, the second bot gets the first's cards and `rng`.

    Those have numbers of their own, so that no process of a rival sees the deal twice.
    """
    first, second, *rivals = plan.names
    deal = Deal.of(plan.secret, 0, round, [first, *(rivals or [second])])
    half = matches_a_duel_deal(len(plan.entrants)) // 2
    spec = MatchSpec.of(deal, rotation % half)
    if rotation < half:
        return spec
    seats = tuple({first: second, second: first}.get(name, name) for name in spec.key.seats)
    return replace(spec, key=replace(spec.key, rotation=rotation, seats=seats))
