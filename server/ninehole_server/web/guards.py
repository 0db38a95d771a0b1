"""What stands between strangers and the pages."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from urllib.parse import urlsplit

import anyio
from cachetools import FIFOCache
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ninehole._packing import MAX_UPLOAD
from ninehole_server.arena.refusals import Forbidden, Refusal, TooLarge, TooMany, Unavailable
from ninehole_server.util.text import count
from ninehole_server.web import connections

UPLOAD_SECONDS = 120  # For it to arrive.
UPLOAD_LIMIT = f"the limit for an upload is {MAX_UPLOAD >> 20} MiB"
_PAUSE_SECONDS = 3  # A client that pauses for this long is taken to have stopped sending.
_MOST_ADDRESSES = 10_000
FORM_BYTES = 16 << 10
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",  # The rest of the policy is in each page.
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


Explain = Callable[[Request, Exception], Awaitable[Response]]


class WrongName(Refusal):
    pass


class Guard:
    """Refuses a wrong `Host`, a connection too many, another site's form, and too large a body."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None, explain: Explain) -> None:
        """With no `hosts`, any name will do."""
        self._app, self._hosts, self._explain = app, hosts, explain

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, exchange = Request(scope), _Exchange(Headers(scope=scope), receive, send)
        answer = self._app
        try:
            self._check(request)
        except Refusal as refusal:
            answer = response = await self._explain(request, refusal)
            response.headers["Connection"] = "close"
        try:
            await answer(scope, exchange.receive, exchange.send)
        except asyncio.CancelledError:  # uvicorn would print it, and answer with a bare 500.
            if not exchange.is_answered:
                stopping = Unavailable("the server is stopping. Try again when it is back")
                response = await self._explain(request, stopping)
                await response(scope, receive, send)

    def _check(self, request: Request) -> None:
        headers, host = request.headers, request.headers.get("host", "")
        if self._hosts is not None and _name_in(host) not in self._hosts:
            raise WrongName(
                "this server does not answer to that name. Its host can add --advertise NAME"
            )
        if getattr(request.state, "site_is_full", False):
            raise Unavailable(
                f"the site has {connections.MOST_CONNECTIONS} connections, which is the limit. "
                "Try again in a minute"
            )
        if request.method in ("GET", "HEAD"):
            return
        # Browsers send one of these with every form. Any other client has no cookie to misuse.
        if site := headers.get("sec-fetch-site"):
            is_ours = site in ("same-origin", "none")
        else:
            is_ours = headers.get("origin", f"://{host}").partition("://")[2] == host
        if not is_ours:
            raise Forbidden("a form may be sent only from this site's own pages")
        if "transfer-encoding" in headers:
            raise Refusal("send the body with its Content-Length")
        size = int(headers.get("content-length", 0))
        if not request.url.path.endswith("/submissions"):
            if size > FORM_BYTES:
                raise TooLarge(f"the limit for a form is {FORM_BYTES >> 10} KiB")
        elif size > MAX_UPLOAD + FORM_BYTES:  # The file itself is measured when it has arrived.
            raise TooLarge(UPLOAD_LIMIT)


class _Exchange:
    """One request and its answer. It adds the site's headers, and drops what is left of the body.

    If the body were left unread, a client that is still sending would get a reset, and no answer.
    """

    def __init__(self, headers: Headers, receive: Receive, send: Send) -> None:
        self.is_answered = False
        self._receive, self._send = receive, send
        self._has_more = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        self._waits_for_permission = headers.get("expect", "").lower() == "100-continue"

    async def receive(self) -> Message:
        self._waits_for_permission = False  # uvicorn gives it now.
        message = await self._receive()
        self._has_more = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            if not self._waits_for_permission:
                await self._drop_body()
            self.is_answered = True
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            if self._has_more:
                headers["Connection"] = "close"
        elif self._has_more and not message.get("more_body"):
            await self._send({**message, "more_body": True})
            await self._drop_body()  # It may go on sending before it reads the answer.
            message = {"type": "http.response.body"}
        await self._send(message)

    async def _drop_body(self) -> None:
        with contextlib.suppress(TimeoutError), anyio.fail_after(UPLOAD_SECONDS):
            while self._has_more:
                with anyio.fail_after(_PAUSE_SECONDS):
                    await self.receive()


@contextlib.contextmanager
def time_limit(seconds: float, what: str) -> Iterator[None]:
    """For the body of a request to arrive."""
    with anyio.move_on_after(seconds) as limit:
        yield
    if limit.cancelled_caught:
        raise Refusal(f"{what} took over the limit of {seconds} s to arrive")


def _name_in(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


class RateLimit:
    """How often one address may do something. It is forgotten when the server stops."""

    def __init__(self, most: int, minutes: int, what: str) -> None:
        self._most, self._seconds = most, 60 * minutes
        self._rule = f"the limit is {most} {what} in {minutes} minutes"
        self._times = FIFOCache[str, list[float]](_MOST_ADDRESSES)

    def require_room(self, request: Request) -> None:
        times = self._times.get(address_of(request), [])
        if len(times) == self._most and (wait := times[0] + self._seconds - time.monotonic()) > 0:
            raise TooMany(f"{self._rule}. Try again in {count(int(wait // 60) + 1, 'minute')}")

    def note(self, request: Request) -> None:
        times = self._times.pop(address := address_of(request), [])
        self._times[address] = [*times, time.monotonic()][-self._most :]


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""
