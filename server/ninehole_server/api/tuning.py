"""`tune`: a search for a bot's best params, and then a duel that confirms them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import ninehole_server as nh
from ninehole import Rules
from ninehole_server.api.entries import AnyBot, read_bot, read_bots
from ninehole_server.api.functions import AnyPath
from ninehole_server.api.hosting import host, in_thread, listener_for
from ninehole_server.api.keywords import Keywords
from ninehole_server.plans.practice import plan_confirmation, plan_tuning
from ninehole_server.plans.spaces import read_space
from ninehole_server.scheduler.listener import Listener
from ninehole_server.scheduler.session import HostOptions
from ninehole_server.util.errors import RunError
from ninehole_server.workbench.tuning_trial import tried_space

_MATCHES = 2000


def tune(
    bot: AnyBot,
    params: Mapping[str, Any] | Sequence[str],
    *,
    against: AnyBot | Iterable[AnyBot] = (),
    matches: int | None = None,
    rules: str | Rules | None = None,
    set: Mapping[str, Any] | Sequence[str] | None = None,
    holes: int | None = None,
    seed: int | str | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    start_time: float | None = None,
    sandbox: bool = False,
    trust: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    db: AnyPath | None = None,
    progress: bool | Listener = True,
) -> "nh.TuningResult":
    """Search for the bot's best `params`. Give each a range `(low, high)`, or a list of choices.

    The result is then tested on fresh deals, in a duel against the bot as it was given.
    """
    given = Keywords.read(locals())
    db, options, listener = given.database, given.host_options(), listener_for(progress)
    entered, rivals = read_bot(bot, db), read_bots(against or (), db)
    plan = plan_tuning(
        entered, rivals, read_space(params), given.matches or _MATCHES, given.flags()
    )
    terms = replace(plan.tuning_terms, space=in_thread(lambda: tried_space(plan, db)))
    plan = replace(plan, kind=terms)
    searched = host(lambda session: session.start(plan), db, options, listener)
    return finish_tuning(db, searched, options, listener)


def finish_tuning(db: Path, id: int, options: HostOptions, listener: Listener) -> "nh.TuningResult":
    """Play whatever is left of its search, and then of its confirmation."""
    from ninehole_server.api import queries
    from ninehole_server.store.database import reading
    from ninehole_server.store.tournaments import plan_of

    if not queries.to_resume(db, str(id)).finished:
        host(lambda session: session.resume(id, None), db, options, listener)
    report = queries.report(db, id)
    tuning, duel = report.tournament, queries.confirmation(db, id)
    if not (tuning.withdrawn or (duel and duel.finished)):
        assert tuning.outcome
        listener.go_on_to_confirm(tuning)
        with reading(db) as session:
            plan = plan_confirmation(plan_of(session, tuning), id, tuning.outcome["params"])
        host(lambda s: s.resume(duel.id, None) if duel else s.start(plan), db, options, listener)
        duel = queries.confirmation(db, id)
    for part in filter(None, (tuning, duel)):
        for name, reason in part.withdrawn.items():
            listener.confirming = None  # There is nothing to carry on with.
            raise RunError(f"{name} is withdrawn from tournament {part.id}, as {reason}")
    return nh.TuningResult(db, report)
