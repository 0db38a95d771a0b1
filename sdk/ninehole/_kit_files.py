"""The names of the files in a contest's kit. Students work in its folder, and may send it all."""

import os
from pathlib import Path

KIT = "ninehole-kit.zip"
CONTEST_FILE = "ninehole.toml"
PAGES = {page: f"ninehole-{page}.html" for page in ("instructions", "rules", "reference")}
STARTER, NOTEBOOK = "mine.py", "mine.ipynb"
ZIP_COMMENT = b"A Ninehole kit. Start with " + PAGES["instructions"].encode()


def is_kit(path: Path) -> bool:
    """A kit that has been unzipped and zipped again is not one: it may hold someone's work."""
    if path.suffix.lower() == ".zip" and os.path.isfile(path):
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - len(ZIP_COMMENT)))
            return file.read() == ZIP_COMMENT  # A zip ends with its comment.
    return False


def is_no_part_of_a_bot(path: Path) -> bool:
    """A kit, or its wheel, pages or settings. A host's settings may hold a seed or a key."""
    name = path.name.lower()
    is_wheel = name.startswith("ninehole-") and name.endswith(".whl")
    return is_wheel or name in (CONTEST_FILE, *PAGES.values()) or is_kit(path)
