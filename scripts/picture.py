"""Draw the SVG pictures in docs/ from real runs, in tmux: python scripts/picture.py"""

import io
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

WIDTH, HEIGHT = 80, 24
DOCS = Path(__file__).resolve().parent.parent / "docs"
_FONT_FACE = re.compile(r"@font-face \{.*?\}", re.DOTALL)  # It would be fetched from the network.
_COLOURS = [(20, 20, 24), (205, 40, 50), (110, 200, 120), (230, 200, 90), (60, 100, 190)]
_COLOURS += [(190, 130, 220), (100, 200, 215), (250, 250, 245)]
_SHORT_HOLE = (
    r"Hole [^\n]+\n(  [^\n]+\n){1,18}"  # The turns,
    r"\n( [^\n]+\n)+\n  Totals[^\n]+\n"  # the grids,
    r"(\n\w+:[^\n]+)*\nresult:[^\n]+(?=\n\n)"  # and the news.
)
_THEME = TerminalTheme((24, 26, 32), (220, 222, 228), _COLOURS)


def tmux(*words: object) -> str:
    command = ["tmux", "-u", "-S", "tmux.socket", *map(str, words)]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def start(name: str, command: str, height: int = HEIGHT) -> None:
    tmux("new-session", "-d", "-s", name, "-x", WIDTH, "-y", height, f"{command}; sleep 60")


def screen_showing(name: str, pattern: str) -> Text:
    give_up = time.monotonic() + 300
    while time.monotonic() < give_up:
        screen = Text.from_ansi(tmux("capture-pane", "-e", "-p", "-t", name).rstrip())
        if re.search(pattern, screen.plain, re.DOTALL):
            return screen
        time.sleep(0.05)
    sys.exit(f"The screen never showed {pattern}")


def draw(name: str, screen: Text, command: str = "") -> None:
    console = Console(record=True, width=WIDTH, file=io.StringIO())
    console.print(screen, no_wrap=True)
    svg = console.export_svg(title=f"ninehole {command or name}", theme=_THEME, unique_id=name)
    (DOCS / f"{name}.svg").write_text(_FONT_FACE.sub("", svg), encoding="utf-8")


def short_hole(screen: Text) -> Text:
    found = re.search(_SHORT_HOLE, screen.plain)
    assert found
    return screen[found.start() : found.end()]


def main() -> None:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ.update(PATH=path, LC_ALL="C.UTF-8")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            start("run", "ninehole run")
            draw("run", screen_showing("run", "Watch the top two"))
            start("host", "ninehole run --seats 3 --rounds 200")
            screen_showing("host", "left")
            start("watch", "ninehole watch")
            screen_showing("watch", "Pile")
            tmux("send-keys", "-t", "watch", *"++++")
            screen_showing("watch", "Hole 4: ")
            tmux("send-keys", "-t", "watch", *"----")
            draw("watch", screen_showing("watch", r"\[.{2}\].*Stock [12]\d .* puts "))
            start("pairs", "ninehole run greedy counter tactician --rounds 5000 --db pairs.db")
            start("log", "ninehole watch --log --db pairs.db", height=400)
            draw("log", short_hole(screen_showing("log", _SHORT_HOLE)), "watch --log")
        finally:
            tmux("kill-server")


if __name__ == "__main__":
    main()
