"""Charges a process's CPU time to stages, by looking at its stack 250 times a second.

Run as a program, it is a sampled `ninehole`. A bot imports it and calls `start`.
"""

import atexit
import json
import os
import signal
import threading
import time
from collections import defaultdict
from types import FrameType

# The outermost frame that matches one of these names the stage.
_WHOLE = {
    "<frozen importlib": "start-up",
    "ninehole_server/store/database.py:_upgrade": "start-up",
    "ninehole_server/ratings/": "standings and the fit",
    "ninehole_server/store/reports.py": "standings and the fit",
    "ninehole_server/terminal/live/": "the live display",
    "ninehole_server/referee/messages.py:read_": "decoding answers",
    "ninehole_server/referee/messages.py": "building and coding views",
    "ninehole_server/referee/sockets.py:<lambda>": "building and coding views",
    "ninehole/rules/match.py": "the rules step",
    "_bot.py:act": "the bot's own `act`",
}
# Or else the innermost that matches one of these does.
_OWN = {
    "ninehole_server/referee/s": "gRPC and the event loop",
    "ninehole_server/referee/": "tables and clocks",
    "ninehole_server/runner/": "scheduling and seating",
    "ninehole_server/workers/": "scheduling and seating",
    "ninehole_server/scheduler/": "scheduling and seating",
    "ninehole/_client.py": "the SDK's decoding and answering",
    "/asyncio/": "gRPC and the event loop",
    "/grpc/": "gRPC and the event loop",
}
_REST = "gRPC and the event loop"


def _stage_of(frame: FrameType | None) -> str:
    places = []
    while frame:
        places.append(f"{frame.f_code.co_filename}:{frame.f_code.co_name}")
        frame = frame.f_back
    for ordered, stages in ((places[::-1], _WHOLE), (places, _OWN)):
        for place in ordered:
            for part, stage in stages.items():
                if part in place:
                    return stage
    return "start-up"


def start(side: str) -> None:
    """The seconds of each stage are added to the file that SAMPLES names, as the process ends."""
    seconds = defaultdict(float, {"start-up": time.process_time()})
    saving: dict[int, float] = {}
    charged, overhead = time.thread_time(), 0.0

    def sample(_: int, frame: FrameType | None) -> None:
        nonlocal charged, overhead
        if frame and frame.f_code.co_name in ("wait", "select"):
            return  # Another thread set the timer off.
        now = time.thread_time()
        seconds[_stage_of(frame)] += now - charged
        for thread in threading.enumerate():
            if thread.ident and thread.name.startswith("AnyIO worker"):
                saving[thread.ident] = time.clock_gettime(time.pthread_getcpuclockid(thread.ident))
        charged = time.thread_time()
        overhead += charged - now

    def report() -> None:
        signal.setitimer(signal.ITIMER_PROF, 0)
        seconds["saving"] = sum(saving.values())
        seconds[_REST] += time.process_time() - overhead - sum(seconds.values())
        with open(os.environ["SAMPLES"], "a") as out:
            out.write(json.dumps([side, seconds]) + "\n")

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.004, 0.004)
    atexit.register(report)


if __name__ == "__main__":
    start("host")
    from ninehole_server.api import hosting
    from ninehole_server.cli import main

    # Only the main thread can be sampled by a signal, so the host runs there.
    hosting._in_thread = lambda play, listener, db: play()
    main()
