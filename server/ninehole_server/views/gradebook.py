"""The gradebook of a tournament or an arena: a grade for everyone who was meant to be in it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TextIO

from sqlmodel import Session, col, select

from ninehole_server.arena.ladder import too_old_to_fit
from ninehole_server.intake.identical import identical_groups
from ninehole_server.intake.missing import unmatched
from ninehole_server.model.bots import Entrant, is_a_real_sample
from ninehole_server.model.kinds import RunTerms
from ninehole_server.model.marks import Marks
from ninehole_server.model.people import NOTHING_SENT, LeftOut, Member
from ninehole_server.ratings.fit import Estimate
from ninehole_server.ratings.meetings import HeadToHead, head_to_head
from ninehole_server.store import arenas
from ninehole_server.store.arena_tables import Account
from ninehole_server.store.authors import authors_in
from ninehole_server.store.documents import parse
from ninehole_server.store.intakes import member_of
from ninehole_server.store.matches import results_of
from ninehole_server.store.reports import Report
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Participant, Version
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.store.versions import load_version
from ninehole_server.views.comparisons import Comparison, by_matches, by_ratings
from ninehole_server.views.ladders import arena_ladder
from ninehole_server.views.reports import Document, likeness_fields, rating_fields
from ninehole_server.views.spreadsheets import write_rows

_TOURNAMENT_COLUMNS = (
    *("id", "name", "display_name", "status", "rank", "result", "version", "elo", "elo_low"),
    *("elo_high", "matches", "faults", "late", "same_as", "problem"),
)
_ARENA_COLUMNS = (
    *("id", "name", "display_name", "status", "rank", "version", "elo", "elo_low", "elo_high"),
    *("provisional", "matches", "submissions", "problem"),
)


@dataclass(frozen=True, kw_only=True)
class Grade:
    entrant: str
    """Its name in the standings, or on the ladder."""
    member: Member | None
    status: str
    problem: str = ""
    left_out: tuple[LeftOut, ...] = ()
    is_sample: bool = False
    is_deleted: bool = False
    """The person has been erased, or their team has."""
    version: int | None = None
    rank: int | None = None
    rating: Estimate | None = None
    matches: int | None = None
    more: dict[str, object] = field(default_factory=dict)
    """What only a tournament has, or only an arena."""
    against: dict[str, Comparison] = field(default_factory=dict)
    """By sample, for those that have no params, and whose results count."""
    mark: float | None = None
    mark_at_most: float | None = None
    """It has one only while the mark could still rise."""

    @property
    def name(self) -> str:
        return self.member.name if self.member else self.entrant


@dataclass(frozen=True, kw_only=True)
class Gradebook:
    title: str
    name: str
    columns: list[str]
    grades: list[Grade]
    """Best first, and then those who have no result."""
    finished: bool
    tournament: StoredTournament | None = None
    arena: Document | None = None
    roster: str | None = None
    stored_marks: Marks | None = None
    marks: Marks | None = None
    """Those that its grades have been given."""

    @property
    def final_of(self) -> int | None:
        terms = self.tournament.kind if self.tournament else None
        return terms.final_of if isinstance(terms, RunTerms) else None

    def write(self, out: TextIO, excel: bool) -> None:
        write_rows(out, self.columns, map(_row, self.grades), excel)


def _row(grade: Grade) -> dict[str, object]:
    row = vars(grade) | rating_fields(grade.rating) | grade.more | {"name": grade.name}
    if member := grade.member:
        row |= {"id": member.id, "display_name": member.display_name, "late": int(member.late)}
        row["team"] = member.team.name if member.team else None
    return row


def tournament_gradebook(session: Session, report: Report) -> Gradebook:
    """A person's grade is for their latest version. With a roster, the samples have none."""
    tournament, entries = report.tournament, report.tournament.entries
    samples = [n for n, entry in entries.items() if entry.is_sample and n not in tournament.hidden]
    met = head_to_head(results_of(session, tournament), samples)
    left_out: defaultdict[str, tuple[LeftOut, ...]] = defaultdict(tuple)
    for each in tournament.intake.left_out:
        left_out[each.name] += (each,)

    sources = {member.carried_from for member in tournament.intake.members}
    carried_from = {id: _title_of(session, id) if id else None for id in sources}
    counted = {
        s: n for s, n in plain_samples(tournament).items() if n not in tournament.not_counted
    }

    on_roster = {member.bot for member in tournament.intake.members if member.on_roster}
    strays = {member.bot for member in tournament.intake.members} - on_roster
    doubt = NOTHING_SENT + unmatched(len(strays)) if strays else ""

    def for_each_member(bot: str, grade: Grade) -> Iterator[Grade]:
        problems = [grade.problem, *(each.summary for each in left_out[bot])]
        problem = "; ".join(filter(None, problems)) or tournament.void_reason or ""
        members: Sequence[Member | None] = tournament.members_of(bot)
        for member in members or [None]:
            more = grade.more | {"carried_from": member and carried_from[member.carried_from]}
            own = problem or (doubt if member and member.carried_from else "")
            yield replace(grade, member=member, left_out=left_out[bot], problem=own, more=more)

    grades: list[Grade] = []
    for row in report.graded:
        entry, same_as = entries[row.name], _same_as(row.name, tournament.intake.identical)
        is_void = entry.void or (tournament.void and not row.withdrawn)
        grade = Grade(
            entrant=row.name,
            member=None,
            status="void" if is_void else "withdrawn" if row.withdrawn else "played",
            problem=row.withdrawn or "",
            is_sample=entry.is_sample,
            is_deleted=entry.deleted,
            version=entry.version,
            rank=None if row.withdrawn else row.rank,
            rating=row.rating,
            matches=row.matches,
            more={"result": row.result, "faults": row.faults, "same_as": same_as}
            | likeness_fields(entry.plays_like)
            | {"wins": row.wins, "ties": row.ties, "losses": row.losses}
            | _margin_fields((sample, met.get((row.name, sample))) for sample in samples),
            against={
                sample: by_matches(met[row.name, name])
                for sample, name in counted.items()
                if (row.name, name) in met
            },
        )
        if not (tournament.intake.has_roster and entry.is_sample):
            grades += for_each_member(entry.bot, grade)
    entered = {entry.bot for entry in entries.values()}
    for bot in [bot for bot in left_out if bot not in entered]:
        status = "missing" if all(each.missing for each in left_out[bot]) else "left out"
        more = likeness_fields(left_out[bot][-1].plays_like)
        grades += for_each_member(bot, Grade(entrant=bot, member=None, status=status, more=more))
    columns = [*_TOURNAMENT_COLUMNS, *_margin_fields((sample, None) for sample in samples)]
    if any(member.team for member in tournament.intake.members):
        columns.append("team")
    if tournament.intake.members:
        columns.append("carried_from")
    columns += likeness_fields(None)
    terms = tournament.kind if isinstance(tournament.kind, RunTerms) else None
    return Gradebook(
        title=f"tournament {tournament.id}",
        name=tournament.name,
        columns=columns,
        grades=grades,
        finished=tournament.finished,
        tournament=tournament,
        roster=terms.roster if terms else None,
        stored_marks=terms.marks if terms else None,
    )


def plain_samples(tournament: StoredTournament) -> dict[str, str]:
    """By sample, the name of its latest entrant that has no params."""
    entries = tournament.entries.items()
    return {entry.bot: name for name, entry in entries if entry.is_sample and not entry.params}


def _title_of(session: Session, tournament: int) -> str:
    stored = find_tournament(session, str(tournament))
    return "the arena" if stored.in_arena else f"tournament {stored.id}: {stored.name}"


def _same_as(name: str, groups: Iterable[Sequence[str]]) -> str:
    return "; ".join(other for group in groups if name in group for other in group if other != name)


def _margin_fields(samples: Iterable[tuple[str, HeadToHead | None]]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for sample, met in samples:
        fields[f"margin_{sample}"] = met and round(met.margin.value, 3) + 0.0  # Never -0.0.
        fields[f"margin_error_{sample}"] = (
            round(met.margin.error, 3) if met and met.margin.count > 1 else None
        )
        fields[f"beats_{sample}"] = met and by_matches(met).beats
    return fields


def arena_gradebook(session: Session) -> Gradebook:
    """Everyone who is admitted has a grade, whether or not they have a bot that plays."""
    authors, grades = authors_in(session), []
    arena, ladder = arenas.require_arena(session), arena_ladder(session, running=True)
    rows, accounts = {row.version.name: row for row in ladder.rows}, arenas.accounts_in(session)
    ids = {authors.name_of(account.author_id): account.version_id or 0 for account in accounts}
    anchors, too_old = [name for name, row in rows.items() if row.anchor], too_old_to_fit(session)
    sums = {p: own for p, own in arenas.sums_by_pair(session).items() if too_old.isdisjoint(p)}
    compared = {anchor: by_ratings(sums, ids[anchor], arena.seats) for anchor in anchors}
    samples = [name for name in anchors if _is_plain_sample(session, name, ids[name])]
    identical = () if authors.audience.public else _identical_in_the_arena(session)
    for account in accounts:
        if account.anchor or not account.admitted:
            continue
        name, sent = authors.name_of(account.author_id), arenas.submissions_of(session, account)
        grade = Grade(entrant=name, member=None, status=_status(account, bool(sent)))
        more: dict[str, object] = {"submissions": len(sent)}
        if not authors.audience.public:
            refused = (sent[0].problem if sent else None) or ""
            missing = not (sent or account.version_id)
            grade = replace(
                grade,
                member=member_of(session, authors[account.author_id], on_roster=True),
                problem=account.banned or account.paused or refused.partition("\n")[0],
                left_out=(LeftOut(name, refused, missing),) if refused or missing else (),
            )
        if row := rows.get(name):
            grade = replace(grade, version=row.version.number, rank=row.rank, rating=row.rating)
            own = {a: compared[a][ids[name]] for a in anchors if ids[name] in compared[a]}
            grade = replace(grade, against={a: own[a] for a in samples if a in own})
            more |= {f"beats_{a}": own[a].beats if a in own else "unclear" for a in anchors}
            more["provisional"] = int(row.provisional)
            more |= likeness_fields(row.plays_like) | {"same_as": _same_as(name, identical)}
        grades.append(replace(grade, matches=row.matches if row else None, more=more))
    grades.sort(key=lambda grade: grade.rank or math.inf)
    if top := authors.audience.top:
        grades = [grade for grade in grades if grade.rank and grade.rank <= top]
    assert ladder.arena
    beats = [f"beats_{anchor}" for anchor in anchors]
    return Gradebook(
        title="the arena",
        name=arena.name,
        columns=[*_ARENA_COLUMNS, *beats, "same_as", *likeness_fields(None)],
        grades=grades,
        finished=ladder.arena["state"] == "settled",
        arena=ladder.arena,
        roster=arena.roster,
        stored_marks=parse(Marks | None, arena.marks, "table arena: marks"),
    )


def _identical_in_the_arena(session: Session) -> tuple[tuple[str, ...], ...]:
    """The members of a team each have its bot, so those are left out."""
    of_teams = select(Version.hash).where(col(Version.author_id).in_(select(Participant.team_id)))
    shared, playing = set(session.exec(of_teams)), arenas.playing_versions(session)
    bots = (load_version(session, each.version_id) for each, _, _ in playing if not each.anchor)
    return identical_groups(Entrant(bot.name, bot) for bot in bots if bot.hash not in shared)


def _is_plain_sample(session: Session, name: str, id: int) -> bool:
    version = session.get_one(Version, id)
    return is_a_real_sample(name, version.launch["origin"]) and not version.params


def _status(account: Account, has_sent: bool) -> str:
    if account.banned is not None:
        return "banned"
    if account.version_id is None:
        return "left out" if has_sent else "missing"
    return "paused" if account.paused else "played"
