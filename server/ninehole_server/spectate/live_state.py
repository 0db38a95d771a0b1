"""What there is to see of a running tournament, and each spectator's place in it."""

import time
from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from ninehole import _wire
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.formats.base import Format
from ninehole_server.model.matches import Fault, MatchKey, MatchRecord
from ninehole_server.ratings.standings import Scoreboard, Standing
from ninehole_server.referee.messages import encode_fault
from ninehole_server.referee.referee import Referee
from ninehole_server.referee.table import Table
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.util.text import listed

_KEPT = 2000  # Results. A spectator who is further behind is skipped ahead.
_SHARE_OF_TIME = 0.02  # For the fit, which holds up the referee.


class _Item(NamedTuple):
    record: MatchRecord
    encoded: list[pb.FinishedMatch]
    """Filled by the first spectator to need it."""


class _Feed:
    def __init__(self, private: bool) -> None:
        self.items: deque[_Item] = deque(maxlen=_KEPT)
        self.total = 0
        self._private = private

    def extend(self, records: Sequence[MatchRecord]) -> None:
        self.items.extend(_Item(record, []) for record in records)
        self.total += len(records)

    def since(self, position: int) -> tuple[int, list[pb.FinishedMatch]]:
        """How many are no longer kept, and the rest."""
        fresh = list(islice(reversed(self.items), self.total - position))[::-1]
        for record, encoded in fresh:
            encoded[:] = encoded or [self._encode(record)]
        return self.total - position - len(fresh), [item.encoded[0] for item in fresh]

    def _encode(self, record: MatchRecord) -> pb.FinishedMatch:
        return pb.FinishedMatch(
            id=record.key.match_id,
            bots=record.key.seats,
            totals=record.totals,
            places=record.places,
            forfeits=record.forfeits,
            faults=[encode_fault(fault, detailed=self._private) for fault in record.faults],
        )


class LiveState:
    def __init__(
        self,
        tournament: StoredTournament,
        board: Scoreboard,
        format: Format,
        referee: Referee,
        skipped: Sequence[str] | None,
    ) -> None:
        self.tournament, self.pace, self.skipped = tournament, referee.pace, skipped or ()
        self.saved, self.ending = tournament.matches, ""
        self.remarks: list[str] = []
        """For the host alone: remote bots and workers that have come or gone."""
        self.notices: list[tuple[str, str]] = []
        self.feeds = {private: _Feed(private) for private in (True, False)}
        self.tables = referee.tables
        self._board, self._format = board, format
        self._present: set[str] = set()
        self._open_deals: dict[bytes, list[MatchRecord]] = {}
        self._standings: list[Standing] = []
        self._stale, self._next_fit = True, 0.0

    def note_presence(self, name: str, present: bool) -> None:
        if lobby := self.tournament.lobby:
            self._present = self._present | {name} if present else self._present - {name}
            away = [
                seat
                for seat in lobby["seats"]
                if seat not in self._present | self._board.withdrawn.keys()
            ]
            rest = (
                f"Away: {listed(away[:10] + [f'{len(away) - 10} more'] * (len(away) > 10))}."
                if away
                else "All are here."
            )
            self.remarks.append(f"{name} has {'joined' if present else 'dropped out'}. {rest}")

    def add(self, news: Unsaved, ending: str) -> None:
        self.ending = ending
        self.saved += len(news.records) - len(news.struck_out)
        self._stale |= bool(news or ending)
        self.feeds[True].extend(news.records)
        for record in news.records:
            self._board.add(record.result)
            self._open_deals.setdefault(record.key.deal_key, []).append(record)
            if len(self._open_deals[record.key.deal_key]) == self.tournament.matches_sharing(
                record.key
            ):
                self.feeds[False].extend(self._open_deals.pop(record.key.deal_key))
        for name, (reason, _) in news.withdrawn.items():
            self._board.withdraw(name, reason)
            self.notices.append((f"{name} is withdrawn", reason))

    def standings(self) -> list[Standing]:
        """The same list, until there is news and time to fit it."""
        if self._stale and ((began := time.monotonic()) >= self._next_fit or self.ending):
            self._standings, self._stale = self._board.standings(self._format.merits()), False
            self._next_fit = began + (time.monotonic() - began) / _SHARE_OF_TIME
        return self._standings


class Spectator:
    """Only a `private` one, who is the host's own user, sees matches in play or a bot's words."""

    def __init__(self, live: LiveState, private: bool) -> None:
        self._live_state, self._private = live, private
        self._feed = live.feeds[private]
        self._position, self._notices = self._feed.total, 0
        self._standings: list[Standing] | None = None
        self._showing: Table | None = None
        self._shown: MatchKey | None = None
        self._moves_sent = 0

    def catch_up(self, request: pb.WatchRequest) -> pb.WatchResponse:
        live, tournament = self._live_state, self._live_state.tournament
        skipped, results = self._feed.since(self._position)
        notices, standings = live.notices[self._notices :], live.standings()
        response = pb.WatchResponse(
            saved=live.saved,
            scheduled=tournament.scheduled,
            standings=[] if standings is self._standings else map(_encode_row, standings),
            results=results,
            skipped=skipped,
            notices=[f"{what}: {why}" if self._private else what for what, why in notices],
            footage=self._choose(request.follow) if request.next_match else self._follow_table(),
            ending=live.ending,
        )
        if self._standings is None:
            response.billing.MergeFrom(
                pb.Billing(
                    title=f"{tournament.name} (tournament {tournament.id})",
                    rules=_wire.encode_rules(tournament.rules),
                    bots=list(tournament.entries),
                    pace=live.pace * self._private,
                )
            )
        self._position, self._standings = self._feed.total, standings
        self._notices += len(notices)
        return response

    def _choose(self, follow: str) -> pb.Footage | None:
        """The newest table, or else the latest match that is over."""

        def suits(match_key: MatchKey) -> bool:
            return match_key != self._shown and (not follow or follow in match_key.seats)

        self._showing = None
        for table in self._live_state.tables() if self._private else ():
            if suits(table.spec.key):
                self._showing, self._shown, self._moves_sent = table, table.spec.key, -1
                return self._follow_table()
        for record, _ in (
            () if self._live_state.pace and self._private else reversed(self._feed.items)
        ):
            if record.key == self._shown:
                break
            if suits(record.key):
                self._shown = record.key
                return self._footage(record.key, record.moves, record.faults, over=True)
        return None

    def _follow_table(self) -> pb.Footage | None:
        table = self._showing
        if table is None or (len(table.match.moves) == self._moves_sent and not table.abandoned):
            return None
        moves, over = table.match.moves, table.match.over or table.abandoned
        fresh, self._moves_sent = bytes(moves[max(0, self._moves_sent) :]), len(moves)
        self._showing = None if over else table
        return self._footage(table.spec.key, fresh, table.faults, over)

    def _footage(
        self, match_key: MatchKey, moves: bytes, faults: Sequence[Fault], over: bool
    ) -> pb.Footage:
        return pb.Footage(
            id=match_key.match_id,
            bots=match_key.seats,
            key=match_key.deal_key,
            moves=moves,
            faults=[encode_fault(fault, detailed=self._private) for fault in faults],
            over=over,
        )


def _encode_row(row: Standing) -> pb.StandingsRow:
    rating = row.rating
    return pb.StandingsRow(
        name=row.name,
        rank=row.rank,
        matches=row.matches,
        elo=rating.elo if rating else None,
        elo_error=(rating.high - rating.low) / 2 if rating else 0,
        withdrawn=row.withdrawn is not None,
    )
