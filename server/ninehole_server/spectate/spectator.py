"""One spectator's place in a running tournament, and the responses that bring it up to date."""

from typing import TYPE_CHECKING

import anyio

from ninehole import _wire
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.model.matches import MatchRecord
from ninehole_server.model.stages import Stage
from ninehole_server.ratings.standings import Standing
from ninehole_server.referee.messages import encode_fault
from ninehole_server.runner.interface import MatchSoFar, WantedMatch
from ninehole_server.spectate.live_state import LiveState

if TYPE_CHECKING:
    from ninehole_server.store.reports import Report

_ANSWER_TIME = 2.0  # Seconds. A worker that is stuck delays a response by no more than this.


class Spectator:
    """Only a `private` spectator, the host's own user, sees matches in play or fault details."""

    def __init__(self, live: LiveState, private: bool) -> None:
        self._live, self._private = live, private
        self._feed = live.feeds[private]
        self._position, self._notices = self._feed.total, 0
        self._standings: list[Standing] | None = None
        self._shown: MatchSoFar | None = None
        self._stages: list[Stage] = []

    async def ask_workers(self, request: pb.WatchRequest) -> MatchSoFar | None:
        """The match in play that `catch_up` needs for this request, if a worker has it."""
        if not (self._private and (request.next_match or self._follows_a_table)):
            return None
        with anyio.move_on_after(_ANSWER_TIME):
            return await self._live.on_workers.find(self._wanted(request))
        return None if request.next_match else self._shown

    def catch_up(
        self, request: pb.WatchRequest, on_a_worker: MatchSoFar | None = None
    ) -> pb.WatchResponse:
        live, tournament = self._live, self._live.tournament
        skipped, results = self._feed.since(self._position)
        notices, standings = live.notices[self._notices :], live.standings()
        response = pb.WatchResponse(
            saved=live.saved,
            scheduled=tournament.scheduled,
            standings=[] if standings is self._standings else map(_encode_row, standings),
            results=results,
            skipped=skipped,
            notices=[f"{what}: {why}" if why and self._private else what for what, why in notices],
            footage=self._footage(self._wanted(request), on_a_worker),
            ending=live.ending,
        )
        if (stages := live.stages()) != self._stages:
            self._stages = stages
            response.stages.extend(map(_encode_stage, stages))
        if self._standings is None:
            response.billing.title = f"{tournament.name} (tournament {tournament.id})"
            response.billing.rules.CopyFrom(_wire.encode_rules(tournament.rules))
            response.billing.bots.extend(tournament.entries)
            response.billing.pace = live.pace.seconds * self._private
            response.billing.format = tournament.format
        self._position, self._standings = self._feed.total, standings
        self._notices += len(notices)
        return response

    @property
    def _follows_a_table(self) -> bool:
        return self._shown is not None and not self._shown.over

    def _wanted(self, request: pb.WatchRequest) -> WantedMatch:
        last = self._shown.key if self._shown else None
        return WantedMatch(last, request.next_match, request.follow)

    def _footage(self, wanted: WantedMatch, on_a_worker: MatchSoFar | None) -> pb.Footage | None:
        shown, match, moves_sent = self._shown, None, 0
        if wanted.another:
            in_play = (self._live.on_host.find(wanted) or on_a_worker) if self._private else None
            match = in_play or self._latest_result(wanted)
        elif shown and not shown.over:
            match = self._more_of(shown, self._live.on_host.find(wanted) or on_a_worker)
            moves_sent = len(shown.moves)
        if match is None or match == shown:
            return None
        self._shown = match
        return pb.Footage(
            id=match.key.match_id,
            bots=match.key.seats,
            key=match.key.deal_key,
            moves=match.moves[moves_sent:],
            faults=[encode_fault(fault, detailed=self._private) for fault in match.faults],
            over=match.over,
        )

    def _latest_result(self, wanted: WantedMatch) -> MatchSoFar | None:
        paced = self._live.pace.seconds and self._private
        for record, _ in () if paced else reversed(self._feed.items):
            if record.key == wanted.last:
                break
            if wanted.suits(record.key):
                return _whole(record)
        return None

    def _more_of(self, shown: MatchSoFar, found: MatchSoFar | None) -> MatchSoFar:
        """If its worker has gone, the match is among the results, or it ends where it stood."""
        results = (_whole(record) for record, _ in self._feed.items if record.key == shown.key)
        match = found or next(results, None)
        same_play = match and match.moves.startswith(shown.moves)  # It may have been begun again.
        return match if match and same_play else shown._replace(over=True)


def last_response(report: "Report", saved_before: int) -> pb.WatchResponse:
    """For a spectator who has missed the end of a tournament that finished."""
    tournament = report.tournament
    return pb.WatchResponse(
        saved=tournament.matches,
        scheduled=tournament.scheduled,
        standings=map(_encode_row, report.standings),
        stages=map(_encode_stage, report.stages),
        skipped=max(0, tournament.matches - saved_before),
        ending="finished",
    )


def _encode_stage(stage: Stage) -> pb.Stage:
    return pb.Stage(title=stage.title, ties=[pb.Tie(**vars(tie)) for tie in stage.ties])


def _whole(record: MatchRecord) -> MatchSoFar:
    return MatchSoFar(record.key, record.moves, record.faults, over=True)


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
