"""One spectator's place in a running tournament, and the responses that bring it up to date."""

from collections.abc import Sequence

from ninehole import _wire
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.model.matches import Fault, MatchKey
from ninehole_server.ratings.standings import Standing
from ninehole_server.referee.messages import encode_fault
from ninehole_server.referee.table import Table
from ninehole_server.spectate.live_state import LiveState


class Spectator:
    """Only a `private` spectator, the host's own user, sees matches in play or fault details."""

    def __init__(self, live: LiveState, private: bool) -> None:
        self._live, self._private = live, private
        self._feed = live.feeds[private]
        self._position, self._notices = self._feed.total, 0
        self._standings: list[Standing] | None = None
        self._showing: Table | None = None
        self._shown: MatchKey | None = None
        self._moves_sent = 0

    def catch_up(self, request: pb.WatchRequest) -> pb.WatchResponse:
        live, tournament = self._live, self._live.tournament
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
            response.billing.title = f"{tournament.name} (tournament {tournament.id})"
            response.billing.rules.CopyFrom(_wire.encode_rules(tournament.rules))
            response.billing.bots.extend(tournament.entries)
            response.billing.pace = live.pace * self._private
        self._position, self._standings = self._feed.total, standings
        self._notices += len(notices)
        return response

    def _choose(self, follow: str) -> pb.Footage | None:
        """The newest table, or else the latest match that is over."""

        def suits(match_key: MatchKey) -> bool:
            return match_key != self._shown and (not follow or follow in match_key.seats)

        self._showing = None
        for table in self._live.tables() if self._private else ():
            if suits(table.spec.key):
                self._showing, self._shown, self._moves_sent = table, table.spec.key, -1
                return self._follow_table()
        paced = self._live.pace and self._private
        for record, _ in () if paced else reversed(self._feed.items):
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
        lead_per_hole=row.lead_per_hole,
    )
