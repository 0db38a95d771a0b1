"""Has a forked web server fork its own children: the player, checks of uploads and games."""

import os
import select
import subprocess
import threading
from types import SimpleNamespace

from forking.client import Forked
from ninehole_server.util import children

AS_A_CHILD = "--as-a-child"
_FORKED = ("play_on", "_check", "host_for_parent")


def install(address, bots):
    def start(command, **options):
        if command[-2] not in _FORKED:
            return subprocess.Popen(command, **options)
        return _ChildProcess(address, [bots.to_json(), AS_A_CHILD, *command[-3:]], options["env"])

    children.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": start})


class _ChildProcess(Forked):
    """What a `Child` uses of the process that `Popen` would have given it."""

    def __init__(self, address, arguments, environment):
        (its_input, orders), (answers, its_output) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(orders, "wb"), os.fdopen(answers, "rb")
        self._waiting = threading.Lock()
        with open(its_input, "rb"), open(its_output, "wb"):
            streams = [its_input, its_output, 2]
            super().__init__(address, arguments, os.curdir, environment, streams, new_session=True)

    def wait(self, timeout=None):
        with self._waiting:
            if self.returncode is None and not select.select([self.connection], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired("a forked child", timeout)
            return super().wait()
