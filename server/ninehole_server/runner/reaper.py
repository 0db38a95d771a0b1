"""A small process that cleans up after the host, even after `kill -9`.

It reads lines of `+GROUP` and `-GROUP` from the host. When that pipe ends, it kills the process
groups that are left and deletes the folder named in its argument. It runs as a plain script.
"""

import contextlib
import os
import shutil
import signal
import sys


def kill_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(leader, signal.SIGTERM)
        else:
            os.killpg(leader, signal.SIGKILL)


def main() -> None:
    groups = set()
    for line in sys.stdin:
        if line.startswith("+"):
            groups.add(int(line[1:]))
        else:
            groups.discard(int(line[1:]))
    for group in groups:
        kill_group(group)
    shutil.rmtree(sys.argv[1], ignore_errors=True)


if __name__ == "__main__":
    main()
