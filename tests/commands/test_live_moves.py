"""A spectator follows a match that a worker is playing."""

from contextlib import contextmanager

import psutil

from ninehole import _wire
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.api import queries
from ninehole_server.spectate import addresses, connection
from support import bot_source

# It makes only as many moves as the gate's file says.
GATED = bot_source(
    "ASKED.append(view)\nwhile len(ASKED) > int(Path({gate!r}).read_text() or 0): time.sleep(0.01)",
    top="ASKED = []",
)


class Watcher:
    """Asks for one match in play, and keeps all that it is sent of it."""

    def __init__(self, channel, token, gate):
        self._gate = gate
        self.id, self.moves, self.over = "", b"", False
        self._responses = connection.responses(
            channel, token, lambda: pb.WatchRequest(next_match=not self.id)
        )

    def read_until(self, holds):
        while not holds():
            if (response := next(self._responses)).HasField("footage"):
                footage = response.footage
                assert self.id in ("", footage.id)
                self.id, self.moves, self.over = (
                    footage.id,
                    self.moves + footage.moves,
                    footage.over,
                )

    def read_a_move(self):
        """The gate opens a move at a time. If one worker has both matches, the bot that waits in
        the other one may hold its only core."""

        def has_moved():
            if self.moves == before:
                self._gate.write_text(str(int(self._gate.read_text()) + 1))
            return self.moves != before

        before = self.moves
        self.read_until(has_moved)


@contextmanager
def watched_run(here):
    gate = here.write("gate", "1")
    here.write("gated.py", GATED.replace("{gate!r}", repr(str(gate))))
    flags = "--move-time", 600, "--rounds", 1, "--holes", 9, "--jobs", 2
    with here.fork("run", "gated.py", "greedy", *flags) as host:
        host.stdout.readline()
        ((target, token),) = addresses.running_hosts(here.path / "ninehole.db").values()
        with _wire.local_channel(target) as channel:
            watcher = Watcher(channel, token, gate)
            watcher.read_a_move()
            assert not watcher.over
            yield host, watcher
        here.write("gate", "1000")
        host.communicate()
        assert host.returncode == 0


def test_a_match_on_a_worker_is_shown_move_by_move_to_its_end(here):
    with watched_run(here) as (_, watcher):
        watcher.read_a_move()
        assert not watcher.over
        here.write("gate", "1000")
        watcher.read_until(lambda: watcher.over)
    _, record, _ = queries.replay(here.path / "ninehole.db", watcher.id, None)
    assert watcher.moves == record.moves


def test_a_match_whose_worker_is_lost_ends_where_it_stood(here):
    with watched_run(here) as (host, watcher):
        for child in psutil.Process(host.pid).children():
            if "ninehole_server.workers.worker" in child.cmdline():
                child.kill()
        watcher.read_until(lambda: watcher.over)
    _, record, _ = queries.replay(here.path / "ninehole.db", watcher.id, None)
    assert record.moves.startswith(watcher.moves) and watcher.moves != record.moves
