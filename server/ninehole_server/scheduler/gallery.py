"""The gRPC service that spectators follow."""

from collections.abc import Iterable

import anyio
import grpc
from google.protobuf.message import DecodeError

from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.referee.referee import digest_of
from ninehole_server.referee.sockets import Context, Door, read, stream_handler
from ninehole_server.scheduler.spectacle import Spectacle, Spectator

MAX_SPECTATORS = 100
_PERIOD = 0.25  # Seconds between responses, at the least.
_PACED_PERIOD = 0.05


class Gallery:
    def __init__(self, spectacle: Spectacle, tokens: Iterable[str], private: bool) -> None:
        self.handler = stream_handler(pb, "SpectatorService", "Watch", self._serve)
        self._spectacle, self._private = spectacle, private
        self._digests = set(map(digest_of, tokens))
        self._door, self._present = Door(), 0
        self._closing = anyio.Event()

    def close(self) -> None:
        """Those who are waiting get their last response at once."""
        self._closing.set()

    async def _serve(self, context: Context) -> None:
        request = _decode(await self._door.first_message(context))
        if request is None or digest_of(request.token) not in self._digests:
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is not a spectator's")
        if self._present == MAX_SPECTATORS:
            await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "there is no room to watch")
        spectator = Spectator(self._spectacle, self._private)
        self._present += 1
        try:
            while request is not None:
                response = spectator.catch_up(request)
                await context.write(response)
                if response.ending:
                    return
                with anyio.move_on_after(_PACED_PERIOD if self._spectacle.pace else _PERIOD):
                    await self._closing.wait()
                request = _decode(await read(context))
        except grpc.aio.BaseError:  # The spectator has gone.
            return
        finally:
            self._present -= 1


def _decode(data: bytes | None) -> pb.WatchRequest | None:
    try:
        return None if data is None else pb.WatchRequest.FromString(data)
    except DecodeError:
        return None
