"""The gradebook of a tournament or an arena: a grade for everyone who was meant to be in it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TextIO

from sqlmodel import Session

from ninehole_server.model.people import LeftOut, Member
from ninehole_server.ratings.fit import Estimate
from ninehole_server.ratings.meetings import HeadToHead, head_to_head
from ninehole_server.store import arenas
from ninehole_server.store.arena_tables import Account
from ninehole_server.store.authors import authors_in
from ninehole_server.store.intakes import member_of
from ninehole_server.store.matches import results_of
from ninehole_server.store.reports import Report
from ninehole_server.views.ladders import arena_ladder
from ninehole_server.views.reports import rating_fields
from ninehole_server.views.spreadsheets import write_rows

_TOURNAMENT_COLUMNS = (
    *("id", "name", "display_name", "status", "rank", "result", "version", "elo", "elo_low"),
    *("elo_high", "matches", "faults", "late", "same_as", "problem"),
)
_ARENA_COLUMNS = (
    *("id", "name", "display_name", "status", "rank", "version", "elo", "elo_low", "elo_high"),
    *("provisional", "matches", "submissions", "problem"),
)
_BEATS = {"first": "yes", "second": "no"}


@dataclass(frozen=True, kw_only=True)
class Grade:
    entrant: str
    """Its name in the standings, or on the ladder."""
    member: Member | None
    status: str
    problem: str = ""
    left_out: tuple[LeftOut, ...] = ()
    is_sample: bool = False
    version: int | None = None
    rank: int | None = None
    rating: Estimate | None = None
    matches: int | None = None
    more: dict[str, object] = field(default_factory=dict)
    """What only a tournament has, or only an arena."""

    @property
    def name(self) -> str:
        return self.member.name if self.member else self.entrant


@dataclass(frozen=True)
class Gradebook:
    title: str
    columns: list[str]
    grades: list[Grade]
    """Best first, and then those who have no result."""
    finished: bool = True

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

    def for_each_member(bot: str, grade: Grade) -> Iterator[Grade]:
        problems = [grade.problem, *(each.summary for each in left_out[bot])]
        problem = "; ".join(filter(None, problems)) or tournament.void_reason or ""
        members: Sequence[Member | None] = tournament.members_of(bot)
        for member in members or [None]:
            yield replace(grade, member=member, left_out=left_out[bot], problem=problem)

    grades: list[Grade] = []
    for row in report.graded:
        entry, groups = entries[row.name], tournament.intake.identical
        same_as = (name for g in groups if row.name in g for name in g if name != row.name)
        is_void = entry.void or (tournament.void and not row.withdrawn)
        grade = Grade(
            entrant=row.name,
            member=None,
            status="void" if is_void else "withdrawn" if row.withdrawn else "played",
            problem=row.withdrawn or "",
            is_sample=entry.is_sample,
            version=entry.version,
            rank=None if row.withdrawn else row.rank,
            rating=row.rating,
            matches=row.matches,
            more={"result": row.result, "faults": row.faults, "same_as": "; ".join(same_as)}
            | {"wins": row.wins, "ties": row.ties, "losses": row.losses}
            | _margin_fields((sample, met.get((row.name, sample))) for sample in samples),
        )
        if not (tournament.intake.has_roster and entry.is_sample):
            grades += for_each_member(entry.bot, grade)
    entered = {entry.bot for entry in entries.values()}
    for bot in [bot for bot in left_out if bot not in entered]:
        status = "missing" if all(each.missing for each in left_out[bot]) else "left out"
        grades += for_each_member(bot, Grade(entrant=bot, member=None, status=status))
    columns = [*_TOURNAMENT_COLUMNS, *_margin_fields((sample, None) for sample in samples)]
    if any(member.team for member in tournament.intake.members):
        columns.append("team")
    return Gradebook(f"tournament {tournament.id}", columns, grades, tournament.finished)


def _margin_fields(samples: Iterable[tuple[str, HeadToHead | None]]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for sample, met in samples:
        fields[f"margin_{sample}"] = met and round(met.margin.value, 3) + 0.0  # Never -0.0.
        fields[f"margin_error_{sample}"] = (
            round(met.margin.error, 3) if met and met.margin.count > 1 else None
        )
        fields[f"beats_{sample}"] = met and _BEATS.get(met.verdict, "unclear")
    return fields


def arena_gradebook(session: Session) -> Gradebook:
    """Everyone who is admitted has a grade, whether or not they have a bot that plays."""
    authors, grades = authors_in(session), []
    rows = {row.version.name: row for row in arena_ladder(session, running=False).rows}
    anchors = {name: row.rating for name, row in rows.items() if row.anchor}
    for account in arenas.accounts_in(session):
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
            more |= {f"beats_{anchor}": _beats(row.rating, r) for anchor, r in anchors.items()}
            more["provisional"] = int(row.provisional)
        grades.append(replace(grade, matches=row.matches if row else None, more=more))
    grades.sort(key=lambda grade: grade.rank or math.inf)
    if top := authors.audience.top:
        grades = [grade for grade in grades if grade.rank and grade.rank <= top]
    return Gradebook("the arena", [*_ARENA_COLUMNS, *(f"beats_{a}" for a in anchors)], grades)


def _status(account: Account, has_sent: bool) -> str:
    if account.banned is not None:
        return "banned"
    if account.version_id is None:
        return "left out" if has_sent else "missing"
    return "paused" if account.paused else "played"


def _beats(own: Estimate | None, anchor: Estimate | None) -> str:
    if own is None or anchor is None:
        return "unclear"
    gap, error = own.elo - anchor.elo, math.hypot(own.high - own.elo, anchor.high - anchor.elo)
    return "yes" if gap > error else "no" if gap < -error else "unclear"
