"""Who was meant to be in a tournament, and whose entries were left out."""

from sqlmodel import Session, col, delete, select

from ninehole_server.model.people import Intake, LeftOut, Member
from ninehole_server.store.authors import authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.tables import Author, Omission, Participant


def save_intake(session: Session, tournament: int, intake: Intake) -> None:
    authors = authors_in(session)
    for table in (Participant, Omission):
        session.exec(delete(table).where(col(table.tournament_id) == tournament))
    for member, author in zip(intake.members, authors.enrol(intake.members), strict=True):
        ids = {"tournament_id": tournament, "author_id": author.key}
        session.add(Participant(**ids, on_roster=member.on_roster, late=member.late))
    for name, cause, missing, names_others in intake.left_out:
        ids = {"tournament_id": tournament, "author_id": authors.for_bot(name).key}
        session.add(Omission(**ids, cause=cause, missing=missing, names_others=names_others))


def read_intake(session: Session, tournament: int, entered: set[str]) -> Intake:
    """Somebody who was missing may since have been merged with one of the bots that `entered`."""
    authors = authors_in(session)
    own = "tournament_id = :id OR tournament_id >= ''"  # Or it is no number.
    for table in ("participant", "omission"):
        check_rows(session, table, own, id=tournament)
    omissions = select(Omission).where(Omission.tournament_id == tournament)
    left_out = [
        LeftOut(name, row.cause, row.missing, row.names_others)
        for row in session.exec(omissions.order_by(col(Omission.id)))
        if (name := authors.name_of(row.author_id)) not in entered or not row.missing
    ]
    if authors.audience.public:  # They are sorted, as the roster's order says who is who.
        causes = {True: "no submission was found", False: "it could not be loaded"}
        public = {LeftOut(each.name, causes[each.missing], each.missing) for each in left_out}
        return Intake(left_out=tuple(sorted(public)))
    participants = select(Participant).where(Participant.tournament_id == tournament)
    members: dict[int, Member] = {}
    for row in session.exec(participants.order_by(col(Participant.id))):
        author = authors[row.author_id]
        author = author if author.person_id else authors.owner(author)  # A stray file is nobody.
        members.setdefault(author.key, member_of(session, author, row.on_roster, row.late))
    return Intake(tuple(members.values()), tuple(left_out))


def member_of(session: Session, author: Author, on_roster: bool, late: bool = False) -> Member:
    """For the host alone."""
    names = author.real_name or author.name, author.display_name
    bot = authors_in(session).name_of(author.id)
    return Member(author.person_id or "", *names, bot, on_roster, late, author.id)
