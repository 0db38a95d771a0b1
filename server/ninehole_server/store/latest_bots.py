"""The bot that each person last sent, to a tournament or to the arena."""

from typing import NamedTuple

from sqlmodel import Session, col, func, select

from ninehole_server.store.arena_tables import Account, RoundPart
from ninehole_server.store.authors import authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.tables import Entry, Participant, Tournament, Version


class LatestBot(NamedTuple):
    version_id: int
    author_id: int
    """The person's own key, or their team's."""
    tournament_id: int
    """The one that it was sent to. For the arena, that is its first round."""
    sent_at: int
    void: bool = False
    """It has been voided there or since, or its author is banned from the arena."""


def latest_bots(session: Session) -> dict[int, LatestBot]:
    """By the key of the person. A tournament that is void as a whole is passed over."""
    for table in ("participant", "version", "account"):
        check_rows(session, table)
    latest = _sent_to_tournaments(session)
    for person, bot in _sent_to_the_arena(session).items():
        if person not in latest or bot.sent_at >= latest[person].sent_at:
            latest[person] = bot
    last_void = select(Entry.version_id, func.max(Entry.tournament_id)).where(Entry.void)
    voided_in = dict(session.exec(last_void.group_by(col(Entry.version_id))).all())
    return {
        person: bot._replace(void=bot.void or voided_in.get(bot.version_id, 0) >= bot.tournament_id)
        for person, bot in latest.items()
    }


def _sent_to_tournaments(session: Session) -> dict[int, LatestBot]:
    authors = authors_in(session)
    entries = (
        select(Entry.version_id, Version.author_id, Entry.tournament_id, Tournament.started_at)
        .select_from(Entry)
        .join(Version)
        .join(Tournament)
        .where(col(Tournament.id).in_(select(Participant.tournament_id)), ~col(Tournament.void))
        .order_by(col(Entry.replaced_by).is_(None), col(Version.number))
    )
    bots = map(LatestBot._make, ((*row, False) for row in session.exec(entries)))
    entered = {(bot.tournament_id, bot.author_id): bot for bot in bots}
    senders = select(Participant).where(col(Participant.carried_from).is_(None))
    latest = {}
    for row in session.exec(senders.order_by(col(Participant.tournament_id))):
        sender = authors.owner(authors[row.team_id or row.author_id])
        if not sender.deleted and (bot := entered.get((row.tournament_id, sender.key))):
            latest[authors.owner(authors[row.author_id]).key] = bot
    return latest


def _sent_to_the_arena(session: Session) -> dict[int, LatestBot]:
    first_round = select(func.min(RoundPart.tournament_id))
    first_round = first_round.where(RoundPart.version_id == Account.version_id)
    return {
        account.author_id: LatestBot(
            account.version_id,
            account.author_id,
            round,
            account.chosen_at,
            account.banned is not None,
        )
        for account, round in session.exec(select(Account, first_round.scalar_subquery()))
        if account.version_id and round and account.chosen_at
    }
