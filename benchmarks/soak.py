"""Plays 20,000 matches while bots and the host are killed at random, and audits what is left.

python -m benchmarks.soak
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import psutil

from benchmarks.commands import NINEHOLE

BOTS = ["parent.py", "random", "greedy", "greedy:threshold=5", "greedy:threshold=7"]
MATCHES_A_ROUND = len(BOTS) * (len(BOTS) - 1)
PARENT = """
import subprocess
from sample_bots.greedy import Greedy

subprocess.run("sleep 9999 &", shell=True, start_new_session=True)  # A daemon, to be cleared away.
"""
VICTIMS = ["bot"] * 5 + ["SIGKILL"] * 3 + ["SIGTERM", "SIGINT"]


class Soak:
    def __init__(self, folder: Path, rounds: int) -> None:
        self.kills: Counter[str] = Counter()
        self.stop_times: list[float] = []
        self.reported: set[str] = set()
        self.left_running = 0
        self._folder = folder
        self._run = ["run", *BOTS, "--rounds", str(rounds), "--seed", "soak"]

    def play(self, marks: list[int], rng: Random) -> None:
        """Something is killed each time that the count of saved matches passes a mark."""
        arguments = self._run
        while True:
            with self._start(*arguments) as host:
                assert host.stdout
                for line in host.stdout:
                    if saved := re.match(r"(\d+)/\d+  (\w+)", line):
                        self.reported.add(saved[2])
                        if marks and int(saved[1]) >= marks[0] and self._kill(host, rng):
                            marks.pop(0)
            self._count_survivors()
            if host.returncode == 0:
                return
            if host.returncode not in (130, -signal.SIGKILL):
                sys.exit(f"The host failed with exit code {host.returncode}.")
            arguments = ["resume"]

    def export(self, *arguments: str) -> Iterator[dict[str, Any]]:
        with self._start("export", *arguments) as command:
            assert command.stdout
            yield from map(json.loads, command.stdout)

    def play_unbroken(self) -> None:
        with self._start(*self._run, "--db", "unbroken.db", "--json") as host:
            host.communicate()

    def _start(self, *arguments: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [*NINEHOLE, *arguments],
            cwd=self._folder,
            env=os.environ | {"SOAK": str(self._folder), "NINEHOLE_DB": "soak.db"},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def _kill(self, host: "subprocess.Popen[str]", rng: Random) -> bool:
        if host.returncode is not None:
            return False
        time.sleep(rng.uniform(0, 0.4))  # Or every kill would come just after a save.
        victim = rng.choice(VICTIMS)
        if victim == "bot":
            try:
                children = psutil.Process(host.pid).children()
                rng.choice([c for c in children if "ninehole._launch" in c.cmdline()]).kill()
            except (psutil.Error, IndexError):
                return False
        else:
            began = time.perf_counter()
            host.send_signal(signal.Signals[victim])
            host.wait()
            self.stop_times += [time.perf_counter() - began] * (victim != "SIGKILL")
        self.kills[victim] += 1
        return True

    def _count_survivors(self) -> None:
        give_up = time.monotonic() + 2
        while (survivors := self._started_here()) and time.monotonic() < give_up:
            time.sleep(0.05)
        self.left_running += len(survivors)

    def _started_here(self) -> list[psutil.Process]:
        processes = psutil.process_iter(["environ"])
        return [p for p in processes if (p.info["environ"] or {}).get("SOAK") == str(self._folder)]


def verifier(soak: Soak) -> tuple[dict[str, int], dict[str, int]]:
    """What happened, and what should not have."""
    unbroken = {m["id"]: hash(json.dumps(m)) for m in soak.export("--db", "unbroken.db")}
    ids: Counter[str] = Counter()
    faults: Counter[str] = Counter()
    changed = unexplained = 0
    for match in soak.export():
        ids[match["id"]] += 1
        faults.update(fault["kind"] for fault in match["faults"])
        if hash(json.dumps(match)) != unbroken.get(match["id"]):
            changed += 1
            unexplained += not (match["faults"] or "random" in match["seats"])
    figures = {
        "matches": ids.total(),
        **{f"kills ({victim})": times for victim, times in sorted(soak.kills.items())},
        "crashes charged": faults["crash"],
        "matches that differ from an unbroken run": changed,
    }
    failures = {
        "lost": len((unbroken.keys() | soak.reported) - ids.keys()),
        "repeated": ids.total() - len(ids),
        "processes left running": soak.left_running,
        "faults beyond one for each bot killed": faults.total()
        - min(faults["crash"], soak.kills["bot"]),
        "matches that differ with no fault and no rng to restart": unexplained,
    }
    return figures, failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=20_000)
    parser.add_argument("--kills", type=int, default=100)
    options = parser.parse_args()
    rng = Random(1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "parent.py").write_text(PARENT)
        soak = Soak(Path(folder), options.matches // MATCHES_A_ROUND)
        soak.play(sorted(rng.sample(range(options.matches * 4 // 5), options.kills)), rng)
        soak.play_unbroken()
        figures, failures = verifier(soak)
    failures["kills that came too late"] = options.kills - soak.kills.total()
    for name, number in (figures | failures).items():
        print(f"{number:>7,}  {name}")
    print(f"{max(soak.stop_times, default=0):>7.2f}  seconds, the slowest stop on a signal")
    sys.exit(any(failures.values()))


if __name__ == "__main__":
    main()
