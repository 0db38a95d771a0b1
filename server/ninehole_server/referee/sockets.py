"""gRPC servers, and the limits on streams that have not yet sent a token."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import quote

import anyio
import grpc
from google.protobuf.message import Message

from ninehole import _wire
from ninehole_server.util.errors import InputError
from ninehole_server.util.open_files import allow_open_files

Context = grpc.aio.ServicerContext[bytes, Message]

_FIRST_MESSAGE_TIME = 10.0
_CLOSING_TIME = 0.3
_MOST_PENDING = 128
_MOST_CONNECTIONS = 4096
_LONGEST_SOCKET_PATH = 100  # The limit is 107 bytes on Linux, and 103 on macOS.
_LOCAL_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Otherwise two hosts could share a port, with no error.
    # Above our own limit, since gRPC would not tell us why it had ended the stream.
    ("grpc.max_receive_message_length", 8 * _wire.MAX_MESSAGE_TO_REFEREE),
]
_PUBLIC_OPTIONS = [
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", _wire.MAX_MESSAGE_TO_REFEREE),
    ("grpc.max_concurrent_streams", 4),
    ("grpc.server_handshake_timeout_ms", 5_000),
    ("grpc.max_connection_idle_ms", 5_000),
    *_wire.KEEPALIVE,
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
]


def bind_publicly(address: str, certificate: str, key: str) -> tuple[grpc.aio.Server, int]:
    """Returns a TLS server that has not been started, and its port."""
    most = ("grpc.max_allowed_incoming_connections", _spare_files())
    server = grpc.aio.server(options=[*_PUBLIC_OPTIONS, most])
    credentials = grpc.ssl_server_credentials([(key.encode(), certificate.encode())])
    try:
        return server, server.add_secure_port(address, credentials)
    except RuntimeError:
        raise InputError(
            f"--listen: {address} is in use, or is no address of this machine that you may use"
        ) from None


def _spare_files() -> int:
    """Connections must leave enough open files for the bots and the database."""
    return allow_open_files(2 * _MOST_CONNECTIONS) // 2


class Handler:
    """Serves one method. Requests arrive as bytes, so that a malformed one can be explained."""

    def __init__(
        self,
        messages: ModuleType,
        service: str,
        method: str,
        serve: Callable[[Context], Awaitable[None]],
    ) -> None:
        self.streams: set[asyncio.Task[Any]] = set()

        async def behaviour(_: object, context: Context) -> None:
            if task := asyncio.current_task():
                self.streams.add(task)
                task.add_done_callback(self.streams.discard)
            await serve(context)

        handler: grpc.RpcMethodHandler[bytes, Any] = grpc.stream_stream_rpc_method_handler(
            behaviour, response_serializer=lambda message: message.SerializeToString()
        )
        name = messages.DESCRIPTOR.services_by_name[service].full_name
        self.generic = grpc.method_handlers_generic_handler(name, {method: handler})


@asynccontextmanager
async def serve_locally(
    handlers: Sequence[Handler], socket: Path, grace: float | None = None
) -> AsyncIterator[str]:
    """Serve on that Unix socket, or on loopback if it cannot be used. Yields the address."""
    server, path = grpc.aio.server(options=_LOCAL_OPTIONS), str(socket)
    if os.name == "posix" and len(path) <= _LONGEST_SOCKET_PATH and quote(path) == path:
        target = f"unix:{path}"
        server.add_insecure_port(target)
    else:
        target = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    async with running(server, handlers, grace):
        yield target


@asynccontextmanager
async def running(
    server: grpc.aio.Server, handlers: Sequence[Handler], grace: float | None
) -> AsyncIterator[None]:
    server.add_generic_rpc_handlers([handler.generic for handler in handlers])
    with anyio.CancelScope(shield=True):
        await server.start()
    try:
        yield
    finally:
        with anyio.CancelScope(shield=True):
            await server.stop(grace)
            # `stop` does not wait for the streams' tasks, and gRPC prints a traceback for each task
            # that is still running when the event loop ends.
            if streams := {task for handler in handlers for task in handler.streams}:
                await asyncio.wait(streams, timeout=_CLOSING_TIME)


class PendingStreams:
    """Streams that have not sent their first message. When there are too many, the oldest is ended.
    A real client sends at once, so it can connect however many silent streams there are."""

    def __init__(self) -> None:
        self._waiting: dict[anyio.CancelScope, None] = {}

    async def first_message(self, context: Context) -> bytes | None:
        if len(self._waiting) >= _MOST_PENDING:
            oldest = next(iter(self._waiting))
            del self._waiting[oldest]
            oldest.cancel()
        # A stream cannot be read again after a timeout. That is safe, as the caller then ends it.
        with anyio.move_on_after(_FIRST_MESSAGE_TIME) as scope:
            self._waiting[scope] = None
            try:
                return await read(context)
            finally:
                self._waiting.pop(scope, None)
        return None


async def read(context: Context) -> bytes | None:
    """The next message, or `None` once the client has gone."""
    try:
        data = await context.read()
    except grpc.aio.BaseError:
        return None
    return data if isinstance(data, bytes) else None
