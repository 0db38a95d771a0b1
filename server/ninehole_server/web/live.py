"""Live play for viewers. It is read once, however many are watching."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import NamedTuple

import anyio
from sqlmodel import Session
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from ninehole_server.arena.refusals import TooMany
from ninehole_server.store.authors import authors_in
from ninehole_server.util.errors import UserError
from ninehole_server.views.live import Live, read_live
from ninehole_server.web.replays import shown_match
from ninehole_server.web.site import Page, Site, routes

MOST_VIEWERS = 200
_EVERY = 1.0  # Seconds.
_SHARE_OF_TIME = 0.02  # A large tournament is slow to read, and so is read less often.
_FEATURE_FOR = 30.0  # Seconds, before another match is chosen for viewers to follow.


class _Shown(NamedTuple):
    live: Live
    html: str
    until: float


class LivePages:
    closing = False

    def __init__(self, site: Site) -> None:
        self._site, self._viewers, self._reading = site, 0, asyncio.Lock()
        self._shown: _Shown | None = None
        self._featured, self._featured_until = "", 0.0
        self._names: dict[int | None, str] = {}
        self.routes = [
            *routes("/live", self._page, "GET"),
            Route("/live/events", self._events),
            Route("/live/match", self._match),
        ]

    async def _latest(self) -> _Shown:
        async with self._reading:
            if self._shown is None or time.monotonic() > self._shown.until:
                self._shown = await self._site.read(self._read)
            return self._shown

    def _read(self, session: Session) -> _Shown:
        began, site = time.thread_time(), self._site
        live = read_live(session, site.store.path, site.arena_is_running)
        html = site.html("site/live_board.html", **live.document)
        names = authors_in(session).names
        if live.featured and (time.monotonic() > self._featured_until or names != self._names):
            self._names = names
            stored, record = live.featured
            shown = shown_match(record, stored.rules, judged=False)
            self._featured = site.html("site/live_match.html", tournament=stored, shown=shown)
            self._featured_until = time.monotonic() + _FEATURE_FOR
        rest = min(10.0, max(_EVERY, (time.thread_time() - began) / _SHARE_OF_TIME))
        return _Shown(live, html, time.monotonic() + rest)

    async def _page(self, request: Request) -> Response:
        live, html, _ = await self._latest()
        page = Page("site/live.html", live.document, {"board": html, "match": self._featured})
        return self._site.respond(request, page)

    async def _match(self, request: Request) -> Response:
        await self._latest()
        return HTMLResponse(self._featured)

    async def _events(self, request: Request) -> Response:
        await self._latest()  # Any problem can be explained only before the stream begins.
        if self._viewers >= MOST_VIEWERS:
            raise TooMany(f"{MOST_VIEWERS} people are watching, which is the limit")
        pages = self

        class Counted(StreamingResponse):
            async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
                try:
                    await super().__call__(scope, receive, send)
                finally:
                    pages._viewers -= 1

        self._viewers += 1
        unbuffered = {"X-Accel-Buffering": "no"}  # For nginx.
        return Counted(self._changes(request), headers=unbuffered, media_type="text/event-stream")

    async def _changes(self, request: Request) -> AsyncIterator[str]:
        """A line with only a colon keeps the connection open, and finds one that has gone."""
        sent = ""
        while request.method != "HEAD" and not self.closing:
            try:
                html = (await self._latest()).html
            except (UserError, OSError):
                return  # The browser asks again, and then the host is told why.
            yield ":\n\n" if html == sent else "data: " + html.replace("\n", "\ndata: ") + "\n\n"
            sent = html
            await anyio.sleep(_EVERY)
