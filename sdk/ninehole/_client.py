"""The bot's end of the stream."""

import queue
from collections.abc import Iterator, Mapping
from typing import Any

from ninehole import _wire
from ninehole._bot import Bot, answers_together
from ninehole._driver import listens
from ninehole._greeting import NO_GREETING, Greeting
from ninehole._tables import Progress, Tables
from ninehole.v1 import referee_pb2 as pb
from ninehole.v1.referee_pb2_grpc import RefereeServiceStub

_HOLD_SECONDS = 0.005
# Keeps a message within the referee's limit, at four bytes a character and with room to spare.
_LONGEST_TEXT = _wire.MAX_DETAIL + _wire.MAX_TRACE + _wire.MAX_PRINTED
_MOST_WITH_TEXT = _wire.MAX_MESSAGE_TO_REFEREE // (5 * _LONGEST_TEXT)


def serve(
    kind: type[Bot],
    params: Mapping[str, Any],
    server: str,
    token: str,
    greeting: Greeting = NO_GREETING,
) -> None:
    """Play until the referee ends the stream."""
    together = answers_together(kind)
    outbox = _Outbox(pb.Join(token=token, max_tables=_wire.MAX_TABLES, answers_together=together))
    tables = Tables(kind, params)
    metadata: list[tuple[str, str | bytes]] = [*greeting.to_metadata()]
    if not listens(kind):
        metadata.append(_wire.NO_EVENTS)
    with _wire.local_channel(server) as channel:
        try:
            play = RefereeServiceStub(channel).Play
            for message in play(outbox.messages(), metadata=metadata):
                for start in message.starts:
                    tables.start(start)
                for end in message.ends:
                    tables.finish(end)
                if not (requests := message.requests).ids:
                    continue
                outbox.progress = progress = Progress(requests.ids[:])
                if together:
                    tables.answer_together(requests, progress, outbox.expect_more)
                else:
                    if len(progress.ids) > 1:
                        outbox.expect_more()
                    tables.answer_in_turn(requests, progress)
                outbox.flush()
        finally:
            outbox.close()


class _Outbox:
    """Answers wait in `progress` for gRPC's sending thread, which takes many at once.

    While the bot works through a list of requests, that thread also sends what is held every few
    milliseconds, so that a long move is not charged to the quick ones before it. A move that keeps
    the interpreter's lock prevents that, and so is named in the answers that it held up.
    """

    _MORE, _FLUSH, _CLOSE = range(3)

    def __init__(self, join: pb.Join) -> None:
        self.progress = Progress([])
        self._join = join
        self._signals: queue.SimpleQueue[int] = queue.SimpleQueue()

    def expect_more(self) -> None:
        self._signals.put(self._MORE)

    def flush(self) -> None:
        self._signals.put(self._FLUSH)

    def close(self) -> None:
        self._signals.put(self._CLOSE)

    def messages(self) -> Iterator[pb.PlayRequest]:
        yield pb.PlayRequest(join=self._join)
        signal = self._FLUSH
        while signal != self._CLOSE:
            try:
                signal = self._signals.get(timeout=_HOLD_SECONDS if signal == self._MORE else None)
                if signal == self._MORE:
                    continue
            except queue.Empty:
                pass
            while answers := self.progress.take_unsent(_MOST_WITH_TEXT):
                yield pb.PlayRequest(answers=answers)
