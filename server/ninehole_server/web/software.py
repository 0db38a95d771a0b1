"""The page that lists what an arena's bots can use."""

import functools
import platform

from sqlmodel import Session
from starlette.requests import Request
from starlette.routing import Route

from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.runner.inventory import Programs, packages
from ninehole_server.web.site import Page, Site

_programs = functools.cache(Programs)


def software_routes(site: Site, spec: ArenaSpec) -> list[Route]:
    programs = _programs()  # It starts to ask for their versions now, ahead of the first visitor.

    def page(site: Site, session: Session, request: Request) -> Page:
        document = {
            "system": platform.system(),
            "processor": platform.machine(),
            "python": platform.python_version(),
            "programs": [each._asdict() for each in programs.now()],
            "packages": [each._asdict() for each in packages(spec.limits.sandbox).values()],
        }
        return Page("site/software.html", document)

    return site.pages("/software", page)
