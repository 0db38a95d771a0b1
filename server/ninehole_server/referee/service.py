"""The referee on a socket."""

import math
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import quote

import anyio
import grpc

from ninehole import _wire
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.records import Mishap
from ninehole_server.referee.clock import TICK
from ninehole_server.referee.messages import ProtocolError, read_request
from ninehole_server.referee.player import Player
from ninehole_server.referee.referee import Referee

_Context = grpc.aio.ServicerContext[bytes, pb.PlayResponse]

_JOIN_TIME = 10.0
_LONGEST_SOCKET_PATH = 100  # The limit is 107 bytes on Linux, and 103 on macOS.
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Or two hosts could share a port without a word.
    # Above our own limit, since gRPC would not tell us why it had ended the stream.
    ("grpc.max_receive_message_length", 8 * _wire.MAX_MESSAGE_TO_REFEREE),
]


@asynccontextmanager
async def listen(referee: Referee, private_folder: Path) -> AsyncIterator[str]:
    """Serve on a socket in the folder, or on loopback where that cannot be. Gives the target."""

    async def play(_: object, context: _Context) -> None:
        await _serve_stream(referee, context)

    # Requests arrive as bytes, so that a malformed one can be explained.
    handler: grpc.RpcMethodHandler[bytes, pb.PlayResponse] = grpc.stream_stream_rpc_method_handler(
        play, response_serializer=pb.PlayResponse.SerializeToString
    )
    service = pb.DESCRIPTOR.services_by_name["RefereeService"].full_name
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler(service, {"Play": handler})],
        options=_OPTIONS,
    )
    path = str(private_folder / "referee")
    if os.name == "posix" and len(path) <= _LONGEST_SOCKET_PATH and quote(path) == path:
        target = f"unix:{path}"
        server.add_insecure_port(target)
    else:
        target = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    try:
        yield target
    finally:
        with anyio.CancelScope(shield=True):
            await server.stop(None)


class _Stream:
    """The queue needs no bound: a client is sent nothing new until it answers what it has."""

    def __init__(self, max_tables: int) -> None:
        self.max_tables = max(1, min(max_tables, _wire.MAX_TABLES))
        self._inlet, self.outlet = anyio.create_memory_object_stream[pb.PlayResponse](math.inf)

    def send(self, message: pb.PlayResponse) -> None:
        self._inlet.send_nowait(message)

    def close(self) -> None:
        self._inlet.close()


async def _serve_stream(referee: Referee, context: _Context) -> None:
    first = None
    try:
        # A timeout spoils a stream that is read again, but this one would be ended.
        with anyio.move_on_after(_JOIN_TIME):
            first = await _read(context)
    except ProtocolError as error:
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    if first is None or not first.HasField("join"):
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the first message must be a join")
    player = referee.player_for(first.join.token)
    if player is None:
        await context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is not that of any seat")
    if player.link is not None:
        await context.abort(grpc.StatusCode.ALREADY_EXISTS, "the token is already connected")

    stream = _Stream(first.join.max_tables)
    player.attach(stream)
    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_read_answers, referee, player, stream, context)
            async for message in stream.outlet:
                try:
                    await context.write(message)
                except grpc.aio.BaseError:
                    break
            tasks.cancel_scope.cancel()
    finally:
        if player.link is stream:
            player.drop(None)
        stream.outlet.close()


async def _read_answers(
    referee: Referee, player: Player, stream: _Stream, context: _Context
) -> None:
    why = None
    try:
        while (message := await _read(context)) and player.link is stream:
            if message.HasField("join"):
                raise ProtocolError("a stream joins only once")
            referee.receive(player, message.answers)
            if not message.answers.ids:  # Allowed, but a flood of these must not hog the host.
                await anyio.sleep(TICK)
    except ProtocolError as error:
        context.set_code(grpc.StatusCode.INVALID_ARGUMENT)
        context.set_details(str(error))
        why = Mishap("crash", f"the bot broke the protocol: {error}")
    if player.link is stream:
        player.drop(why)


async def _read(context: _Context) -> pb.PlayRequest | None:
    """The next message, or `None` once the client has gone."""
    try:
        data = await context.read()
    except grpc.aio.BaseError:
        return None
    return read_request(data) if isinstance(data, bytes) else None
