"""A plan for a final, between the best bots of a stored tournament or of the arena."""

import time
from dataclasses import asdict, replace
from typing import NamedTuple

from sqlmodel import Session, select

from ninehole.rules.options import Rules, options_of
from ninehole.rules.spelling import plain_choice
from ninehole_server.config.contest import Contest
from ninehole_server.config.flags import Flags
from ninehole_server.config.schema import MAX_NAME, Settings
from ninehole_server.model.bots import Entrant
from ninehole_server.model.likeness import likeness_in
from ninehole_server.model.people import Intake, Member
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.planning import make_plan, run_terms, with_flags
from ninehole_server.store.arenas import playing_versions, require_arena
from ninehole_server.store.authors import authors_in
from ninehole_server.store.database import reading
from ninehole_server.store.intakes import member_of
from ninehole_server.store.reports import report_on
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Entry, Tournament, Version
from ninehole_server.store.tournaments import find_tournament, latest_tournaments
from ninehole_server.store.versions import likenesses_of, load_version
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count, listed

_ENDING = ": final"


class _Finalists(NamedTuple):
    name: str
    source: StoredTournament
    """It gives the rules and the limits. For the arena, it is the latest round."""
    entrants: list[Entrant]
    members: list[Member]
    warnings: list[str]


def plan_final(tournament: str, top: int | None, flags: Flags) -> Plan:
    """The same versions play, seeded by rank, under the same rules and limits. Samples stay out."""
    contest = flags.contest.settings
    no_copies = with_flags(contest, flags).refuse_copies
    with reading(flags.database) as session:
        if plain_choice(tournament) == "arena":
            finalists = _best_of_arena(session, top, no_copies)
        else:
            finalists = _best_of(session, tournament, top, no_copies)
    name, source, entrants, members, warnings = finalists
    sandbox = contest.sandbox or (source.limits.sandbox and not contest.trusted)
    limits = replace(source.limits, sandbox=sandbox, trusted=contest.trusted)
    written = Settings(
        name=name[: MAX_NAME - len(_ENDING)] + _ENDING,
        format="knockout",
        rules={} if flags.preset else options_of(source.rules),
        **asdict(limits),
        **flags.contest.only("tiebreak_rounds", "seed", "refuse_copies").written,
        rounds=Settings().rounds if contest.rounds == "auto" else contest.rounds,
    )
    settings = with_flags(written, flags)
    if settings.seats != source.seats and "seats" not in flags.settings:
        warnings.append(
            f"These bots were ranked at tables of {source.seats}, but the final seats two. "
            f"For the same tables, add --format round-robin --seats {source.seats}"
        )
    intake = Intake(tuple(replace(each, late=False, carried_from=None) for each in members))
    kind = replace(run_terms(None, written, replace(flags, contest=Contest())), final_of=source.id)
    return make_plan(settings, entrants, flags, "", kind=kind, intake=intake, warnings=(*warnings,))


def _best_of(session: Session, tournament: str, top: int | None, no_copies: bool) -> _Finalists:
    stored = find_tournament(session, tournament)
    if stored.practice or not stored.finished:
        what = "practice" if stored.practice else "unfinished"
        raise InputError(f"--from-tournament: {stored.id} is {what}, so it has no final ranks")
    rows = (row for row in report_on(session, stored).graded if not row.withdrawn)
    ranked = ((row.name, stored.entries[row.name]) for row in rows)
    own = [(name, entry) for name, entry in ranked if not (entry.is_sample or entry.deleted)]
    copies = [name for name, entry in own if no_copies and entry.plays_like]
    own = [(name, entry) for name, entry in own if name not in copies]
    if len(own) < (top or 2):
        raise InputError(
            f"tournament {stored.id} has {count(len(own), 'ranked bot')}, samples aside, "
            f"and the final needs {top or 2}"
        )
    entrants = [
        Entrant(name, load_version(session, entry.version_id, entry.launch))
        for name, entry in own[:top]
    ]
    members = [member for entrant in entrants for member in stored.members_of(entrant.bot.name)]
    return _Finalists(stored.name, stored, entrants, members, _about_copies(copies))


def _about_copies(names: list[str]) -> list[str]:
    return [f"Left out for playing like a sample: {listed(names)}."] if names else []


def _best_of_arena(session: Session, top: int | None, no_copies: bool) -> _Finalists:
    arena, authors = require_arena(session), authors_in(session)
    is_round, game = Tournament.format == "arena", (Rules(**arena.rules), arena.seats)
    voided = set(
        session.exec(select(Entry.version_id).join(Tournament).where(is_round, Entry.void))
    )
    able, left_out, copies = [], [], []
    for account, _, rating in sorted(playing_versions(session), key=lambda on: -(on[2].elo or 0)):
        if account.anchor:
            continue
        known = likenesses_of(session.get_one(Version, account.version_id))
        if account.paused or account.version_id in voided or rating.elo is None:
            left_out.append(authors.name_of(account.author_id))
        elif no_copies and likeness_in(known, *game):
            copies.append(authors.name_of(account.author_id))
        else:
            able.append(account)
    if len(able) < (top or 2):
        raise InputError(
            f"the arena has {count(len(able), 'rated bot')}, apart from anchors and those that "
            f"are paused, banned or voided, and the final needs {top or 2}"
        )
    warnings = _about_copies(copies)
    if arena.deadline is None or time.time() < arena.deadline:
        warnings.append("The arena is still open, so its bots and their ranks may yet change.")
    elif not arena.is_settled:
        warnings.append("The arena's own final is not over, so its ranks may yet change.")
    if left_out:
        warnings.append(f"Left out as paused, voided or not yet rated: {listed(left_out, 'and')}.")
    bots = [load_version(session, account.version_id) for account in able[:top]]
    members = [member_of(session, authors[bot.author], arena.has_roster) for bot in bots]
    (last_round,) = latest_tournaments(session, 1, is_round)
    entrants = [Entrant(bot.name, bot) for bot in bots]
    return _Finalists(arena.name, last_round, entrants, members, warnings)
