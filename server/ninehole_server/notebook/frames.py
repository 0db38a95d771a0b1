"""A result as pandas frames. Each row is about one bot."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from math import nan
from typing import TYPE_CHECKING, Any

from ninehole import View
from ninehole.rules.cards import NO_CARD
from ninehole.rules.phases import PHASES
from ninehole.rules.spelling import unknown
from ninehole_server.judge.costs import mistakes_among
from ninehole_server.judge.situations import Facts, facts_of
from ninehole_server.judge.summary import Summary
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.decisions import decisions_of
from ninehole_server.replay.documents import CARD_NAMES, action_text
from ninehole_server.replay.walk import finished_holes, played_holes
from ninehole_server.store.reports import Report
from ninehole_server.store.stored import StoredTournament
from ninehole_server.util.errors import InputError
from ninehole_server.views.reports import standings_document

if TYPE_CHECKING:
    import pandas

# A seat, and the values of the columns that follow those of the match and the bot.
_Rows = Iterator[tuple[int, tuple[Any, ...]]]


def _matches(tournament: StoredTournament, record: MatchRecord) -> _Rows:
    key, result = record.key, record.result
    counts = tournament.not_counted.keys().isdisjoint(key.seats)
    by_seat = zip(result.totals, result.places, result.faults, result.forfeits, strict=True)
    for seat, values in enumerate(by_seat):
        yield seat, (key.deal_id, key.stage, key.round, key.rotation, *values, counts)


def _holes(tournament: StoredTournament, record: MatchRecord) -> _Rows:
    for hole in finished_holes(record, tournament.rules):
        for seat, score in enumerate(hole.scores):
            yield seat, (hole.number, score, hole.finisher == seat)


def _moves(tournament: StoredTournament, record: MatchRecord) -> _Rows:
    faults = {(fault.hole, fault.move): fault.cause.kind for fault in record.faults}
    phases = [phase.value for phase in PHASES]
    for played in played_holes(record, tournament.rules):
        hands_before = [NO_CARD, *played.hands[:-1]]
        moves = zip(played.movers, played.phases, hands_before, played.codes, strict=True)
        for number, (seat, phase, hand, code) in enumerate(moves):
            place, drawn = (played.hole.number, number), CARD_NAMES.get(hand)
            yield seat, (*place, phases[phase], drawn, action_text(code), faults.get(place))


_TABLES: dict[str, tuple[Callable[[StoredTournament, MatchRecord], _Rows], str]] = {
    "matches": (_matches, "deal stage round rotation total place faults forfeit counts"),
    "holes": (_holes, "hole score finisher"),
    "moves": (_moves, "hole move phase drawn action fault"),
}


def frame_of(table: str, report: Report, records: Iterable[MatchRecord]) -> "pandas.DataFrame":
    if table not in (names := ["standings", *_TABLES]):
        raise InputError(unknown("table", str(table), names))
    tournament = report.tournament
    versions = {name: (e.version, dict(e.params)) for name, e in tournament.entries.items()}
    if table == "standings":
        frame = _frame(standings_document(report)["standings"])
        for at, column in enumerate(("version", "params")):
            frame.insert(at + 1, column, [versions[name][at] for name in frame["name"]])
        return frame
    rows_of, columns = _TABLES[table]

    def rows() -> Iterator[tuple[Any, ...]]:
        for record in records:
            match, bots = record.key.match_id, record.key.seats
            for seat, values in rows_of(tournament, record):
                yield match, seat, bots[seat], *versions[bots[seat]], *values

    return _frame(rows(), f"match seat bot version params {columns}".split())


def frame_of_review(review: Summary) -> "pandas.DataFrame":
    """The matches are played again for their positions, but the judge is not asked again."""
    columns = [
        *("match", "seat", "bot", "hole", "move", "phase", "drawn", *Facts._fields),
        *("played", "best", "cost", "kind", "action_values", "position"),
    ]
    rows = (row for record, values in review.values for row in _judged(review, record, values))
    return _frame(rows, columns)


def _judged(review: Summary, record: MatchRecord, kept: Iterable[float]) -> Iterator[list[Any]]:
    match, seats, remaining = record.key.match_id, record.key.seats, iter(kept)
    seat = seats.index(review.bot)
    for decision in decisions_of(record, review.rules):
        if decision.seat != seat:
            continue
        make_view = partial(View, review.rules, len(seats), seat, decision.data, decision.menu)
        view, actions = make_view(), decision.menu.actions
        values, mistake = [nan], None  # A judge is not asked about a move with no choice.
        if len(actions) > 1:
            values = list(islice(remaining, len(actions)))
            mistake = next(mistakes_among(record, [(decision, view, values)]), None)
        played = str(decision.played)
        verdict = (str(mistake.best), mistake.cost, mistake.kind) if mistake else (played, 0.0, "")
        yield [
            *(match, seat, review.bot, decision.hole, decision.move, view.phase.value),
            *(view.drawn and str(view.drawn), *facts_of(view), played, *verdict),
            dict(zip(map(str, actions), values, strict=True)),
            make_view(),  # A view that has been read holds all that it worked out.
        ]


def _frame(rows: Iterable[Any], columns: list[str] | None = None) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError:
        raise InputError(
            "to_frame needs pandas. Install Ninehole with its notebook extra: "
            'pip install "/path/to/clone[notebook]"'
        ) from None
    return pandas.DataFrame(rows, columns=columns)
