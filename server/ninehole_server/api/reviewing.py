"""`review`: what a bot's moves cost, over many matches or in one."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

import ninehole_server as nh
from ninehole import Rules
from ninehole.rules.checks import shown
from ninehole_server.api import queries
from ninehole_server.api.entries import AnyBot, read_bot, read_bots
from ninehole_server.api.functions import AnyPath
from ninehole_server.api.hosting import host
from ninehole_server.api.keywords import Keywords
from ninehole_server.api.results import PlayedMatch, ReviewResult
from ninehole_server.config.contest import is_trusted
from ninehole_server.intake.arguments import split_params
from ninehole_server.intake.locating import is_sample
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.judge.costs import Mistake, Seated, mistakes_among, mistakes_in, valued_moves
from ninehole_server.judge.summary import split_holes
from ninehole_server.judge.values import Judge, usual_judge
from ninehole_server.model.matches import Limits, MatchRecord
from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.plans.practice import plan_review
from ninehole_server.scheduler.listener import Listener
from ninehole_server.store.copies import reading_at_length
from ninehole_server.store.database import reading
from ninehole_server.store.locks import private_paths
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.names import find_entrant
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.util.errors import InputError, RunError, prefix_errors
from ninehole_server.util.names import spellings
from ninehole_server.workbench import judges
from ninehole_server.workbench.reviews import add_up, review_stored

_PLAYED, _READ = 100, 200  # Matches, by default.
_MATCH_ID = re.compile("[0-9a-fA-F]{1,20}")
_ONLY_FOR_PLAY = (
    *("against", "rules", "set", "holes", "seed", "move_time", "time_bank", "start_time"),
    *("sandbox", "cluster"),
)


def review(
    bot: "AnyBot | nh.PlayedMatch | None" = None,
    *,
    against: AnyBot | Iterable[AnyBot] = (),
    matches: int | None = None,
    tournament: int | str | None = None,
    seat: int | str | None = None,
    judge: AnyBot | None = None,
    kind: str | None = None,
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
) -> "nh.ReviewResult":
    """Play some matches, and price each of the bot's moves by the `judge`, which is champion.

    With `tournament`, read the bot's stored matches instead. In place of a bot, one match or its id
    may be given. With `kind`, the `worst` moves are only of kinds whose names have those words.
    """
    arguments = dict(locals())
    if isinstance(bot, PlayedMatch):
        arguments |= {"db": bot._db, "tournament": bot.tournament}
        bot = bot._record.key.long_id
    given = Keywords.read(arguments)
    db, stored = given.database, given.tournament_id
    words = _kind_words(kind)
    if judge is not None and not sandbox:
        trust = is_trusted(trust)
    one_match = stored is None if bot is None else _is_a_match(bot, db, stored)
    unused = ["matches"] if one_match else ["seat"]
    for name in (*unused, *_ONLY_FOR_PLAY * (one_match or stored is not None)):
        if (value := arguments[name]) is not None and value is not False and value not in ((), []):
            what = "one match" if one_match else "a bot" if name == "seat" else "stored matches"
            raise InputError(f"--{name.replace('_', '-')} has no use in a review of {what}")
    if one_match:
        match = None if bot is None else str(bot)
        return review_match(db, match, stored, given.seat, judge, trust, words)

    if stored is not None:
        queries.refuse_a_tuning(db, found := _tournament(db, stored))
        with open_judge(judge, found, db, trust) as opened:
            name = _entrant(found, bot, db)
            return _review_bot(db, found, name, given.matches or _READ, opened, words, progress)
    entered = [read_bot(bot, db), *read_bots(against or (), db)]
    plan = plan_review(entered, given.matches or _PLAYED, given.flags())
    with open_judge(judge, plan, db, trust) as opened:
        played = host(lambda session: session.start(plan), db, given.host_options(), progress)
        found = _tournament(db, str(played))
        if not found.matches:
            why = "; ".join(f"{name} is withdrawn: {why}" for name, why in found.withdrawn.items())
            raise RunError(f"no match could be played: {why}")
        return _review_bot(db, found, found.names[0], found.matches, opened, words, progress)


def review_match(
    db: Path,
    match: str | None,
    tournament: str | None,
    seat: int | str | None,
    judge: AnyBot | None,
    trust: bool,
    kind: str = "",
) -> ReviewResult:
    """By default, for the first seat that does not hold a sample."""
    with reading(db) as session:
        stored, record = find_match(session, match, tournament)
    names, rules = record.key.seats, stored.rules
    own = sorted({*names} & {*_own_bots(stored)}, key=names.index)
    number = names.index([*own, *names][0])
    if seat is not None:
        number = queries.seat_in(db, stored, record, str(seat))
    with open_judge(judge, stored, db, trust) as opened:
        by_seat = valued_moves(opened, rules, [Seated(record, at) for at in range(len(names))])
    own_moves = [(record, by_seat[number])]
    summary = add_up(stored, names[number], opened.name, own_moves, kind, keep_values=True)
    mistakes = mistakes_among(record, (move for moves in by_seat for move in moves))
    summary.only = record, split_holes(record, rules, number, mistakes)
    return ReviewResult(db, stored, summary)


def judged_match(
    db: Path,
    stored: StoredTournament,
    record: MatchRecord,
    judge: AnyBot | None,
    required: bool,
    trust: bool,
) -> tuple[str, list[Mistake]]:
    """The judge's name, and all the mistakes. Both are empty if there is no judge for the rules."""
    trust = judge is not None and is_trusted(trust)
    with (open_judge if required else open_any_judge)(judge, stored, db, trust) as opened:
        return (opened.name, mistakes_in(opened, stored.rules, record)) if opened else ("", [])


def open_any_judge(
    bot: AnyBot | None, tournament: TournamentSpec, db: Path, trust: bool
) -> contextlib.AbstractContextManager[Judge | None]:
    """Like `open_judge`, but it gives `None` if none is named and champion cannot judge."""
    if bot is None:
        return contextlib.nullcontext(usual_judge(tournament.rules, tournament.seats))
    return open_judge(bot, tournament, db, trust)


@contextlib.contextmanager
def open_judge(
    bot: AnyBot | None, tournament: TournamentSpec, db: Path, trust: bool
) -> Iterator[Judge]:
    """Raises `InputError` at once if it cannot judge these rules."""
    rules, seats = tournament.rules, tournament.seats
    if bot is None or (given := read_bot(bot, db)) == "champion":
        if (usual := usual_judge(rules, seats)) is None:
            raise judges.no_judge(rules, seats)
        yield usual
        return
    with prefix_errors("--judge"):
        entrant = EntrantReader(db).named([given])[0]
    with judges.open_judge(
        entrant.bot, rules, seats, Limits(trusted=trust), private_paths(db)
    ) as judge:
        yield judge


def _review_bot(
    db: Path,
    stored: StoredTournament,
    name: str,
    most: int,
    judge: Judge,
    kind: str,
    progress: object,
) -> ReviewResult:
    style = {"desc": "Judging", "unit": " matches", "leave": False, "delay": 1}
    with (
        reading_at_length(db) as session,
        tqdm(total=min(most, stored.matches), disable=None if progress else True, **style) as bar,  # type: ignore[call-overload]
    ):
        summary = review_stored(
            session, stored, name, most, judge, bar.update, kind, keep_values=True
        )
    if not summary.matches:
        raise InputError(f"{name} has no match in tournament {stored.id}")
    return ReviewResult(db, stored, summary)


def _kind_words(kind: object) -> str:
    if not isinstance(kind, str | None):
        raise InputError(f'--kind: must be text such as "missed a pair", not {shown(kind)}')
    return " ".join((kind or "").lower().split())


def _is_a_match(bot: object, db: Path, tournament: str | None) -> bool:
    """A file or an entrant comes first, if its name could also be the start of an id."""
    if not (isinstance(bot, str) and _MATCH_ID.fullmatch(bot)) or os.path.exists(bot):
        return False
    if tournament is None and bot in (str(each.id) for each in queries.tournaments(db)):
        raise InputError(
            f"for tournament {bot}, write --tournament {bot}. For a match, type more of its id"
        )
    return tournament is None or bot not in _tournament(db, tournament).entries


def _tournament(db: Path, id: str) -> StoredTournament:
    with reading(db) as session:
        return find_tournament(session, id)


def _entrant(stored: StoredTournament, bot: object, db: Path) -> str:
    """With no bot given, it is the only one that is not a sample, or else a duel's first."""
    if bot is None:
        own = _own_bots(stored)
        if len(own) == 1 or stored.practice:
            return [*own, *stored.names][0]
        raise InputError(
            f"say which bot of tournament {stored.id} to review, such as {stored.names[0]}"
        )
    given = read_bot(bot, db)
    if not isinstance(given, str):
        given = given.keys["name"] or (given.bot if isinstance(given.bot, str) else given.bot.name)
    target, params = (given, {}) if given in stored.entries else split_params(given)
    for name, entry in stored.entries.items():
        if params and entry.bot in spellings(target) and params.items() <= entry.params.items():
            return name
    if params:
        raise InputError(f"tournament {stored.id}: {target} did not play in it with those params")
    with reading(db) as session:
        return find_entrant(session, stored, target)


def _own_bots(tournament: StoredTournament) -> list[str]:
    """The entrants that are not samples."""
    return [name for name, entry in tournament.entries.items() if not is_sample(entry.bot)]
