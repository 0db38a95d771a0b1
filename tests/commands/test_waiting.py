"""`watch` is started before its host is ready."""

import socket
import threading

import pytest

from ninehole._invitation import Invitation
from ninehole_server.api.watch import watching
from ninehole_server.spectate.addresses import StartSignal
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.util.errors import RunError
from support import bot_source

WAIT_FOR = "while not Path({!r}).exists(): time.sleep(0.01)"


def watch(db, wait, tell, server=None):
    return watching(SpectatorClient(), db, None, server, None, wait, tell)


def test_it_waits_past_its_time_for_a_host_whose_bots_are_slow_to_load(here):
    loading, load, move = (here.path / name for name in ("loading", "load", "move"))
    top = f"Path({str(loading)!r}).touch()\n{WAIT_FOR.format(str(load))}"
    here.write("slow.py", bot_source(WAIT_FOR.format(str(move)), top))
    db, told, wait = here.path / "new/t.db", [], 1.5
    flags = "--rounds", 1, "--holes", 1, "--move-time", 600, "--jobs", 1, "--db", db
    with here.fork("run", "slow.py", "greedy", *flags) as host:
        while not loading.exists():
            assert host.poll() is None
            threading.Event().wait(0.02)
        assert not db.exists()
        threading.Timer(wait + 0.5, load.touch).start()
        with watch(db, wait, told.append) as responses:
            assert next(responses).billing.bots == ["slow", "greedy"]
            move.touch()
            assert list(responses)[-1].ending == "finished"
        host.communicate()
    assert told[-1] == "A host is starting. Waiting for its bots."
    assert not list(db.parent.glob("*.starting"))


def test_it_does_not_wait_on_for_a_host_that_was_killed_as_it_started(here):
    StartSignal(db := here.path / "t.db").send()
    with watch(db, 0.3, (told := []).append) as responses:
        assert responses is None
    assert told == [f"Waiting up to 0.3 s for a host to start in {db}."]


def test_it_waits_for_a_remote_host_and_then_says_that_none_answers(here):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address, told = f"127.0.0.1:{not_listening.getsockname()[1]}", []
        server = str(Invitation("token", address, "p" * 43))
        with (
            pytest.raises(RunError, match="no host answers"),
            watch(None, 0.3, told.append, server),
        ):
            pass
    assert told == [f"Waiting up to 0.3 s for the host at {address}."]
