"""From an upload to its verdict, in an arena with default settings."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks.arena.servers import Server, quick_bot
from benchmarks.ratios.installs import Install, environment

_UPLOADS = 3
_SECONDS_BETWEEN = 2.0


def seconds_to_check(install: Install, paused: bool) -> float:
    """The median of a few uploads. Unless the arena is `paused`, its play takes the same cores."""
    Path("arena.toml").write_text('join_key = "k"')
    serve = install.command("ninehole", "serve", "arena.toml", "--listen", 0)
    with subprocess.Popen(serve, env=environment(), stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            if not (address := process.stdout.readline().strip()):
                sys.exit("The arena did not start.")
            if paused:
                install.run("ninehole", "arena", "pause")
            with httpx.Client(base_url=address, trust_env=False, timeout=300) as http:
                arena = Server(psutil.Process(process.pid), http)
                return median(_time_upload(arena, number) for number in range(_UPLOADS))
        finally:
            process.terminate()
            process.communicate()


def _time_upload(arena: Server, number: int) -> float:
    token = arena.join(f"entrant {number}")
    time.sleep(_SECONDS_BETWEEN)
    began = time.perf_counter()
    verdict = arena.upload(token, quick_bot(number))
    seconds = time.perf_counter() - began
    if not verdict.get("accepted"):
        sys.exit(f"An upload was refused: {verdict}")
    return seconds
