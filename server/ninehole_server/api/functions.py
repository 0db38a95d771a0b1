"""`run`, `resume`, `duel`, `match` and `load`. Their keywords are the commands' flags.

Bots start while the store is being imported, so nothing at the top of this file may import that.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ninehole_server as nh
from ninehole import Rules
from ninehole_server.api.entries import AnyBot, read_bot, read_bots
from ninehole_server.api.hosting import host, listener_for
from ninehole_server.api.keywords import Keywords
from ninehole_server.config.contest import is_contest_file
from ninehole_server.plans import planning, practice
from ninehole_server.scheduler.listener import Listener
from ninehole_server.scheduler.session import HostOptions
from ninehole_server.util.errors import InputError

if TYPE_CHECKING:
    from ninehole_server.store.reports import Report

AnyPath = str | os.PathLike[str]


def run(
    bots: AnyBot | Iterable[AnyBot] | None = None,
    *,
    name: str | None = None,
    roster: AnyPath | None = None,
    carry_over: bool | None = None,
    refuse_copies: bool | None = None,
    from_tournament: int | str | None = None,
    top: int | None = None,
    format: str | None = None,
    rounds: int | str | None = None,
    max_rounds: int | None = None,
    seats: int | None = None,
    rules: str | Rules | None = None,
    set: Mapping[str, Any] | Sequence[str] | None = None,
    holes: int | None = None,
    seed: int | str | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    start_time: float | None = None,
    sandbox: bool = False,
    trust: bool = False,
    unrated: bool = False,
    skip_broken: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    pace: float | None = None,
    listen: int | str | None = None,
    advertise: str | None = None,
    tls_cert: AnyPath | None = None,
    tls_key: AnyPath | None = None,
    db: AnyPath | None = None,
    progress: bool | Listener = True,
) -> "nh.TournamentResult":
    """Play a tournament between these bots, or the one that a tournament file describes.

    A lone bot faces four of the samples. Bad input raises `InputError`, and nothing is stored.
    Ctrl-C saves what was played, and then raises `KeyboardInterrupt`.
    """
    given = Keywords.read(locals())
    db, options = given.database, given.host_options()
    entered = [] if bots is None else read_bots(bots, db)
    if not (entered or bots is None):
        raise InputError("the list of bots is empty. To play the samples, leave it out")
    if given.from_tournament is None and given.top is None:
        is_a_tournament_file = len(entered) == 1 and is_contest_file(entered[0])
        flags = given.flags(reads_contest=not is_a_tournament_file)
        plan = planning.plan_tournament(entered, flags)
    elif given.from_tournament is None or entered or roster:
        raise InputError("a final takes its bots from a tournament: --from-tournament ID --top 8")
    else:
        from ninehole_server.plans.finals import plan_final

        plan = plan_final(str(given.from_tournament), given.top, given.flags())
    played = host(lambda session: session.start(plan), db, options, progress)
    return nh.TournamentResult(db, _report(db, played))


def resume(
    bots: AnyBot | Iterable[AnyBot] = (),
    *,
    tournament: int | str | None = None,
    update: bool = False,
    replace: bool = False,
    keep_both: bool = False,
    trust: bool = False,
    rounds: int | str | None = None,
    max_rounds: int | None = None,
    skip_broken: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    pace: float | None = None,
    listen: int | str | None = None,
    advertise: str | None = None,
    tls_cert: AnyPath | None = None,
    tls_key: AnyPath | None = None,
    db: AnyPath | None = None,
    progress: bool | Listener = True,
) -> "nh.TournamentResult | nh.DuelResult | nh.TuningResult":
    """Finish a stopped tournament, duel or tuning. One that is over is returned as it is.

    With `update`, add these bots or more rounds to a tournament. A person's new version takes the
    place of their old one, unless `keep_both` is given. With `replace`, any bot's does.
    """
    from ninehole_server.api import queries
    from ninehole_server.plans import updating

    given = Keywords.read(locals())
    if isinstance(bots, int):
        raise InputError(f"to name a tournament, write resume(tournament={bots})")
    db, options, flags = given.database, given.host_options(), given.flags(reads_contest=False)
    if (
        bots or flags.settings.keys() - {"trusted"} or skip_broken or replace or keep_both
    ) and not update:
        raise InputError(
            "to change the bots or the rounds, add --update. To name a tournament, use --tournament"
        )
    if replace and keep_both:
        raise InputError("give --replace or --keep-both, and not both")
    replacing: updating.Replacing = "all" if replace else "none" if keep_both else "people"
    stored = queries.to_resume(db, given.tournament_id)
    if stored.format == "tuning" and not update:
        from ninehole_server.api.tuning import finish_tuning

        return finish_tuning(db, stored.id, options, listener_for(progress))
    if update or not stored.finished:
        change = partial(updating.update, read_bots(bots, db), flags, replacing) if update else None
        host(lambda session: session.resume(stored.id, change), db, options, progress)
    report = queries.report(db, stored.id)
    return (nh.DuelResult if report.duel else nh.TournamentResult)(db, report)


def duel(
    first: AnyBot,
    second: AnyBot,
    *,
    against: AnyBot | Iterable[AnyBot] = (),
    matches: int | None = None,
    max_matches: int | None = None,
    margin: float | None = None,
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
) -> "nh.DuelResult":
    """Find out which of two bots is better. It plays until it knows, unless `matches` is given."""
    given = Keywords.read(locals())
    db, options, terms = given.database, given.host_options(), given.duel_terms()
    bots = [read_bot(first, db), read_bot(second, db), *read_bots(against or (), db)]
    plan = practice.plan_duel(bots, given.matches or given.max_matches, terms, given.flags())
    played = host(lambda session: session.start(plan), db, options, progress)
    return nh.DuelResult(db, _report(db, played))


def match(
    bots: AnyBot | Iterable[AnyBot],
    *,
    rules: str | Rules | None = None,
    set: Mapping[str, Any] | Sequence[str] | None = None,
    holes: int | None = None,
    seed: int | str | None = None,
    move_time: float | None = None,
    time_bank: float | None = None,
    start_time: float | None = None,
    sandbox: bool = False,
    trust: bool = False,
    db: AnyPath | None = None,
    progress: bool | Listener = True,
) -> "nh.PlayedMatch":
    """Play one match, with the first bot in seat 0. A lone bot faces `greedy`."""
    given = Keywords.read(locals())
    db = given.database
    plan = practice.plan_match(read_bots(bots, db), given.flags())
    played = host(lambda session: session.start(plan), db, HostOptions(), progress)
    from ninehole_server.api.results import only_match_of

    return only_match_of(db, _report(db, played))


def load(
    db: AnyPath | None = None, tournament: int | str | None = None
) -> "nh.TournamentResult | nh.DuelResult | nh.PlayedMatch | nh.TuningResult":
    """A stored tournament, duel, match or tuning, finished or not, as its function gave it.

    By default it is the latest tournament, or the latest practice if there is no tournament.
    """
    from ninehole_server.api import queries
    from ninehole_server.api.results import only_match_of

    if isinstance(db, int):
        raise InputError(f"to name a tournament, write load(tournament={db})")
    given = Keywords.read(locals())
    report = queries.report(given.database, given.tournament_id, or_practice=True)
    if report.tournament.format == "tuning":
        return nh.TuningResult(given.database, report)
    if report.tournament.format == "match" and report.tournament.matches:
        return only_match_of(given.database, report)
    return (nh.DuelResult if report.duel else nh.TournamentResult)(given.database, report)


def _report(db: Path, tournament: int) -> "Report":
    from ninehole_server.api import queries

    return queries.report(db, tournament)
