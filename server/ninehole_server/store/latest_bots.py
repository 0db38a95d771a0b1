"""The bot that each person last sent, to a tournament or to the arena."""

from collections import defaultdict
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
    """A tournament that only repeats an earlier one takes that one's place among the weeks."""
    authors, entered = authors_in(session), _entered_in_tournaments(session)
    participants = defaultdict(list)
    for row in session.exec(select(Participant)):
        participants[row.tournament_id].append(row)
    weeks: list[tuple[int, int, dict[int, LatestBot]]] = []
    for id, bots in entered.items():
        sent, by_author = {}, {bot.author_id: bot for bot in bots}
        for row in (row for row in participants[id] if row.carried_from is None):
            sender = authors.owner(authors[row.team_id or row.author_id])
            if sender.key in by_author and not sender.deleted:
                sent[authors.owner(authors[row.author_id]).key] = by_author[sender.key]
        versions = {bot.version_id for bot in sent.values()}
        # In a week in which the others play on, one person may go back to an old version.
        is_a_choice = len(versions) == 1 and any(row.carried_from for row in participants[id])
        first = next(n for n in entered if versions <= {bot.version_id for bot in entered[n]})
        weeks.append((id if is_a_choice else first, id, sent))
    void = set(session.exec(select(Tournament.id).where(Tournament.void)))
    latest: dict[int, LatestBot] = {}
    for _, id, sent in sorted(weeks):
        if id not in void:
            latest |= sent
    return latest


def _entered_in_tournaments(session: Session) -> dict[int, list[LatestBot]]:
    """For each tournament of people but the finals, oldest first. Late work comes last."""
    of_people = col(Tournament.id).in_(select(Participant.tournament_id))
    is_no_final = func.json_extract(Tournament.kind, "$.final_of").is_(None)
    entries = (
        select(Entry.version_id, Version.author_id, Entry.tournament_id, Tournament.started_at)
        .select_from(Entry)
        .join(Version)
        .join(Tournament)
        .where(of_people, is_no_final)
        .order_by(col(Tournament.id), col(Entry.replaced_by).is_(None), col(Version.number))
    )
    entered = defaultdict(list)
    for version, author, tournament, started_at in session.exec(entries):
        entered[tournament].append(LatestBot(version, author, tournament, started_at))
    return entered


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
