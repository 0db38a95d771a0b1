"""A result as pandas frames. Each row names one bot, with its version number and its params."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ninehole.rules.cards import NO_CARD
from ninehole.rules.phases import PHASES
from ninehole.rules.spelling import unknown
from ninehole_server.model.matches import MatchRecord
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
    try:
        import pandas
    except ImportError:
        raise InputError(
            "to_frame needs pandas. Install Ninehole with its notebook extra: "
            'pip install "/path/to/clone[notebook]"'
        ) from None
    tournament = report.tournament
    versions = {name: (e.version, dict(e.params)) for name, e in tournament.entries.items()}
    if table == "standings":
        frame = pandas.DataFrame(standings_document(report)["standings"])
        for at, column in enumerate(("version", "params")):
            frame.insert(at + 1, column, [versions[name][at] for name in frame["name"]])
        return frame
    rows_of, columns = _TABLES[table]
    rows = []
    for record in records:
        match, bots = record.key.match_id, record.key.seats
        for seat, values in rows_of(tournament, record):
            rows.append((match, seat, bots[seat], *versions[bots[seat]], *values))
    return pandas.DataFrame(rows, columns=f"match seat bot version params {columns}".split())
