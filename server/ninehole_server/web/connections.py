"""The site's port, its TLS certificate, and how many connections stay open for how long."""

import asyncio
import contextlib
import os
import socket
import ssl
from collections.abc import Callable, Iterator
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from ninehole_server.scheduler.endpoints import Listen, split_address
from ninehole_server.util.errors import InputError, describe
from ninehole_server.util.open_files import allow_open_files
from ninehole_server.util.signals import on_stop_signals

USUAL_PORT = 8009
MOST_CONNECTIONS = 800
REQUEST_SECONDS = 20  # For the headers of a request. asyncio gives a TLS handshake 60 s.
_UNREAD_SECONDS = 60  # For a client to take any more of an answer.
_STOP_SECONDS = 10  # For the answers that are still to be given when the server is stopped.
_OPEN_FILES = 8192  # Handshakes, and connections past the limit, need files as well.


def bind(listen: Listen) -> socket.socket:
    """With no address, it takes the usual port, or any other if that is in use."""
    host, port = split_address(listen.address or "", "--listen")
    host = host.strip("[]") or "127.0.0.1"
    try:
        listener = socket.create_server(
            (host, USUAL_PORT if port is None else port),
            family=socket.AF_INET6 if ":" in host else socket.AF_INET,
            dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6(),
        )
    except OSError as error:
        if listen.address is not None:
            why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise InputError(f"--listen: cannot listen on {listen.address}: {why}") from None
        listener = socket.create_server((host, 0))
    # Each connection inherits these options.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or answers wait 40 ms.
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # Only Linux has it.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * _UNREAD_SECONDS)
    return listener


def load_certificate(certificate: Path, key: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        why = describe(error)
        if isinstance(error, ssl.SSLError):
            why = "they are not a PEM certificate and its key, with no password"
        raise InputError(f"--tls-cert and --tls-key cannot be used: {why}") from None
    return context


class _Certificate:
    """Each handshake looks at the files, and uses the last pair that could be loaded."""

    def __init__(self, certificate: Path, key: Path, tell: Callable[[str], None]) -> None:
        self._files, self._tell = (certificate, key), tell
        self._seen = self._contents()
        self.context = load_certificate(certificate, key)
        self.context.sni_callback = self._use_latest  # It is called even with no server name.

    def _use_latest(self, connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        if (contents := self._contents()) != self._seen:
            self._seen = contents
            try:
                self.context = load_certificate(*self._files)
            except InputError as error:
                self._tell(f"{error}. The earlier certificate stays in use.")
            else:
                self._tell("The new TLS certificate is in use.")
        connection.context = self.context

    def _contents(self) -> list[bytes] | None:
        try:
            return [file.read_bytes() for file in self._files]
        except OSError:
            return None


class _Connection(H11Protocol):
    """uvicorn's own would wait for ever for a first request, or for the rest of a later one."""

    is_admitted = False
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        others = sum(isinstance(c, _Connection) and c.is_admitted for c in self.connections)
        self.is_admitted = others < MOST_CONNECTIONS
        self.app_state = {"site_is_full": not self.is_admitted}  # The guard refuses its request.
        super().connection_made(transport)
        if self.client:  # On [::], an IPv4 address has a prefix. It would hide a local proxy.
            self.client = self.client[0].removeprefix("::ffff:"), self.client[1]
        self._start_timer()

    def on_response_complete(self) -> None:
        self._start_timer()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def _start_timer(self) -> None:
        self._stop_timer()
        self._timer = self.loop.call_later(REQUEST_SECONDS, self._close_unless_answering)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _close_unless_answering(self) -> None:
        is_answering = self.cycle is not None and not self.cycle.response_complete
        if not (is_answering or self.transport.is_closing()):
            self.transport.close()


class Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, listen: Listen, tell: Callable[[str], None]) -> None:
        allow_open_files(_OPEN_FILES)
        config = uvicorn.Config(
            app,
            http=_Connection,
            log_level="error",
            lifespan="off",
            ws="none",
            # Whose X-Forwarded headers are believed. An older uvicorn leaves out ::1.
            forwarded_allow_ips=os.environ.get("FORWARDED_ALLOW_IPS", "127.0.0.1,::1"),
            timeout_graceful_shutdown=_STOP_SECONDS,
        )
        config.load()
        if listen.certificate and listen.key:
            config.ssl = _Certificate(listen.certificate, listen.key, tell).context
        super().__init__(config)

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again, and end the process before the last save."""
        on_stop_signals(self.handle_exit)
        yield
