"""The host's end of the watchdog: it starts the process, and starts another whenever that dies."""

import contextlib
import json
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path

from ninehole import _wire
from ninehole_server.runner import process_trees, watchdog
from ninehole_server.runner.process_trees import Identity

_RESTART_GAP = 0.5  # Seconds between restarts, so that a watchdog that cannot run takes no core.


class WatchdogProcess:
    def __init__(self, folder: Path, mebibytes: int) -> None:
        arguments = map(str, (folder, mebibytes))
        self._command = [sys.executable, "-P", "-m", watchdog.__name__, *arguments]
        self._roots: dict[str, tuple[Identity | None, int]] = {}
        self._killed: list[str] = []  # A watchdog may die before it has killed all of a tree.
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._start()
        self._restarter = threading.Thread(target=self._keep_running, daemon=True)
        self._restarter.start()

    def watch(self, tree_id: str, root_pid: int, most_processes: int) -> None:
        """Call this as soon as the root has been started, while the id is still its own.

        If `most_processes` is 0, the tree may have any number.
        """
        with self._lock:
            self._roots[tree_id] = watched = process_trees.identify(root_pid), most_processes
            self._send({tree_id: watched}, [])

    def kill(self, tree_id: str) -> None:
        with self._lock:
            if tree_id not in self._roots:
                return
            root, _ = self._roots.pop(tree_id)
            if root:
                process_trees.kill(root)
            self._killed.append(tree_id)
            self._send({}, [tree_id])

    def close(self) -> None:
        """Returns when every tree has been killed."""
        with self._lock:
            self._closing.set()
            self._close_pipe()
        self._restarter.join()
        if self._process.wait():  # It died before it could do that, so another must.
            with contextlib.suppress(OSError):
                self._start()
                self._process.communicate()

    def _keep_running(self) -> None:
        while not self._closing.is_set():
            self._process.wait()
            with self._lock, contextlib.suppress(OSError):
                self._close_pipe()
                if not self._closing.is_set():
                    self._start()
            self._closing.wait(_RESTART_GAP)

    def _start(self) -> None:
        """It shares the host's standard error, so that a watchdog that cannot run says why."""
        self._process: subprocess.Popen[bytes] = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            **_wire.DETACHED,
        )
        self._send(self._roots, self._killed)

    def _send(self, to_watch: Mapping[str, object], to_kill: list[str]) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # It has died. The next is told everything.
            self._process.stdin.write(json.dumps([to_watch, to_kill]).encode() + b"\n")
            self._process.stdin.flush()

    def _close_pipe(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
