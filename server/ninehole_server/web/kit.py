"""Makes the zip that students are given, and lets an arena's visitors download it."""

import io
import json
import zipfile
from collections.abc import AsyncIterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from ninehole._kit_files import CONTEST_FILE, KIT, NOTEBOOK, PAGES, STARTER, ZIP_COMMENT
from ninehole_server.config.flags import Flags
from ninehole_server.intake.starters import starter_code
from ninehole_server.model.bots import SAMPLES
from ninehole_server.model.titles import rules_title, utc_time
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.plans.kits import KitTerms, kit_terms
from ninehole_server.terminal.reports.rule_book import rule_sections
from ninehole_server.util.own_wheel import Wheel, own_wheel
from ninehole_server.util.text import toml_value
from ninehole_server.views.reference import sdk_reference
from ninehole_server.web.rendering import render

_CHUNK = 64 << 10


def kit_zip(terms: KitTerms, wheel: Wheel, address: str | None) -> bytes:
    """It has no folder of its own, as Windows and a Mac each make one when they unzip it."""
    values: dict[str, Any] = vars(terms) | {
        "title": terms.settings.get("name", "Golf contest"),
        "game": rules_title(terms.rules, terms.settings["seats"]),
        "sections": rule_sections(terms.rules_table["preset"], terms.rules),
        "reference": sdk_reference(),
        "deadline": terms.deadline and utc_time(terms.deadline),
        "address": address,
        "wheel": wheel.name,
        "pages": PAGES,
        "samples": SAMPLES,
    }
    files: dict[str, str | bytes] = {
        **{name: render(f"kit/{page}.html", **values) for page, name in PAGES.items()},
        CONTEST_FILE: _settings(terms),
        STARTER: starter_code(),
        NOTEBOOK: _notebook(wheel.name),
        wheel.name: wheel.content,
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.comment = ZIP_COMMENT
        for name, content in files.items():
            archive.writestr(name, content)
            archive.getinfo(name).external_attr = 0o100644 << 16  # Or only its owner could read it.
    return buffer.getvalue()


def _settings(terms: KitTerms) -> str:
    lines = ["# The contest's settings. Every ninehole command in this folder uses them."]
    lines += (f"{key} = {toml_value(value)}" for key, value in terms.settings.items())
    lines += ["", "[rules]"]
    lines += (f"{key} = {toml_value(value)}" for key, value in terms.rules_table.items())
    return "\n".join(lines) + "\n"


def _notebook(wheel: str) -> str:
    """Its template has a cell for the starter, so the two cannot come to differ."""
    template = Path(__file__).with_name("templates") / "kit" / "notebook.json"
    notebook = json.loads(template.read_text(encoding="utf-8").replace("WHEEL", wheel))
    (cell,) = (cell for cell in notebook["cells"] if cell["id"] == "bot")
    cell["source"] = starter_code().partition('"""\n\n')[2].rstrip()  # Without its docstring.
    return json.dumps(notebook, indent=1)


def kit_route(spec: ArenaSpec, database: Path) -> Route:
    """The wheel is made for the first visitor. The pages name the address that they came by."""
    terms, wheel = kit_terms(spec.settings, Flags(database=database)), cache(own_wheel)
    one_at_a_time = anyio.CapacityLimiter(1)

    @lru_cache(maxsize=4)
    def kit_for(address: str) -> bytes:
        return kit_zip(terms, wheel(), address)

    async def download(request: Request) -> Response:
        address = str(request.base_url).rstrip("/")
        content = await anyio.to_thread.run_sync(kit_for, address, limiter=one_at_a_time)
        headers = {"Content-Length": str(len(content))}
        return StreamingResponse(_chunks(content), headers=headers, media_type="application/zip")

    return Route(f"/{KIT}", download)


async def _chunks(content: bytes) -> AsyncIterator[bytes]:
    """Otherwise each slow download would hold a whole copy in its connection's buffer."""
    for start in range(0, len(content), _CHUNK):
        yield content[start : start + _CHUNK]
