"""What an arena plays: rounds, and the duels of verdicts and challenges."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

from sqlmodel import Session

from ninehole_server.arena.pairing import SECONDS_A_SEAT, Round
from ninehole_server.formats.duel import matches_a_deal
from ninehole_server.model.bots import Entrant
from ninehole_server.model.kinds import DuelTerms, RoundTerms
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.store.arena_tables import Rating
from ninehole_server.store.tables import Version
from ninehole_server.store.versions import load_version

_DUEL_SECONDS = 30.0
_MOST_DUEL_MATCHES = 400
_EQUAL_WITHIN = 0.2  # Points a hole.


def plan_of(spec: ArenaSpec, name: str, entrants: Sequence[Entrant], **more: Any) -> Plan:
    """Each has a secret of its own, which can be published as soon as it is over."""
    fields: dict[str, Any] = {"format": "arena", "rounds": 1, "seeded": False, "rated": False}
    game: dict[str, Any] = {"seats": spec.seats, "rules": spec.rules, "limits": spec.limits}
    return Plan(
        name=name, entrants=tuple(entrants), secret=secrets.token_bytes(32), **game | fields | more
    )


def plan_round(session: Session, spec: ArenaSpec, round: Round, name: str) -> Plan:
    ids = list(dict.fromkeys(bot.id for table in round.tables for bot in table))
    tables = [[ids.index(bot.id) for bot in table] for table in round.tables]
    entrants = [_entrant(session, id, numbered=False) for id in ids]
    return plan_of(spec, name, entrants, rounds=round.deals, kind=RoundTerms(tables))


def plan_duel(
    session: Session, spec: ArenaSpec, ids: Sequence[int | None], is_challenge: bool = False
) -> Plan:
    """At a table of more than two, each of the two versions plays the anchors."""
    entrants = [_entrant(session, id, numbered=True) for id in ids]
    rivals = islice(cycle(spec.anchors), spec.seats - 1 if spec.seats > 2 else 0)
    for number, bot in enumerate(rivals):
        entrants.append(Entrant(bot.name + f" ({number + 1})" * (number >= len(spec.anchors)), bot))
    seconds = sum(SECONDS_A_SEAT + session.get_one(Rating, id).seconds_a_match for id in ids)
    matches = min(_MOST_DUEL_MATCHES, int(_DUEL_SECONDS / seconds))
    rounds = max(1, matches // matches_a_deal(len(entrants)))
    plan = plan_of(spec, "Challenge" if is_challenge else "Verdict", entrants, rounds=rounds)
    terms = DuelTerms(_EQUAL_WITHIN, in_arena=True, challenge=is_challenge)
    return replace(plan, format="duel", practice=True, kind=terms)


def _entrant(session: Session, id: int | None, numbered: bool) -> Entrant:
    bot, number = load_version(session, id), session.get_one(Version, id).number
    if bot.of_a_person:  # Its author is shown its errors, which must not name the host's folders.
        bot = replace(bot, origin=f"upload/{bot.folder_name}")
    return Entrant(f"{bot.name}@{number}" if numbered else bot.name, bot)
