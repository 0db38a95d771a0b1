"""What all the pages share, and how a function becomes a page and its twin under /api/."""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple, TypeVar

import anyio
import anyio.to_thread
from cachetools import LRUCache
from sqlmodel import Session
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from ninehole_server.arena.refusals import NotFound, Unavailable
from ninehole_server.model.people import Audience
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.store import locks
from ninehole_server.store.authors import seen_by
from ninehole_server.store.database import Database
from ninehole_server.store.errors import Busy
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.util.errors import InputError, Unreadable
from ninehole_server.views.reports import Document
from ninehole_server.web.guards import time_limit
from ninehole_server.web.rendering import render

T = TypeVar("T")
Endpoint = Callable[[Request], Awaitable[Response]]

FORM_SECONDS = 10
WRITE_SECONDS = 20  # For a write to begin. `submit` waits 30 s for the answer to a join.
LOCKED = "the database is locked, so nothing was saved. Try again in a few minutes"
_PAGES_AT_ONCE = 4  # With the one writer, that is as many connections as the store keeps open.
_REMEMBERED = 64


class Page(NamedTuple):
    template: str
    document: Document
    """What /api/ gives. The template has its fields, and those of `more`."""
    more: dict[str, Any] | None = None


class SiteOptions(NamedTuple):
    trust: bool = False
    real_names: bool = False


class Site:
    """Its sessions are public, so no page can read more than anyone may see."""

    def __init__(
        self, store: Database, spec: ArenaSpec | None, arena_name: str | None, options: SiteOptions
    ) -> None:
        """With a name and no `spec`, the store has an arena that this server is not running."""
        self.store, self.spec, self.arena_name = store, spec, arena_name
        self.trusted = options.trust
        real_names = options.real_names or bool(spec and spec.settings.real_names)
        self._audience = Audience.of(public=True, display_names=False, real_names=real_names)
        self._readers = anyio.CapacityLimiter(_PAGES_AT_ONCE)
        self._writer = ThreadPoolExecutor(1)
        self._remembered = LRUCache[Hashable, Any](_REMEMBERED)
        self._remembering = threading.Lock()

    @property
    def arena_is_running(self) -> bool:
        return self.spec is not None or locks.is_held(self.store.path, locks.ARENA)

    async def read(self, work: Callable[[Session], T]) -> T:
        return await anyio.to_thread.run_sync(
            self._within, self.store.reading, work, limiter=self._readers
        )

    async def write(self, work: Callable[[Session], T]) -> T:
        """Writes take turns, in a thread of their own. One that has been refused is never made."""
        decided = threading.Lock()  # Whichever comes first takes it: the write, or the refusal.

        def unless_refused(session: Session) -> T:
            if not decided.acquire(blocking=False):
                raise Unavailable(LOCKED)
            return work(session)

        job = self._writer.submit(self._within, self.store.writing, unless_refused)
        writing = asyncio.wrap_future(job)
        try:
            await asyncio.wait([writing], timeout=WRITE_SECONDS)
        finally:  # The wait is cancelled if the server stops.
            if not writing.done() and decided.acquire(blocking=False):
                writing.cancel()
        if not writing.cancelled():
            with contextlib.suppress(Busy):
                return await writing
        raise Unavailable(LOCKED)

    def _within(self, transaction: Callable[[], Any], work: Callable[[Session], T]) -> T:
        with transaction() as session, seen_by(session, self._audience):
            return work(session)

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        """For what is slow to work out. The key must change whenever the result would."""
        with self._remembering:
            found: T | None = self._remembered.get(key)
        found = work() if found is None else found
        with self._remembering:
            self._remembered[key] = found
        return found

    def tournament(self, session: Session, id: str) -> StoredTournament:
        return or_not_found(partial(find_tournament, session, id))

    def html(self, template: str, **values: Any) -> str:
        values.setdefault("site", {"name": self.arena_name, "open": self.spec is not None})
        return render(template, **values)

    def respond(self, request: Request, page: Page, status: int = 200) -> Response:
        if wants_json(request):
            return JSONResponse(page.document, status)
        values = page.document | (page.more or {}) | {"address": str(request.base_url).rstrip("/")}
        return HTMLResponse(self.html(page.template, **values), status)

    def pages(self, path: str, make: Callable[["Site", Session, Request], Page]) -> list[Route]:
        async def endpoint(request: Request) -> Response:
            return await self.read(lambda s: self.respond(request, make(self, s, request)))

        return routes(path, endpoint, "GET")


def routes(path: str, endpoint: Endpoint, method: str) -> list[Route]:
    return [Route(prefix + path, endpoint, methods=[method]) for prefix in ("/api", "")]


def wants_json(request: Request) -> bool:
    return request.url.path.startswith("/api/")


def see_other(request: Request, path: str, document: Document) -> Response:
    """After a form, a browser is sent on to a page, so that a reload sends nothing again."""
    return JSONResponse(document) if wants_json(request) else RedirectResponse(path, 303)


async def fields_of(request: Request) -> dict[str, str]:
    with time_limit(FORM_SECONDS, "the form"):
        async with request.form(max_files=0, max_fields=20, max_part_size=4096) as form:
            return {key: str(value) for key, value in form.items()}


def or_not_found(find: Callable[[], T]) -> T:
    try:
        return find()
    except Unreadable:
        raise
    except InputError as error:
        raise NotFound(str(error)) from None
