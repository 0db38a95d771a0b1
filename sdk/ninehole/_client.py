"""The bot's end of the stream: many tables, and one `Bot` object for each."""

import math
import queue
import sys
import time
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from ninehole import _wire
from ninehole._bot import Bot, MatchInfo, MatchResult
from ninehole._countdown import Countdown
from ninehole._driver import Driver
from ninehole._errors import encodable, summarise, trace_of
from ninehole._greeting import NO_GREETING, Greeting
from ninehole.rules.actions import IllegalMove, menu
from ninehole.rules.view import View
from ninehole.v1 import referee_pb2 as pb
from ninehole.v1.referee_pb2_grpc import RefereeServiceStub

_HOLD_SECONDS = 0.005
_LONG_MOVE = 0.02


def serve(
    kind: type[Bot],
    params: Mapping[str, Any],
    server: str,
    token: str,
    greeting: Greeting = NO_GREETING,
) -> None:
    """Play until the referee ends the stream."""
    outbox = _Outbox(token)
    tables: dict[int, _Table] = {}
    with _wire.local_channel(server) as channel:
        try:
            play = RefereeServiceStub(channel).Play
            for message in play(outbox.messages(), metadata=greeting.to_metadata()):
                for start in message.starts:
                    tables[start.table] = _Table(kind, params, start)
                for end in message.ends:
                    tables.pop(end.table).finish(end)
                _answer_all(message.requests, tables, outbox)
        finally:
            outbox.close()


def _answer_all(requests: pb.Requests, tables: dict[int, "_Table"], outbox: "_Outbox") -> None:
    if len(requests.ids) > 1:
        outbox.expect_more()
    columns = requests.ids, requests.tables, requests.views, requests.legal_actions, requests.events
    hold, began = outbox.held.append, time.monotonic()
    for request, table, view, legal, news in zip(*columns, strict=True):
        outbox.current = request, began
        answer = tables[table].answer(view, legal, news, began)
        if (ended := time.monotonic()) - began > _LONG_MOVE:
            outbox.last_long = request
        hold((request, answer))
        began = ended
    outbox.flush()


class _Table:
    """One match. Whatever its bot raises becomes a failure for the referee to record."""

    def __init__(self, kind: type[Bot], params: Mapping[str, Any], start: pb.MatchStart) -> None:
        self._seat, self._seats = start.seat, start.seats
        self._rules = _wire.decode_rules(start.rules)
        self._move_time = start.move_time or math.inf
        self._time_left = Countdown(0.0)
        info = MatchInfo(seat=self._seat, seats=self._seats, rules=self._rules)
        self._driver = Driver(kind, params, start.rng_seed, info)

    def answer(self, view: bytes, legal: bytes, news: bytes, now: float) -> bytes | pb.Failure:
        self._time_left.end = now + self._move_time
        choices = menu(legal)
        try:
            bot = self._driver.bot_without_events
            if bot is None:
                bot = self._driver.catch_up(news)
            action = bot.act(
                View(self._rules, self._seats, self._seat, view, choices, self._time_left)
            )
        except Exception as error:
            return pb.Failure(
                kind=pb.FAILURE_KIND_ERROR,
                detail=summarise(error)[: _wire.MAX_DETAIL],
                trace=trace_of(error)[-_wire.MAX_TRACE :],
            )
        try:
            return choices.find(action)
        except IllegalMove as error:
            return pb.Failure(
                kind=pb.FAILURE_KIND_ILLEGAL, detail=encodable(str(error))[: _wire.MAX_DETAIL]
            )

    def finish(self, end: pb.MatchEnd) -> None:
        if not end.totals:  # The match was abandoned.
            return
        try:
            result = MatchResult(totals=tuple(end.totals), places=tuple(end.places))
            self._driver.catch_up(end.events).on_match_end(result)
        except Exception as error:  # No move is left to charge it to.
            print(trace_of(error), file=sys.stderr)


class _Outbox:
    """Answers wait here for gRPC's sending thread, which takes many at once.

    While the bot works through a list of requests, that thread also sends what is held every few
    milliseconds, so that a long move is not charged to the quick ones before it. A move that keeps
    the interpreter's lock prevents that, and so is named in the answers that it held up.
    """

    _MORE, _FLUSH, _CLOSE = range(3)

    def __init__(self, token: str) -> None:
        self.held: deque[tuple[int, bytes | pb.Failure]] = deque()
        self.current, self.last_long = (0, 0.0), 0
        self._token = token
        self._signals: queue.SimpleQueue[int] = queue.SimpleQueue()

    def expect_more(self) -> None:
        self._signals.put(self._MORE)

    def flush(self) -> None:
        self._signals.put(self._FLUSH)

    def close(self) -> None:
        self._signals.put(self._CLOSE)

    def messages(self) -> Iterator[pb.PlayRequest]:
        yield pb.PlayRequest(join=pb.Join(token=self._token, max_tables=_wire.MAX_TABLES))
        signal = self._FLUSH
        while signal != self._CLOSE:
            try:
                signal = self._signals.get(timeout=_HOLD_SECONDS if signal == self._MORE else None)
                if signal == self._MORE:
                    continue
            except queue.Empty:
                pass
            if self.held:
                yield from self._drain()

    def _drain(self) -> Iterator[pb.PlayRequest]:
        ids, actions, failures = [], [], []
        held, (newest, began) = len(self.held), self.current
        still_on = newest != self.held[held - 1][0] and time.monotonic() - began > _LONG_MOVE
        long_move = newest if still_on else self.last_long
        for left in reversed(range(held)):
            request, answer = self.held.popleft()
            ids.append(request)
            if isinstance(answer, bytes):
                actions.append(answer)
            else:
                answer.id = request
                actions.append(b"")
                failures.append(answer)
            if not left or len(failures) == _MOST_FAILURES:
                sent = pb.Answers(ids=ids, actions=actions, failures=failures, held_up_by=long_move)
                yield pb.PlayRequest(answers=sent)
                ids, actions, failures = [], [], []


# Keeps a message within the referee's limit, at four bytes a character and with room to spare.
_MOST_FAILURES = _wire.MAX_MESSAGE_TO_REFEREE // (5 * (_wire.MAX_DETAIL + _wire.MAX_TRACE))
