"""A real server, for benchmarks to use."""

import contextlib
import subprocess
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psutil

from benchmarks.commands import NINEHOLE

DATABASE = "benchmark.db"


class Server(NamedTuple):
    process: psutil.Process
    http: httpx.Client

    @property
    def player(self) -> psutil.Process:
        """The process that plays an arena's matches."""
        return next(child for child in self.process.children() if "play_on" in child.cmdline())

    def join(self, name: str) -> str:
        return str(self.http.post("/api/join", data={"name": name, "key": "k"}).json()["token"])

    def upload(self, token: str, source: str) -> Any:
        signed = {"Authorization": f"Bearer {token}"}
        return self.http.post("/api/submissions?file=bot.py", content=source, headers=signed).json()

    def ladder(self) -> dict[str, Any]:
        return {row["name"]: row for row in self.http.get("/api/ladder").json()["ladder"]}


def quick_bot(number: int) -> str:
    """Each number gives another version."""
    return (
        f"from sample_bots.greedy import Greedy\nclass Bot{number}(Greedy):\n"
        f"    def __init__(self):\n        super().__init__(threshold={number % 9})\n"
    )


@contextlib.contextmanager
def server(folder: Path, arena: str | None = "") -> Iterator[Server]:
    """`arena` has any more lines for the arena's file. With `None`, there is no arena."""
    (folder / "arena.toml").write_text(f'join_key = "k"\n{arena or ""}')
    words = ["serve", *["arena.toml"] * (arena is not None), "--listen", "0", "--db", DATABASE]
    with subprocess.Popen(
        [*NINEHOLE, *words], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as child:
        assert child.stdout
        address = child.stdout.readline().strip()
        reader = threading.Thread(target=_print_failures, args=[child.stdout])
        reader.start()
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=300) as http:
                yield Server(psutil.Process(child.pid), http)
        finally:
            child.terminate()
            reader.join()


def _print_failures(lines: Iterable[str]) -> None:
    """All the lines are read as they come, or a full pipe would stop the server."""
    for line in lines:
        if "failed" in line or "died" in line:
            print(line, end="")
