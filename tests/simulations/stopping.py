"""Round robins with `rounds = "auto"`, between bots whose true Elo is known."""

from itertools import pairwise
from random import Random

from ninehole import Rules
from ninehole_server.formats import format_of
from ninehole_server.model.bots import BotVersion, Entrant
from ninehole_server.model.matches import Limits, Result
from ninehole_server.model.tournaments import Plan, StopTerms
from ninehole_server.ratings.fit import Fit
from ninehole_server.ratings.order import check_order, checkpoints
from ninehole_server.ratings.running_elo import expected_score
from ninehole_server.ratings.tally import Tally

SHARED_LUCK = 0.4  # The share of deals whose cards favour one seat in both matches.


def simulate(
    gap: float, terms: StopTerms, bots: int, most_rounds: int, seed: int
) -> tuple[int, bool, bool]:
    """The rounds played; whether any claim about neighbours is false; and whether any is open."""
    truth, rng, tally = {str(bot): -gap * bot for bot in range(bots)}, Random(seed), Tally()
    plan = Plan(
        name="",
        format="round-robin",
        seats=2,
        rounds=most_rounds,
        terms=terms,
        rules=Rules(),
        limits=Limits(),
        secret=b"",
        seeded=False,
        rated=False,
        entrants=tuple(Entrant(name, BotVersion.external(name)) for name in truth),
    )
    format, round = format_of(plan), 0
    for step in format.steps():
        for _, round, table, _ in step:
            chance, luck = expected_score(*(truth[name] for name in table)), rng.random()
            for roll in (luck, 1 - luck if rng.random() < SHARED_LUCK else rng.random()):
                places = (1, 2) if roll < chance else (2, 1)
                format.add(Result(b"%d" % round, table, (), places, (), ()))
                tally.add(round, table, places)
    fit = Fit(tally)
    order = check_order(fit, terms.confidence, terms.elo_margin, len(checkpoints(most_rounds)))
    ranked = sorted(truth, key=lambda name: -rating.elo if (rating := fit.rating(name)) else 0)
    wrong = any(
        abs(truth[a] - truth[b]) >= terms.elo_margin
        if (a, b) in order.level
        else truth[a] <= truth[b]
        for a, b in pairwise(ranked)
        if (a, b) not in order.too_close
    )
    return round + 1, wrong, bool(order.too_close)
