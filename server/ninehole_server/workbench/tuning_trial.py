"""Loads a bot with the extremes of its params, so that a tuning is refused before it begins."""

from dataclasses import replace
from pathlib import Path

import anyio

from ninehole_server.model.bots import Entrant
from ninehole_server.model.spaces import Range, Space
from ninehole_server.model.tournaments import Plan
from ninehole_server.runner.interface import Setup, event_queue
from ninehole_server.runner.runner import open_runner
from ninehole_server.store.locks import private_paths
from ninehole_server.util.errors import InputError, ungroup_errors
from ninehole_server.util.text import params_text


def tried_space(plan: Plan, db: Path) -> Space:
    """Its space, in which a range for a param that takes floats is one of floats."""
    space, bot = plan.tuning_terms.space, plan.entrants[0].bot
    entrants = []
    for number in range(max(len(values.extremes) for values in space.values())):
        params = {name: v.extremes[number % len(v.extremes)] for name, v in space.items()}
        entrants.append(Entrant(params_text(params), replace(bot, params={**bot.params, **params})))
    with ungroup_errors():
        floats = anyio.run(_try, Setup(entrants, plan.rules, plan.limits, private_paths(db)), space)
    return {
        name: Range(float(v.low), float(v.high)) if isinstance(v, Range) and name in floats else v
        for name, v in space.items()
    }


async def _try(setup: Setup, space: Space) -> tuple[str, ...]:
    names = list(dict.fromkeys(entrant.name for entrant in setup.entrants))
    with event_queue() as (sender, _):
        async with open_runner(setup, sender) as runner:
            failures = await runner.try_bots(names, 0)
    for name in names:
        if name in failures:
            raise InputError(f"with {name}: {failures[name].reason}")
        for warning in runner.greetings[name].warnings:
            if warning.startswith(tuple(f'param "{tuned}"' for tuned in space)):
                raise InputError(f"with {name}: {warning}")
    return runner.greetings[names[0]].float_params
