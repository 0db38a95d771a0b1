"""How many matches put 30 bots in order: with an arena's pairing and fit, and with neither.

python -m benchmarks.arena.ordering
"""

import math
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, takewhile
from pathlib import Path
from statistics import fmean, linear_regression, pstdev

import numpy as np

from benchmarks.commands import ninehole
from ninehole_server.ratings.fit import ELO_PER_LOGIT
from ninehole_server.ratings.pair_sums import Pair, sums_of
from ninehole_server.store.database import reading
from ninehole_server.store.matches import records_of
from ninehole_server.store.reports import report_on
from ninehole_server.store.tournaments import find_tournament
from tests.simulations.arena import Field, Noise, arena_rounds, random_pairing

REAL_BOTS = "greedy", "greedy:threshold=2", "greedy:threshold=6", "counter", "tactician", "champion"
ROUNDS, TRIALS, BOTS, SPREAD, STEP, MOST = 200, 100, 30, 600, 50, 5000


def real_noise() -> tuple[list[Noise], float]:
    """From a real round robin. Also how far the bots' Elo is from what their margins predict."""
    deals: defaultdict[Pair, list[Noise]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        ninehole(folder, "run", *REAL_BOTS, "--rounds", ROUNDS, "--seed", 1, "--json")
        with reading(Path(folder, "benchmark.db")) as session:
            stored = find_tournament(session, None)
            ids = {name: number for number, name in enumerate(stored.names)}
            for _, group in groupby(records_of(session, stored), lambda r: r.key.deal_key):
                ((pair, sums),) = sums_of(deal := list(group), stored.rules, ids).items()
                sign = 1 if ids[deal[0].key.seats[0]] == pair[0] else -1
                first = sign * (deal[0].totals[1] - deal[0].totals[0])
                deals[pair].append(Noise(first, sums.raw - first, sums.margin))
            rows = report_on(session, stored).standings
    leads, elos = [r.lead_per_hole or 0 for r in rows], [r.rating.elo for r in rows if r.rating]
    slope, intercept = linear_regression(leads, elos)
    misses = [elo - slope * lead - intercept for lead, elo in zip(leads, elos, strict=True)]
    means = {pair: fmean(deal.corrected for deal in own) for pair, own in deals.items()}
    noise = [Noise(*(x - means[pair] for x in deal)) for pair, own in deals.items() for deal in own]
    return noise, pstdev(misses) * math.sqrt(len(rows) / (len(rows) - 2))


def points_an_elo(noise: list[Noise]) -> float:
    """So that a bot that is 150 Elo ahead wins as often as that says."""
    chance = 1 / (1 + math.exp(-150 / ELO_PER_LOGIT))
    both_ways = [sign * luck for deal in noise for luck in deal[:2] for sign in (1, -1)]
    return float(np.quantile(both_ways, chance)) / 150


def curve(field: Field, steps: Iterable[tuple[int, Mapping[int, float]]]) -> Iterator[float]:
    """The share in order at each budget, from the last step that was over by then."""
    shares = [
        (n, field.share_in_order(elos)) for n, elos in takewhile(lambda s: s[0] <= MOST, steps)
    ]
    for budget in range(STEP, MOST + 1, STEP):
        yield next((share for matches, share in reversed(shares) if matches <= budget), 0.5)


def needed(curves: list[list[float]]) -> str:
    means = enumerate(map(fmean, zip(*curves, strict=True)), start=1)
    return next((f"{STEP * n:,}" for n, mean in means if mean >= 0.95), f"over {MOST:,}")


def main() -> None:
    noise, real_style = real_noise()
    raw, corrected = (pstdev(deal[part] for deal in noise) for part in (0, 2))
    print(f"{len(noise):,} real deals. Deviations: {raw:.1f} a match, {corrected:.1f} corrected.")
    print(f"The real bots' Elo is {real_style:.0f} from what their margins predict.")
    for style in (0, real_style, 40):
        ours, plain, held, at_rest = [], [], list[bool](), []
        for rng in map(random.Random, range(TRIALS)):
            elos = [SPREAD * bot / (BOTS - 1) for bot in range(BOTS)]
            styles = [rng.gauss(0, style) for _ in elos]
            field = Field(elos, styles, noise, points_an_elo(noise), anchors=(2, 10, 19, 27))
            rounds = list(arena_rounds(field, 30, rng))
            ours.append(
                list(
                    curve(field, ((n, {b: r.elo for b, r in rated.items()}) for n, rated in rounds))
                )
            )
            if style == real_style:
                plain.append(list(curve(field, random_pairing(field, 2 * STEP, rng))))
            shift = 1500 - fmean(elos[bot] for bot in field.anchors)
            held += (r.low <= elos[bot] + shift <= r.high for bot, r in rounds[-1][1].items())
            at_rest.append(rounds[-1][0])
        print(f"Margins off by {style:.0f} Elo: the arena needs {needed(ours)} matches.", end=" ")
        print(f"It rests after {fmean(at_rest):,.0f}, and {fmean(held):.1%} of its intervals hold.")
        if plain:
            print(f"Random pairing on independent deals needs {needed(plain)}.", flush=True)


if __name__ == "__main__":
    main()
