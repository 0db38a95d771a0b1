"""The referee's gRPC service."""

import asyncio
from contextlib import AbstractAsyncContextManager
from functools import partial
from pathlib import Path

import anyio
import grpc

from ninehole import _wire
from ninehole._greeting import Greeting
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import FaultCause
from ninehole_server.referee.clock import TICK
from ninehole_server.referee.messages import ProtocolError, read_request
from ninehole_server.referee.player import Player
from ninehole_server.referee.referee import Referee
from ninehole_server.referee.sockets import Context, Handler, PendingStreams, read, serve_locally


def listen(referee: Referee, private_folder: Path) -> AbstractAsyncContextManager[str]:
    return serve_locally([play_handler(referee)], private_folder / "referee")


def play_handler(referee: Referee) -> Handler:
    return Handler(pb, "RefereeService", "Play", partial(_serve_stream, referee, PendingStreams()))


class _Stream:
    """The queue needs no bound: a client is sent nothing new until it answers what it has."""

    def __init__(self, join: pb.Join, greeting: Greeting) -> None:
        self.greeting, self.answers_together = greeting, join.answers_together
        self.max_tables = max(1, min(join.max_tables, _wire.MAX_TABLES))
        self.why: FaultCause | None = None
        self.outbox: asyncio.Queue[pb.PlayResponse | None] = asyncio.Queue()
        """`None` ends it. A stream of anyio's would take several times as long."""

    def send(self, message: pb.PlayResponse) -> None:
        self.outbox.put_nowait(message)

    def close(self, why: FaultCause | None) -> None:
        self.why = why
        self.outbox.put_nowait(None)


async def _serve_stream(referee: Referee, pending: PendingStreams, context: Context) -> None:
    try:
        first = read_request(await pending.first_message(context) or b"")
    except ProtocolError as error:
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    if not first.HasField("join"):
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the first message must be a join")
    player = referee.player_for(first.join.token)
    if player is None:
        await context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is not that of any seat")
    if player.link is not None:
        await context.abort(grpc.StatusCode.ALREADY_EXISTS, "the token is already connected")

    metadata = [(key, value) for key, value in context.invocation_metadata() or ()]
    stream = _Stream(first.join, Greeting.from_metadata(metadata))
    try:
        player.attach(stream, listens=_wire.NO_EVENTS not in metadata)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_read_answers, referee, player, stream, context)
            while (message := await stream.outbox.get()) is not None:
                try:
                    await context.write(message)
                except grpc.aio.BaseError:
                    break
            tasks.cancel_scope.cancel()
    except Exception as error:  # gRPC would hide it, and the bot would be charged with a crash.
        referee.fail(error)
    finally:
        if player.link is stream:
            player.drop(None)
    if why := stream.why:
        hung = why.kind == "timeout"
        context.set_code(grpc.StatusCode.ABORTED if hung else grpc.StatusCode.INVALID_ARGUMENT)
        context.set_details(why.detail)


async def _read_answers(
    referee: Referee, player: Player, stream: _Stream, context: Context
) -> None:
    why = None
    try:
        while (data := await read(context)) is not None and player.link is stream:
            message = read_request(data)
            if message.HasField("join"):
                raise ProtocolError("a stream joins only once")
            referee.receive(player, message.answers)
            if not message.answers.ids:  # This is allowed, but many must not slow the host down.
                await anyio.sleep(TICK)
    except ProtocolError as error:
        why = FaultCause("crash", f"the bot broke the protocol: {error}")
    if player.link is stream:
        player.drop(why)
