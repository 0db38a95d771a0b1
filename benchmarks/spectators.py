"""How much ten spectators slow a run. Each is a real `watch --log`, and one is suspended.

python -m benchmarks.spectators
"""

import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack

from benchmarks.commands import NINEHOLE

RUN = ["run", "random", "random", "--rounds", "2000", "--seed", "1", "--json"]


def timed_run(spectators: int) -> float:
    """Seconds from launch to exit. The spectators start, on the same cores, as play does."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def start(*arguments: str, stdout: int) -> "subprocess.Popen[bytes]":
            command = [*NINEHOLE, *arguments]
            process = subprocess.Popen(command, cwd=folder, stdout=stdout, stderr=subprocess.PIPE)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        began = time.perf_counter()
        host = start(*RUN, stdout=subprocess.DEVNULL)
        assert host.stderr
        host.stderr.readline()
        readers = [
            start("watch", "--log", stdout=subprocess.DEVNULL) for _ in range(spectators - 1)
        ]
        if spectators:
            stalled = start("watch", "--log", stdout=subprocess.PIPE)
            assert stalled.stdout and b"matches played" in stalled.stdout.readline()
            stalled.send_signal(signal.SIGSTOP)
        failed = host.wait()
        seconds = time.perf_counter() - began
        if failed or any(reader.wait() for reader in readers):
            sys.exit("The host or a spectator failed.")
        return seconds


def main() -> None:
    costs = []
    for turn in range(5):
        times = {count: timed_run(count) for count in (0, 10)[:: (-1) ** turn]}
        costs.append(times[10] / times[0] - 1)
        print(f"alone {times[0]:.1f} s, watched {times[10]:.1f} s: {costs[-1]:+.1%}", flush=True)
    print(f"median: {statistics.median(costs):+.1%}")


if __name__ == "__main__":
    main()
