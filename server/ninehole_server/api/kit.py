"""Writing the kit that a contest's students are given."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ninehole._arena_client import ArenaClient
from ninehole._join import JoinError
from ninehole._kit_files import is_kit
from ninehole_server.api.export import writing_to
from ninehole_server.api.keywords import Keywords
from ninehole_server.plans.kits import KitTerms, read_kit_terms
from ninehole_server.util.errors import InputError
from ninehole_server.util.own_wheel import own_wheel
from ninehole_server.web.kit import kit_zip


def kit(file: Path | None, output: Path, address: str | None, game: Mapping[str, Any]) -> KitTerms:
    """`game` has the keywords that change the rules. An `address` makes it an arena's kit."""
    if output.suffix.lower() != ".zip":
        raise InputError(f"--output: a kit is a zip file, so {output} must end in .zip")
    if os.path.exists(output) and not is_kit(output):
        raise InputError(f"--output: {output} exists, and is not an earlier kit. Name another file")
    try:
        address = None if address is None else ArenaClient(address).address
    except JoinError as error:
        raise InputError(f"--address: {error}") from None
    terms = read_kit_terms(file, Keywords.read({**game, "db": None}).flags(), bool(address))
    content = kit_zip(terms, own_wheel(), address)
    with writing_to(output) as out:
        out.buffer.write(content)
    return terms
