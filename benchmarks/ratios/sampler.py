"""Charges a process's CPU time to stages, by looking at its main thread 200 times a second.

Run as a program, it is a sampled `ninehole`. A bot imports it and calls `start`. The folder that
SAMPLES names holds the compiled sampler.c, and gets a file from each process.
"""

import atexit
import contextlib
import ctypes
import functools
import itertools
import json
import os
import signal
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from types import FrameType

START_UP = "Start-up"
TRANSPORT = "gRPC and the event loop"

# A Python frame that matches one of these names the stage, whatever it has called.
_WHOLE = {
    "<frozen importlib": START_UP,
    "ninehole_server/store/database.py:_upgrade": START_UP,
    "ninehole_server/ratings/": "Standings and the fit",
    "ninehole_server/store/reports.py": "Standings and the fit",
    "ninehole_server/terminal/live/": "The live display",
}
# Or else the innermost place that matches one of these does.
_OWN = {
    "ninehole/rules/odds": "The odds helpers",
    "ninehole/rules/scor": "Scoring",
    "ninehole/rules/view": "Views",
    "ninehole/rules/dealing": "Dealing",
    "ninehole/rules/shuffling": "Dealing",
    "ninehole/rules/": "The rules step",
    "sample_bots/": "The bot's own code",
    "ninehole_server/referee/messages": "Coding and decoding messages",
    "ninehole_server/referee/s": TRANSPORT,
    "ninehole_server/referee/": "Tables and clocks",
    "ninehole_server/store/": "Saving",
    "ninehole_server/runner/": "Scheduling and seating",
    "ninehole_server/workers/": "Scheduling and seating",
    "ninehole_server/scheduler/": "Scheduling and seating",
    "ninehole/_driver": "Tables and clocks",
    "ninehole/_countdown": "Tables and clocks",
    "ninehole/_client": "Coding and decoding messages",
    "/asyncio/": TRANSPORT,
    "/grpc/": TRANSPORT,
}


@functools.cache
def _compiled_module(file: str) -> str:
    """The name of the module that was loaded from this file, with slashes for its dots."""
    names = (
        name for name, each in list(sys.modules.items()) if getattr(each, "__file__", "") == file
    )
    return next(names, "").replace(".", "/")


def _stage_of(files: list[str], frame: FrameType | None) -> str:
    """`files` is the C stack, and `frame` is the Python stack a moment later."""
    places = []
    while frame:
        places.append(f"{frame.f_code.co_filename}:{frame.f_code.co_name}")
        frame = frame.f_back
    if stage := _first_match(places[::-1], _WHOLE):
        return stage
    owners = [file for file in files if file == "python" or "/_compiled/" in file]
    compiled = [_compiled_module(file) for file in owners[:2] if file != "python"]
    if owners[:1] == ["python"]:
        # A library that compiled code has called, such as `random`, is charged to that code.
        # The bot's frames are the only ones of ours that such code calls through.
        bots = [place for place in places if "sample_bots/" in place]
        return _first_match([*places[:1], *bots, *compiled, *places], _OWN) or START_UP
    return _first_match([*compiled, *places], _OWN) or START_UP


def _first_match(places: list[str], stages: dict[str, str]) -> str | None:
    return next((stages[part] for place in places for part in stages if part in place), None)


def start(side: str) -> None:
    folder = Path(os.environ["SAMPLES"])
    library = ctypes.PyDLL(str(folder / "libsampler.so"))
    library.file_at.restype = ctypes.c_char_p
    taken = ctypes.c_long.in_dll(library, "samples_taken")
    samples: Counter[str] = Counter()
    saving: dict[int, float] = {}
    before, thread_before = time.process_time(), time.thread_time()
    read, overhead, busy = 0, 0.0, False

    def files_of(sample: int) -> list[str]:
        files = (library.file_at(ctypes.c_long(sample), depth) for depth in itertools.count())
        return [os.fsdecode(file) for file in itertools.takewhile(lambda f: f is not None, files)]

    def read_samples(_: int, frame: FrameType | None) -> None:
        nonlocal read, overhead, busy
        if busy:
            return
        busy, began = True, time.thread_time()
        for sample in range(read, taken.value):
            samples[_stage_of(files_of(sample), frame)] += 1
        for thread in threading.enumerate():
            if thread.ident and thread.name.startswith("AnyIO worker"):
                with contextlib.suppress(OSError):
                    clock = time.pthread_getcpuclockid(thread.ident)
                    saving[thread.ident] = time.clock_gettime(clock)
        if samples.total() % 20 == 0:  # A process may end without running `atexit`.
            report()
        read, busy = taken.value, False  # Samples of this function are dropped.
        overhead += time.thread_time() - began

    def report() -> None:
        sampled = time.thread_time() - thread_before - overhead
        seconds = {stage: sampled * count / samples.total() for stage, count in samples.items()}
        elsewhere = time.process_time() - overhead - before - sampled - sum(saving.values())
        extra = {START_UP: before, "Saving": sum(saving.values()), TRANSPORT: elsewhere}
        rows = [(side, *item) for item in (*seconds.items(), *extra.items())]
        (folder / f"{os.getpid()}.new").write_text(json.dumps(rows))
        (folder / f"{os.getpid()}.new").replace(folder / f"{os.getpid()}.json")

    def finish() -> None:
        signal.signal(signal.SIGPROF, signal.SIG_IGN)
        report()

    signal.signal(signal.SIGPROF, read_samples)
    if library.start(ctypes.c_long(5_000_000)):
        sys.exit("The sampler's timer did not start.")
    atexit.register(finish)


if __name__ == "__main__":
    start("host")
    from ninehole_server.api import hosting
    from ninehole_server.cli import main

    # Only the main thread can be sampled by a signal, so the host runs there.
    hosting._play_in_thread = lambda play, listener, db: play()
    main()
