"""The gRPC service that spectators follow."""

from collections.abc import Iterable

import anyio
import grpc
from google.protobuf.message import DecodeError

from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.referee.referee import digest_of
from ninehole_server.referee.sockets import Context, Handler, PendingStreams, read
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.spectate.spectator import Spectator
from ninehole_server.util.tasks import first_of

MAX_SPECTATORS = 100
_PERIOD = 0.5  # Seconds between responses, at the least.
_PACED_PERIOD = 0.05


class SpectatorService:
    def __init__(self, live: LiveState, tokens: Iterable[str], private: bool) -> None:
        self.handler = Handler(pb, "SpectatorService", "Watch", self._serve)
        self._live, self._private = live, private
        self._digests = set(map(digest_of, tokens))
        self._pending, self._present = PendingStreams(), 0
        self._closing = anyio.Event()

    def close(self) -> None:
        """Send every spectator a last response at once."""
        self._closing.set()

    async def _serve(self, context: Context) -> None:
        request = _decode(await self._pending.first_message(context))
        if request is None or digest_of(request.token) not in self._digests:
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is not a spectator's")
        if self._present == MAX_SPECTATORS:
            await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "there is no room to watch")
        spectator = Spectator(self._live, self._private)
        self._present += 1
        try:
            while request is not None:
                on_a_worker = await spectator.ask_workers(request)
                last = self._closing.is_set() or self._live.ending
                await context.write(spectator.catch_up(request, on_a_worker))
                request = None if last else await self._next_request(context)
        except grpc.aio.BaseError:  # The spectator has gone.
            return
        finally:
            self._present -= 1

    async def _next_request(self, context: Context) -> pb.WatchRequest | None:
        """At closing this stops waiting, so that even a slow spectator gets the last response."""
        request: pb.WatchRequest | None = pb.WatchRequest()

        async def receive() -> None:
            nonlocal request
            await anyio.sleep(_PACED_PERIOD if self._live.pace.seconds else _PERIOD)
            request = _decode(await read(context))

        await first_of(receive, self._closing.wait)
        return request


def _decode(data: bytes | None) -> pb.WatchRequest | None:
    try:
        return None if data is None else pb.WatchRequest.FromString(data)
    except DecodeError:
        return None
