"""Who was meant to be in a tournament, and whose entries were left out."""

from dataclasses import asdict, replace
from typing import Any

from sqlmodel import Session, col, delete, select

from ninehole_server.model.likeness import Likeness
from ninehole_server.model.people import NOTHING_SENT, Intake, LeftOut, Member
from ninehole_server.store.authors import authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.documents import parse
from ninehole_server.store.tables import Author, Omission, Participant, Version


def save_intake(session: Session, tournament: int, intake: Intake) -> None:
    authors = authors_in(session)
    for table in (Participant, Omission):
        session.exec(delete(table).where(col(table.tournament_id) == tournament))
    people = authors.enrol(intake.members)
    teams = {member.team.identity: member.team for member in intake.members if member.team}
    of_teams = dict(zip(teams, authors.enrol(list(teams.values())), strict=True))
    for member, author in zip(intake.members, people, strict=True):
        row = Participant(
            tournament_id=tournament,
            author_id=author.key,
            on_roster=member.on_roster,
            late=member.late,
            carried_from=member.carried_from,
            team_id=of_teams[member.team.identity].key if member.team else None,
        )
        session.add(row)
    for name, cause, missing, names_others, found in intake.left_out:
        ids: dict[str, Any] = {"tournament_id": tournament, "author_id": authors.for_bot(name).key}
        omission = Omission(**ids, cause=cause, missing=missing, names_others=names_others)
        omission.plays_like = asdict(found) if found else None
        session.add(omission)


def read_intake(session: Session, tournament: int, entered: set[str]) -> Intake:
    """Somebody who was missing may since have been merged with one of the bots that `entered`."""
    authors = authors_in(session)
    own = "tournament_id = :id OR tournament_id >= ''"  # Or it is no number.
    for table in ("participant", "omission"):
        check_rows(session, table, own, id=tournament)
    omissions = select(Omission).where(Omission.tournament_id == tournament)
    left_out = [
        LeftOut(name, row.cause, row.missing, row.names_others, _likeness_in(row))
        for row in session.exec(omissions.order_by(col(Omission.id)))
        if (name := authors.name_of(row.author_id)) not in entered or not row.missing
    ]
    if authors.audience.public:  # They are sorted, as the roster's order says who is who.
        public = {LeftOut(each.name, _public_cause(each), each.missing) for each in left_out}
        return Intake(left_out=tuple(sorted(public)))
    participants = select(Participant).where(Participant.tournament_id == tournament)
    members: dict[int, Member] = {}
    rows = session.exec(participants.order_by(col(Participant.id))).all()
    teams = {row.team_id for row in rows if row.team_id}
    # A stray file may have been merged with somebody who seemed to have sent nothing.
    senders = {authors.owner(authors[row.author_id]).id for row in rows if not row.on_roster}
    for row in rows:
        author = authors[row.author_id]
        author = author if author.person_id else authors.owner(author)  # A stray file is nobody.
        member = member_of(session, author, row.on_roster, row.late)
        if row.carried_from and authors.owner(author).id not in senders:
            member = replace(member, carried_from=row.carried_from)
        if row.team_id:
            team = member_of(session, authors[row.team_id], on_roster=True)
            member = replace(member, bot=team.bot, team=team)
        if author.id not in teams:  # A stray file may have turned out to be a team's.
            members.setdefault(author.key, member)
    return Intake(tuple(members.values()), tuple(left_out))


def _likeness_in(row: Omission) -> Likeness | None:
    place = f"table omission, id {row.id}: plays_like"
    return parse(Likeness, row.plays_like, place) if row.plays_like else None


def _public_cause(left_out: LeftOut) -> str:
    if left_out.missing:
        return NOTHING_SENT
    return "it was not accepted" if left_out.plays_like else "it could not be loaded"


def member_of(session: Session, author: Author, on_roster: bool, late: bool = False) -> Member:
    """For the host alone."""
    names = author.real_name or author.name, author.display_name
    bot = authors_in(session).name_of(author.id)
    member = Member(author.person_id or "", *names, bot, on_roster, late, author.id)
    return replace(member, former_names=tuple(author.former_names))


def members_with_copies(session: Session, team: Author) -> list[str]:
    """Those of a team's members who have its files as a version of their own, from an arena."""
    hashes = select(Version.hash).where(Version.author_id == team.id)
    members = select(Participant.author_id).where(Participant.team_id == team.id)
    copies = col(Version.hash).in_(hashes), col(Version.author_id).in_(members)
    authors, keys = authors_in(session), session.exec(select(Version.author_id).where(*copies))
    return sorted({authors.name_of(key) for key in keys if not authors[key].deleted})


def teams_of(session: Session, author: Author) -> list[str]:
    """The names of those that the author has been in, unless they have been erased."""
    authors = authors_in(session)
    own = col(Participant.author_id).in_([each.id for each in authors.merged_with(author)])
    teams = filter(None, session.exec(select(Participant.team_id).where(own)))
    return sorted({authors.name_of(team) for team in teams if not authors[team].deleted})
