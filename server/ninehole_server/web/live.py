"""Live play for viewers. It is read once, however many are watching."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import NamedTuple

import anyio
from cachetools import LRUCache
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
RESULT_SECONDS = 20.0  # How long a tournament is shown after its end, before another may be.
_MOST_FEEDS = 16
_EVERY = 1.0  # Seconds.
_SHARE_OF_TIME = 0.02  # A large tournament is slow to read, and so is read less often.
_FEATURE_FOR = 30.0  # Seconds, before another match is chosen for viewers to follow.


class _Shown(NamedTuple):
    live: Live
    board: str
    match: str
    until: float


class _Feed:
    """Follows the tournament that was asked for. With none, it follows each one to its end."""

    def __init__(self, site: Site, asked: str | None) -> None:
        self._site, self._asked = site, asked
        self.shown: _Shown | None = None
        self._followed: str | None = None
        self._seen_running = 0.0
        self._match, self._match_until = "", 0.0
        self._match_is_for: object = None

    def read(self, session: Session) -> _Shown:
        began, site = time.thread_time(), self._site
        if time.monotonic() > self._seen_running + RESULT_SECONDS:
            self._followed = None
        id = self._asked or self._followed
        wanted = site.tournament(session, id) if id else None
        live = read_live(session, site.store.path, site.arena_is_running, wanted)
        tournament = None if live.document["arena"] else live.document["tournament"]
        if tournament and tournament["running"]:
            self._followed, self._seen_running = tournament["id"], time.monotonic()
        subject = tournament["id"] if tournament else ""
        board = site.html("site/live_board.html", **live.document, subject=subject)
        self._choose_match(session, live, subject)
        rest = min(10.0, max(_EVERY, (time.thread_time() - began) / _SHARE_OF_TIME))
        return _Shown(live, board, self._match, time.monotonic() + rest)

    def _choose_match(self, session: Session, live: Live, subject: str) -> None:
        """Another is chosen early for a new tournament, or if somebody's name has changed."""
        is_for = subject, authors_in(session).names
        if is_for != self._match_is_for:
            self._match, self._match_until, self._match_is_for = "", 0.0, is_for
        if live.featured and time.monotonic() > self._match_until:
            stored, record = live.featured
            shown = shown_match(record, stored.rules, judged=False)
            self._match = self._site.html("site/live_match.html", tournament=stored, shown=shown)
            self._match_until = time.monotonic() + _FEATURE_FOR


class LivePages:
    closing = False

    def __init__(self, site: Site) -> None:
        self._site, self._viewers, self._reading = site, 0, asyncio.Lock()
        self._feeds = LRUCache[str | None, _Feed](_MOST_FEEDS)
        self.routes = [
            *routes("/live", self._page, "GET"),
            Route("/live/events", self._events),
            Route("/live/match", self._match),
        ]

    async def _latest(self, request: Request) -> _Shown:
        asked = request.query_params.get("tournament")
        async with self._reading:
            feed = self._feeds.get(asked) or _Feed(self._site, asked)
            if feed.shown is None or time.monotonic() > feed.shown.until:
                feed.shown = await self._site.read(feed.read)
            self._feeds[asked] = feed
            return feed.shown

    async def _page(self, request: Request) -> Response:
        live, board, match, _ = await self._latest(request)
        page = Page("site/live.html", live.document, {"board": board, "match": match})
        return self._site.respond(request, page)

    async def _match(self, request: Request) -> Response:
        return HTMLResponse((await self._latest(request)).match)

    async def _events(self, request: Request) -> Response:
        await self._latest(request)  # Any problem can be explained only before the stream begins.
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
        """An empty event says that nothing has changed. So both ends notice a lost connection."""
        sent = ""
        while request.method != "HEAD" and not self.closing:
            try:
                board = (await self._latest(request)).board
            except (UserError, OSError):
                return  # The browser asks again, and then the host is told why.
            news, sent = "" if board == sent else board, board
            yield "data: " + news.replace("\n", "\ndata: ") + "\n\n"
            await anyio.sleep(_EVERY)
