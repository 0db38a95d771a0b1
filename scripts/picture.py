"""Draw docs/run.svg from a real `ninehole run` on a pseudo-terminal: python scripts/picture.py"""

import io
import os
import pty
import re
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

WIDTH = 80
PICTURE = Path(__file__).resolve().parent.parent / "docs" / "run.svg"
_LIVE_DISPLAY = re.compile(r"\x1b\[\?25l.*\x1b\[2K", re.DOTALL)  # It wipes itself at the end.
_FONT_FACE = re.compile(r"@font-face \{.*?\}", re.DOTALL)  # It would be fetched from the network.


def capture() -> str:
    chunks = []

    def keep(terminal: int) -> bytes:
        chunks.append(os.read(terminal, 65536))
        return chunks[-1]

    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ.update(TERM="xterm-256color", COLUMNS=str(WIDTH), LINES="24", PATH=path)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if pty.spawn(["ninehole", "run"], keep):
            sys.exit("The run failed.")
    return _LIVE_DISPLAY.sub("", b"".join(chunks).decode()).replace("\r", "")


def main() -> None:
    console = Console(record=True, width=WIDTH, file=io.StringIO())
    console.print(Text("$ ninehole run", "bold green"), Text.from_ansi(capture().strip()), sep="\n")
    svg = console.export_svg(title="Ninehole", theme=MONOKAI, unique_id="run")
    PICTURE.write_text(_FONT_FACE.sub("", svg), encoding="utf-8")


if __name__ == "__main__":
    main()
