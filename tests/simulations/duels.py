"""Whole duels in this process, with no referee."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ninehole import Bot
from ninehole._bot import create
from ninehole.rules.dealing import secret_from_seed
from ninehole_server.config.flags import Flags
from ninehole_server.formats.duel import Duel
from ninehole_server.judge.use import judged
from ninehole_server.model.kinds import DuelTerms
from ninehole_server.model.matches import MatchRecord, MatchSpec
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.practice import plan_duel
from ninehole_server.ratings.duel import DuelStats
from ninehole_server.referee.table import Table

Player = tuple[type[Bot], Mapping[str, Any]]


def duel_in_process(
    players: Sequence[Player],
    seed: int,
    matches: int,
    equal_within: float | None = None,
    judge: bool = False,
    **flags: Any,
) -> DuelStats:
    """With no `equal_within`, all the matches are played."""
    terms = DuelTerms(equal_within or 0, fixed_length=not equal_within)
    plan = plan_duel(["greedy"] * len(players), matches, terms, Flags(database=Path(), **flags))
    duel = Duel(replace(plan, secret=secret_from_seed(seed)))
    for spec in (spec for deal in next(duel.steps()) for spec in duel.matches_of(deal)):
        record = _play(plan, spec, dict(zip(plan.names, players, strict=True)))
        if duel.stops_after(judged(record, plan.rules) if judge else record):
            break
    return duel.stats


def _play(plan: Plan, spec: MatchSpec, players: dict[str, Player]) -> MatchRecord:
    seats = zip(spec.key.seats, spec.rng_seeds, strict=True)
    bots = [create(*players[name], seed) for name, seed in seats]
    table = Table(spec, plan.rules, plan.limits)
    while not (match := table.match).over:
        match.play(match.hole.menu.find(bots[match.hole.seat].act(match.view())))
    return table.record()
