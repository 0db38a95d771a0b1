"""A spectator's gRPC stream to a host."""

import queue
from collections.abc import Callable, Iterator

import grpc

from ninehole._invitation import Invitation
from ninehole.v1 import spectator_pb2 as pb
from ninehole.v1.spectator_pb2_grpc import SpectatorServiceStub
from ninehole_server.util.errors import InputError, RunError


def responses(
    channel: grpc.Channel, token: str, next_request: Callable[[], pb.WatchRequest]
) -> Iterator[pb.WatchResponse]:
    """Each response is requested only after the caller has handled the one before."""
    outbox: queue.SimpleQueue[pb.WatchRequest | None] = queue.SimpleQueue()
    first = next_request()
    first.token = token
    outbox.put(first)
    try:
        for response in SpectatorServiceStub(channel).Watch(iter(outbox.get, None)):
            yield response
            if response.ending:
                return
            outbox.put(next_request())
    except grpc.RpcError as error:
        if error.code() in (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.RESOURCE_EXHAUSTED):
            raise InputError(f"the host refused: {error.details()}") from None
    finally:
        outbox.put(None)
    raise RunError("the host has gone")


def read_invitation(text: str) -> Invitation:
    try:
        return Invitation.parse(text)
    except ValueError as error:
        raise InputError(f"--server: {error}") from None
