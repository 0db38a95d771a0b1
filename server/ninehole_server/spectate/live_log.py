"""The order of a live log: the turns of one match at a time, and news only between holes."""

import time
from collections.abc import Iterator
from itertools import islice

from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.replay.turns import Turn, turns_of
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.spectate.news import News
from ninehole_server.util.text import count

_SAMPLE_EVERY = 5.0  # Seconds from the start of one match to that of the next, at the least.
_TURNS_TO_READ = 2  # In one response. A host sends two a second.
_RESULTS_TO_READ = 5  # At a time; and as many faults.


class LiveLog:
    def __init__(self, client: SpectatorClient, for_reading: bool = False) -> None:
        """`for_reading` spreads out the turns of a fast match, and shortens long lists of news."""
        self._client, self._for_reading = client, for_reading
        self._held: list[News] = []
        self._match_id, self._began = "", 0.0
        self._in_a_hole = self._in_a_match = False

    def entries(self, response: pb.WatchResponse) -> Iterator[Turn | News]:
        client = self._client
        news = list(filter(self._is_wanted, client.receive(response)))
        if news and news[0].kind == "tournament" and not self._in_a_hole:
            yield news.pop(0)
        self._held += news
        yield from self._turns()
        if client.ending:
            yield from self.rest()
        elif not self._in_a_hole:
            yield from self._release()

    def announce(self, text: str) -> Iterator[News]:
        self._held.append(News("notice", text))
        if not self._in_a_hole:
            yield from self._release()

    def rest(self) -> Iterator[News]:
        """All that is being held, for when no more turns will come."""
        self._in_a_hole = self._in_a_match = False
        return self._release()

    def _is_wanted(self, news: News) -> bool:
        follow = self._client.follow
        if news.kind == "leader" and not self._client.wants_moves:
            return False
        return not follow or not news.bots or follow in news.bots

    def _turns(self) -> Iterator[Turn | News]:
        client, replay = self._client, self._client.replay
        if replay is None:
            return
        slowed = self._for_reading and not (client.about.pace or client.ending)
        turns = turns_of(replay, "public", client.at)
        for turn in islice(turns, _TURNS_TO_READ if slowed else None):
            if client.match_id != self._match_id:
                self._match_id, self._began = client.match_id, time.monotonic()
                text = f"Match {client.match_id}: showing the moves of {' v '.join(turn.names)}"
                fields = {"match": client.match_id, "seats": turn.names}
                yield News("match", text, turn.names, fields)
            yield turn
            client.at = turn.next_frame
            self._in_a_hole = not turn.hole.scores
            self._in_a_match = True
            between_holes = turn.hole.scores and client.at < len(replay.frames)
            if between_holes and (slowed or not client.match_over):
                yield from self._release()
        if client.match_over and next(turns, None) is None:
            self._in_a_hole = self._in_a_match = False  # Even if play broke off in a hole.
            if client.about.pace or time.monotonic() > self._began + _SAMPLE_EVERY:
                client.wants_next = True

    def _release(self) -> Iterator[News]:
        """The result of the match that is being shown waits for its last turn, and comes first."""
        own = [news for news in self._held if news.fields.get("match") == self._match_id]
        others = [news for news in self._held if news.fields.get("match") != self._match_id]
        self._held = own if self._in_a_match else []
        if not self._in_a_match:
            yield from own
        yield from _shortened(others) if self._for_reading else others


def _shortened(held: list[News]) -> Iterator[News]:
    """Without the earlier results and faults, or the headings of an arena's earlier rounds."""
    left_out = set([at for at, news in enumerate(held) if news.kind == "tournament"][:-1])
    for kind in ("result", "fault"):
        places = [at for at, news in enumerate(held) if news.kind == kind]
        if earlier := places[:-_RESULTS_TO_READ]:
            left_out.update(earlier)
            how_many = count(len(earlier), f"earlier {kind}")
            yield News("notice", f"Left out {how_many}. See them with --results.")
    yield from (news for at, news in enumerate(held) if at not in left_out)
