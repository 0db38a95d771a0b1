"""Draw docs/arena.png from a real arena, in Chromium: python -m scripts.arena_picture"""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.arena.servers import quick_bot, server

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
PICTURE = Path(__file__).resolve().parent.parent / "docs" / "arena.png"
UPLOADS = [("bogey", 2), ("caddie", 6), ("bogey", 4), ("mulligan", 8)]
STRONG = "from sample_bots.tactician import Tactician\nclass Mine(Tactician):\n    pass\n"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        server(Path(folder), 'name = "Autumn ladder"') as arena,
        sync_playwright() as playwright,
    ):
        tokens = {name: arena.join(name) for name in ("bogey", "caddie", "mulligan", "eagle")}
        for name, threshold in UPLOADS:
            arena.upload(tokens[name], quick_bot(threshold))
        while any(row["provisional"] for row in arena.ladder().values()):
            time.sleep(1)
        arena.upload(tokens["eagle"], STRONG)
        while arena.ladder()["eagle"]["elo"] is None:
            time.sleep(0.2)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 900, "height": 710})
        page.goto(str(arena.http.base_url))
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
