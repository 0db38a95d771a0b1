"""The web application: its routes, and what it says when a request fails."""

import logging
import time
from collections.abc import Collection

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from ninehole._kit_files import KIT
from ninehole_server.arena.checking import CheckFailed
from ninehole_server.arena.refusals import NotFound, Refusal, Unavailable
from ninehole_server.util.errors import UserError, describe
from ninehole_server.util.text import one_line
from ninehole_server.web import bots, tournaments
from ninehole_server.web.entrants import EntrantPages
from ninehole_server.web.games import GamePages
from ninehole_server.web.guards import Guard, WrongName
from ninehole_server.web.kit import kit_route
from ninehole_server.web.live import LivePages
from ninehole_server.web.once import working_once
from ninehole_server.web.site import Page, Site, routes
from ninehole_server.web.software import software_routes

_TELL_AGAIN_AFTER = 60  # Seconds.
_NOT_CHECKED = (
    "the host's machine could not check your bot. That is no fault of yours, and the host has "
    "been told. Send it again later"
)


def make_app(
    site: Site, live: LivePages, games: GamePages, hosts: Collection[str] | None
) -> Starlette:
    explain = _Problems(site).explain

    async def export(request: Request) -> Response:
        return await site.read(lambda s: tournaments.export(site, s, request.path_params["id"]))

    async def no_arena(request: Request) -> Response:
        raise NotFound("no arena is running here. Its host starts one with: ninehole serve FILE")

    closed = [
        *routes("/me", no_arena, "GET"),
        *routes("/software", no_arena, "GET"),
        Route(f"/{KIT}", no_arena),
        *routes("/join", no_arena, "POST"),
        *routes("/submissions", no_arena, "POST"),
        *routes("/challenges", no_arena, "POST"),
    ]
    all_routes: list[Route] = [
        *site.pages("/", bots.ladder_page if site.arena_name else tournaments.list_page),
        *site.pages("/ladder", bots.ladder_page),
        *site.pages("/bots/{name:path}", bots.bot_page),
        *site.pages("/tournaments", tournaments.list_page),
        *site.pages("/tournaments/{id}", tournaments.tournament_page),
        *site.pages("/tournaments/{id}/matches", tournaments.matches_page),
        *routes("/tournaments/{id}/export", export, "GET"),
        *site.pages("/matches/{id}", tournaments.match_page),
        *live.routes,
        *games.routes,
        *(EntrantPages(site, site.spec).routes if site.spec else closed),
        *(software_routes(site, site.spec) if site.spec else []),
        *([kit_route(site.spec, site.store.path)] if site.spec else []),
    ]
    failures = HTTPException, UserError, OSError, ClientDisconnect
    return Starlette(
        routes=list(map(working_once, all_routes)),
        middleware=[Middleware(Guard, hosts, explain)],
        exception_handlers=dict.fromkeys(failures, explain),
    )


class _Problems:
    """Says why a request failed: as a page, or under /api/ as JSON."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._quiet_until: dict[str, float] = {}

    async def explain(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status, problem = error.status_code, error.detail
        elif isinstance(error, Refusal):
            status, problem = error.status, str(error)
        else:  # Its message may name the host's files.
            status, problem = 503, "the server cannot do that now. Its host has been told why"
            if isinstance(error, CheckFailed):
                problem = _NOT_CHECKED
            if not isinstance(error, ClientDisconnect):
                logging.getLogger("ninehole").error(one_line(describe(error)))
        if isinstance(error, Unavailable):
            self._tell_host(problem)
        # A page that is reached under a wrong name must not give away the arena's own.
        more = {"site": None} if isinstance(error, WrongName) else None
        page = Page("site/problem.html", {"problem": problem}, more)
        return self._site.respond(request, page, status)

    def _tell_host(self, problem: str) -> None:
        """Hundreds of requests may meet the same problem."""
        if time.monotonic() >= self._quiet_until.get(problem, 0):
            self._quiet_until[problem] = time.monotonic() + _TELL_AGAIN_AFTER
            logging.getLogger("ninehole").error(f"Requests are being refused: {problem}.")
