"""What a spectator knows of a tournament, from the responses that it has received."""

import time
from collections import deque
from collections.abc import Iterator

from ninehole import _wire
from ninehole.rules.options import Rules
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.model.stages import Stage, Tie, newly_decided
from ninehole_server.referee.messages import decode_fault
from ninehole_server.replay.narration import result_words
from ninehole_server.replay.replay import Replay
from ninehole_server.util.text import one_line

_FEED_LINES = 50
_LOG_SAMPLE_EVERY = 5.0  # Seconds from the start of one match in a log to that of the next.


class SpectatorClient:
    """`replay` is the match being shown, and `at` is the frame that the viewer has reached."""

    def __init__(self, follow: str = "") -> None:
        self.follow = follow
        self.about = pb.Billing()
        self.replay: Replay | None = None
        self.at = 0
        self.ending = ""
        self.wants_next = True
        self._rules = Rules()
        self.match_id, self.match_over, self._match_began = "", False, 0.0
        self.saved = self.scheduled = 0
        self.standings: list[pb.StandingsRow] = []
        self.stages: list[Stage] = []
        self.feed: deque[tuple[str, str]] = deque(maxlen=_FEED_LINES)

    def request(self) -> pb.WatchRequest:
        return pb.WatchRequest(next_match=self.wants_next, follow=self.follow)

    def receive(self, response: pb.WatchResponse) -> list[str]:
        """Returns the lines that it adds to the feed."""
        if response.HasField("billing"):
            self.about, self._rules = response.billing, _wire.decode_rules(response.billing.rules)
        self.saved, self.scheduled = response.saved, response.scheduled
        self.standings = list(response.standings) or self.standings
        self.ending = response.ending
        if response.HasField("footage"):
            self._receive_moves(response.footage)
        lines = list(_feed_lines(response))
        if response.stages:
            stages = [
                Stage(each.title, (*map(_decode_tie, each.ties),)) for each in response.stages
            ]
            if not response.HasField("billing"):
                lines += ((line, "cyan") for line in newly_decided(self.stages, stages))
            self.stages = stages
        self.feed.extend(lines)
        return [text for text, _ in lines]

    @property
    def at_the_last_frame(self) -> bool:
        return self.replay is None or self.at == len(self.replay.frames) - 1

    @property
    def at_the_end_of_a_hole(self) -> bool:
        return self.replay is not None and bool(self.replay.frames[self.at].hole.scores)

    def advance(self) -> bool:
        """Go to the next frame, if there is one. At the end of a match, ask for the next match."""
        if self.at_the_last_frame:
            self.wants_next |= self.match_over
            return False
        self.at += 1
        return True

    def cycle_follow(self) -> None:
        names = ["", *(row.name for row in self.standings if not row.withdrawn)]
        at = names.index(self.follow) + 1 if self.follow in names else 0
        self.follow = names[at % len(names)]
        if self.follow and self.replay and self.follow not in self.replay.names:
            self.wants_next = True

    def log(self, response: pb.WatchResponse) -> Iterator[str]:
        """Lines for each event in the response. Moves are shown for only one match at a time."""
        before, unread = self.match_id, self.at + 1
        lines = self.receive(response)
        if response.HasField("billing"):
            yield f"{self.about.title}: {self.saved:,} of {self.scheduled:,} matches played"
        if replay := self.replay:
            if self.match_id != before:
                unread = self.at
                yield f"{self.match_id}  showing the moves of {' v '.join(replay.names)}"
            for at in range(unread, len(replay.frames)):
                yield from (f"{self.match_id}  {line}" for line in replay.lines(at, "public"))
            self.at = len(replay.frames) - 1
            if self.about.pace or time.monotonic() > self._match_began + _LOG_SAMPLE_EVERY:
                self.advance()
        yield from lines

    def _receive_moves(self, footage: pb.Footage) -> None:
        fresh = footage.id != self.match_id or self.replay is None
        if self.replay is None or fresh:
            self.replay = Replay(self._rules, footage.bots, footage.key)
            self.match_id, self._match_began, self.wants_next = footage.id, time.monotonic(), False
        self.replay.extend(footage.moves, map(decode_fault, footage.faults))
        self.match_over = footage.over
        if fresh:  # A match in play is joined at the hole that it has reached.
            latest_hole = self.replay.frames[-1].hole.number
            self.at = 0 if footage.over else self.replay.start_of(latest_hole)


def _decode_tie(tie: pb.Tie) -> Tie:
    bots, wins, points = tie.bots, tie.wins, tie.points
    sides = (bots[0], bots[1]), (wins[0], wins[1]), (points[0], points[1])
    return Tie(*sides, tie.winner, tie.decided_by, tie.tiebreak_rounds)


def _feed_lines(response: pb.WatchResponse) -> Iterator[tuple[str, str]]:
    if response.skipped:
        yield f"skipped {response.skipped:,} results, to catch up", "yellow"
    for match in response.results:
        for fault in match.faults:
            detail = f": {one_line(fault.detail)}" * bool(fault.detail)
            yield f"{match.id}  fault by {match.bots[fault.seat]}, {fault.kind}{detail}", "red"
        faulted = [fault.seat for fault in match.faults]
        words = result_words(match.bots, match.totals, match.places, faulted, match.forfeits)
        yield f"{match.id}  result: {words}", "dim"
    for notice in response.notices:
        yield notice, "yellow"
