"""A form that is sent twice does its work once, and gets the same answer both times.

A template writes `{{ once() }}` first in its form. That is a hidden field with a random value.
"""

import asyncio
import hashlib
import re
from typing import NamedTuple
from weakref import WeakValueDictionary

from cachetools import TTLCache
from python_multipart.multipart import parse_options_header
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Message

from ninehole_server.web.guards import FORM_BYTES, UPLOAD_SECONDS, time_limit
from ninehole_server.web.site import FORM_SECONDS, Endpoint

MOST_ANSWERS, KEPT_SECONDS = 500, 600  # For each route.
_MOST_COMPARED = 8  # Forms at once. Each may be an upload, and is held in memory.
_FIELD = re.compile(rb'(?:^once=|&once=|; name="once"\r\n\r\n)([0-9a-f]{32})\b')


def working_once(route: Route) -> Route:
    """Routes that take no form from a page are left as they are."""
    if route.methods != {"POST"} or route.path.startswith("/api/"):
        return route
    return Route(route.path, _Form(route.endpoint).answer, methods=["POST"])


class _Body:
    """A request's body. It is read only as far as it is needed, and what was read is kept."""

    def __init__(self, request: Request) -> None:
        self.data = bytearray()
        self._chunks, self._passed_on = request.stream(), 0

    async def read(self, size: int | None = None) -> None:
        """Until it has that many bytes, or has ended."""
        while (size is None or len(self.data) < size) and (chunk := await anext(self._chunks, b"")):
            self.data += chunk

    async def receive(self) -> Message:
        """For the endpoint, which gets the body from its start."""
        await self.read(self._passed_on + 1)
        chunk, self._passed_on = bytes(self.data[self._passed_on :]), len(self.data)
        return {"type": "http.request", "body": chunk, "more_body": bool(chunk)}


class _Answer(NamedTuple):
    response: Response
    digest: bytes


class _Form:
    """Keeps the last answer for each value. A refusal is not kept, so it can be tried again."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._answers = TTLCache[bytes, _Answer](MOST_ANSWERS, KEPT_SECONDS)
        self._locks = WeakValueDictionary[bytes, asyncio.Lock]()
        self._comparing = asyncio.Semaphore(_MOST_COMPARED)

    async def answer(self, request: Request) -> Response:
        body = _Body(request)
        with time_limit(FORM_SECONDS, "the form"):
            await body.read(FORM_BYTES)  # An endpoint may refuse an upload before it reads more.
        replayed = Request(request.scope, body.receive)
        if not (field := _FIELD.search(body.data, 0, FORM_BYTES)):
            return await self._endpoint(replayed)
        value = bytes(field[1])
        # The first request works on if the browser drops its connection. The second waits here.
        async with self._locks.setdefault(value, asyncio.Lock()):
            if earlier := self._answers.get(value):
                async with self._comparing:
                    with time_limit(UPLOAD_SECONDS, "the upload"):
                        await body.read()
                if earlier.digest == _digest(request, body, earlier.response):
                    return earlier.response
            response = await self._endpoint(replayed)
            if response.status_code < 400:
                self._answers[value] = _Answer(response, _digest(request, body, response))
            return response


def _digest(request: Request, body: _Body, response: Response) -> bytes:
    """Of what was sent, where to, and by whom.

    It leaves out what differs when a browser sends a form again: the boundary between the fields of
    an upload, and the cookies that the first answer changed.
    """
    changed = {header.partition("=")[0] for header in response.headers.getlist("set-cookie")}
    cookies = sorted(
        (name, value)
        for name, value in request.cookies.items()
        if name.startswith("ninehole") and name not in changed
    )
    sender = request.url.path, request.url.query, cookies, request.headers.get("authorization")
    boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary", b"")
    return hashlib.sha256(repr(sender).encode() + body.data.replace(boundary, b"")).digest()
