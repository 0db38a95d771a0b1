"""What a spectator knows of a tournament, from the responses that it has received."""

from collections import deque
from collections.abc import Iterator

from ninehole import _wire
from ninehole.rules.options import Rules
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.model.stages import Stage, Tie
from ninehole_server.referee.messages import decode_fault
from ninehole_server.replay.replay import Replay
from ninehole_server.spectate import news
from ninehole_server.spectate.news import News

_FEED_LINES = 50
_NOT_WON_BY_RANK = ("knockout", "duel", "tuning")  # A final decides, or a verdict.


class SpectatorClient:
    """`replay` is the match being shown, and `at` is the frame that the viewer has reached."""

    def __init__(self, follow: str = "", wants_moves: bool = True) -> None:
        self.follow, self.wants_moves = follow, wants_moves
        self.about = pb.Billing()
        self.replay: Replay | None = None
        self.at = 0
        self.ending = ""
        self.wants_next = True
        self._rules = Rules()
        self.match_id, self.match_over = "", False
        self.saved = self.scheduled = 0
        self.standings: list[pb.StandingsRow] = []
        self.stages: list[Stage] = []
        self.feed: deque[News] = deque(maxlen=_FEED_LINES)
        self._leader = ""

    def request(self) -> pb.WatchRequest:
        return pb.WatchRequest(next_match=self.wants_next and self.wants_moves, follow=self.follow)

    def receive(self, response: pb.WatchResponse) -> list[News]:
        if response.HasField("billing"):
            self.about, self._rules = response.billing, _wire.decode_rules(response.billing.rules)
        self.saved, self.scheduled = response.saved, response.scheduled
        self.standings = list(response.standings) or self.standings
        if response.HasField("footage"):
            self._receive_moves(response.footage)
        told = list(self._receive_news(response))
        self.feed.extend(each for each in told if each.kind not in ("tournament", "end"))
        return told

    @property
    def winners(self) -> list[str]:
        """Empty until the tournament has finished."""
        if self.ending != "finished":
            return []
        if self.about.format == "knockout" and self.stages:
            return [tie.winner for tie in self.stages[-1].ties if tie.winner]
        return self._leaders

    @property
    def _leaders(self) -> list[str]:
        if self.about.format in _NOT_WON_BY_RANK:
            return []
        first = (row for row in self.standings if row.rank == 1 and not row.withdrawn)
        return [row.name for row in first if row.matches]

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

    def _receive_news(self, response: pb.WatchResponse) -> Iterator[News]:
        counts = {"matches": self.saved, "scheduled": self.scheduled}
        if response.HasField("billing"):
            text = f"{self.about.title}: {self.saved:,} of {self.scheduled:,} matches played"
            yield News("tournament", text, fields={"title": self.about.title, **counts})
        yield from news.results_and_notices(response)
        stages = [Stage(each.title, (*map(_decode_tie, each.ties),)) for each in response.stages]
        if response.HasField("billing"):
            self.stages = stages
        elif stages:
            yield from news.decided_ties(self.stages, stages)
            self.stages = stages
        if len(leaders := self._leaders) == 1 and leaders[0] != self._leader:
            yield news.new_leader(leaders[0], self._leader)
            self._leader = leaders[0]
        ended_before, self.ending = self.ending, response.ending
        if self.ending and not ended_before:
            if winners := self.winners:
                yield News("winner", news.winners_sentence(winners), fields={"bots": winners})
            text = f"The tournament has {self.ending}."
            yield News("end", text, fields={"ending": self.ending, **counts})

    def _receive_moves(self, footage: pb.Footage) -> None:
        fresh = footage.id != self.match_id or self.replay is None
        if self.replay is None or fresh:
            self.replay = Replay(self._rules, footage.bots, footage.key)
            self.match_id, self.wants_next = footage.id, False
        self.replay.extend(footage.moves, map(decode_fault, footage.faults))
        self.match_over = footage.over
        if fresh:  # A match in play is joined at the hole that it has reached.
            latest_hole = self.replay.frames[-1].hole.number
            self.at = 0 if footage.over else self.replay.start_of(latest_hole)


def _decode_tie(tie: pb.Tie) -> Tie:
    bots, wins, points = tie.bots, tie.wins, tie.points
    sides = (bots[0], bots[1]), (wins[0], wins[1]), (points[0], points[1])
    return Tie(*sides, tie.winner, tie.decided_by, tie.tiebreak_rounds)
