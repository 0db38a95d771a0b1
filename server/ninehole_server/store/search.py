"""Searches a tournament for interesting matches. Only the best so far are held in memory."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from sqlmodel import Session, func, select

from ninehole_server.formats import format_of
from ninehole_server.model.matches import MatchKey, Result
from ninehole_server.ratings.notable import Upset, close_margin, margin_of, upset_in
from ninehole_server.store.matches import KEY_COLUMNS, holes_played, rows_with_seats
from ninehole_server.store.reports import Report, report_on
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Match
from ninehole_server.util.text import count


class FoundMatch(NamedTuple):
    key: MatchKey
    result: Result
    margin: int | None
    upset: Upset | None

    @property
    def faults(self) -> int:
        return sum(self.result.faults)


@dataclass(frozen=True)
class MatchFilter:
    """A match must meet all of these."""

    bot: str | None = None
    faults: bool = False
    close: bool = False
    upsets: bool = False
    losses: bool = False
    """Those in which the `bot` had no share of first place."""

    def accepts(self, match: FoundMatch) -> bool:
        result = match.result
        if self.bot is not None and self.bot not in result.bots:
            return False
        if self.losses and self.bot and result.places[result.bots.index(self.bot)] == 1:
            return False
        if self.close and (match.margin is None or match.margin > close_margin(result.holes)):
            return False
        return bool((not self.faults or self._faults(match)) and (not self.upsets or match.upset))

    def order(self, match: FoundMatch) -> tuple[float, ...]:
        """A sort key that puts the most interesting match first."""
        return (
            -match.upset.elo_gap if self.upsets and match.upset else 0,
            (match.margin or 0) if self.close else 0,
            -self._faults(match) if self.faults else 0,
            -self._points_behind(match.result) if self.losses else 0,
        )

    def _points_behind(self, result: Result) -> int:
        return result.totals[result.bots.index(self.bot)] - min(result.totals) if self.bot else 0

    def _faults(self, match: FoundMatch) -> int:
        result = match.result
        return match.faults if self.bot is None else result.faults[result.bots.index(self.bot)]


class Notable(NamedTuple):
    kind: str
    """`leaders`, `upset`, `close`, `low` or `faults`."""
    title: str
    reason: str
    match: FoundMatch


def find_matches(
    session: Session, tournament: StoredTournament, wanted: MatchFilter, limit: int, skip: int = 0
) -> tuple[list[FoundMatch], int]:
    """The most interesting matches, or else the earliest, and how many pass the filter in all.

    It counts the matches with each sort key first, so that it need not hold those that it skips.
    """
    elo = _elo_of(report_on(session, tournament))

    def accepted() -> Iterator[FoundMatch]:
        return filter(wanted.accepts, _matches(session, tournament, elo))

    next_place, total = {}, 0
    for key, matches in sorted(Counter(map(wanted.order, accepted())).items()):
        next_place[key] = total
        total += matches
    places, found = range(skip, min(total, skip + limit)), dict[int, FoundMatch]()
    for match in accepted():
        if len(found) == len(places):
            break
        key = wanted.order(match)
        if next_place[key] in places:
            found[next_place[key]] = match
        next_place[key] += 1
    return [found[place] for place in places], total


def notable_matches(session: Session, report: Report) -> list[Notable]:
    """Up to five different matches, which anyone may be shown: see `deal_is_over`."""
    tournament = report.tournament
    format = format_of(tournament)
    leaders = {row.name for row in report.standings[:2] if row.rating}

    def best_by(wanted: MatchFilter) -> Callable[[FoundMatch], tuple[float, ...] | None]:
        return lambda match: wanted.order(match) if wanted.accepts(match) else None

    def leaders_meet(match: FoundMatch) -> tuple[float, ...] | None:
        result = match.result
        totals = [t for bot, t in zip(result.bots, result.totals, strict=True) if bot in leaders]
        met = len(totals) == 2 and match.margin is not None
        return (abs(totals[0] - totals[1]),) if met else None

    def lowest_score(match: FoundMatch) -> tuple[float, ...] | None:
        return None if match.margin is None else (min(match.result.totals) / match.result.holes,)

    orders = {
        "leaders": leaders_meet,
        "upset": best_by(MatchFilter(upsets=True)),
        "close": best_by(MatchFilter(close=True)),
        "low": lowest_score,
        "faults": best_by(MatchFilter(faults=True)),
    }
    best: dict[str, tuple[tuple[float, ...], FoundMatch]] = {}
    matches = _matches(session, tournament, _elo_of(report))
    for _, group in groupby(matches, lambda match: match.key.deal_key):
        deal = list(group)
        over = tournament.finished or len(deal) >= format.matches_sharing(deal[0].key)
        for match in deal if over else ():
            for kind, order in orders.items():
                if (rank := order(match)) and (kind not in best or rank < best[kind][0]):
                    best[kind] = rank, match
    chosen: dict[MatchKey, Notable] = {}
    for kind in filter(best.__contains__, orders):
        _, match = best[kind]
        chosen.setdefault(match.key, Notable(kind, *_title_and_reason(kind, match), match))
    return list(chosen.values())


def deal_is_over(session: Session, tournament: StoredTournament, match_key: MatchKey) -> bool:
    """Until it is over, its cards would help a bot that has yet to play them from another seat."""
    rotations = select(func.count()).where(
        Match.tournament_id == tournament.id,
        Match.stage == match_key.stage,
        Match.round == match_key.round,
        Match.key == match_key.deal_key,
    )
    needed = format_of(tournament).matches_sharing(match_key)
    return tournament.finished or session.exec(rotations).one() >= needed


def _title_and_reason(kind: str, match: FoundMatch) -> tuple[str, str]:
    if kind == "leaders":
        return "The leaders meet", "The closest match between the top two."
    if kind == "upset" and match.upset:
        winner, favourite, gap = match.upset
        return "The biggest upset", f"{winner} beat {favourite}, rated {gap:.0f} higher."
    if kind == "close":
        won = f"Won by {count(match.margin, 'point')}." if match.margin else "A tie."
        return "The closest finish", won
    if kind == "low":
        total, bot = min(zip(match.result.totals, match.result.bots, strict=True))
        return "The lowest score", f"{bot} went round in {total}."
    return "The most faults", f"{count(match.faults, 'fault')} in one match."


def _elo_of(report: Report) -> dict[str, float]:
    return {row.name: row.rating.elo for row in report.standings if row.rating}


def _matches(
    session: Session, tournament: StoredTournament, elo: Mapping[str, float]
) -> Iterator[FoundMatch]:
    columns = [holes_played(tournament), *KEY_COLUMNS]
    for row, by_seat in rows_with_seats(session, tournament, columns):
        holes, stage, round, rotation, *key_fields = row
        match_key = MatchKey(stage, round, rotation, by_seat[0], *key_fields)
        result = Result._make((match_key.deal_key, *by_seat, stage, round, holes))
        yield FoundMatch(match_key, result, margin_of(result), upset_in(result, elo))
