"""A person who sent nothing to a tournament plays on with their latest bot."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ninehole_server.model.bots import BotVersion, Entrant
from ninehole_server.model.people import VOIDED, Intake, Member


class EarlierBot(NamedTuple):
    bot: BotVersion | None
    """It is `None` if it was voided."""
    tournament: int
    team: Member | None


def _earlier_bots(database: Path, members: Sequence[Member]) -> dict[int | None, EarlierBot]:
    """By the `author` of each member who has one."""
    # Not at the top: the store is slow to load, and a run with no people does not need it yet.
    from ninehole_server.store.arenas import has_a_copy
    from ninehole_server.store.authors import authors_in
    from ninehole_server.store.database import NoDatabase, reading
    from ninehole_server.store.intakes import member_of
    from ninehole_server.store.latest_bots import latest_bots
    from ninehole_server.store.tables import Version
    from ninehole_server.store.versions import load_version

    found: dict[int | None, EarlierBot] = {}
    with suppress(NoDatabase), reading(database) as session:
        authors, latest = authors_in(session), latest_bots(session)
        for member in (member for member in members if member.author):
            person = authors.owner(authors[member.author]).key
            sent = latest.get(person)
            if not (sent and has_a_copy(session.get_one(Version, sent.version_id))):
                continue
            bot = None if sent.void else load_version(session, sent.version_id)
            is_own = sent.author_id == person
            team = None if is_own else member_of(session, authors[sent.author_id], on_roster=True)
            found[member.author] = EarlierBot(bot, sent.tournament_id, team)
    return found


def carry_over(
    database: Path, entrants: Sequence[Entrant], intake: Intake
) -> tuple[list[Entrant], Intake]:
    """Adds the bots of those who are missing. A team's is added once, for all of them."""
    missing = {each.name: each for each in intake.left_out if each.missing}
    absent = [member for member in intake.members if member.on_roster and member.bot in missing]
    earlier = _earlier_bots(database, absent) if absent else {}
    sent = {*(each.bot.name for each in entrants), *(each.name for each in intake.broken)}
    carried: dict[str, BotVersion] = {}
    members = {member.identity: member for member in intake.members}
    for member in (member for member in absent if member.author in earlier):
        bot, tournament, team = earlier[member.author]
        name = team.bot if team else member.bot
        if bot is None:
            missing[member.bot] = missing[member.bot]._replace(cause=VOIDED)
        # Their old team may have sent another bot since, without them.
        elif name not in sent and carried.get(name, bot).hash == bot.hash:
            carried[name] = bot
            members[member.identity] = replace(member, bot=name, team=team, carried_from=tournament)
    still_missing = {member.bot for member in members.values() if not member.carried_from}
    left_out = *intake.broken, *(each for each in missing.values() if each.name in still_missing)
    added = [Entrant(name, replace(bot, name=name)) for name, bot in carried.items()]
    return [*entrants, *added], Intake(tuple(members.values()), left_out)
