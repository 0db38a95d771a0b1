"""Bots that fail, in real processes. In each case the other bots' results are whole."""

import signal
import socket
from pathlib import Path

import pytest

from support import HASTY, bot_source, by_name, faults_in

ONCE_A_MATCH = "view.hole == 1 and view.turn == 0 and view.phase == 'turn'"


@pytest.mark.parametrize(
    "slip, kind, detail",
    [
        ("1 / 0", "error", "ZeroDivisionError: division by zero"),
        ("return None", "illegal", "act returned None, which is not an Action"),
        ("return Swap(9)", "illegal", "swap 9 is not legal here; the legal actions are draw, take"),
        ("time.sleep(0.8); return Take()", "timeout", "no answer within the move time of 0.4 s"),
        ("while True: pass", "timeout", "no answer within the move time of 0.4 s"),
        ("os._exit(3)", "crash", "the process exited with code 3"),
        ("sys.exit(4)", "crash", "the process exited with code 4"),
        ("os.kill(os.getpid(), 9)", "crash", "the process was killed by SIGKILL"),
    ],
)
def test_a_slip_costs_one_fault_and_the_default_move_is_played(here, slip, kind, detail):
    here.write("mine.py", bot_source(f"if {ONCE_A_MATCH}:\n    {slip}"))
    rounds = 2 if kind == "timeout" else 4
    report = here.json(
        "run", "mine.py", "greedy", "--rounds", rounds, "--holes", 3, "--move-time", 0.4
    )
    assert by_name(report)["mine"]["faults"] == report["matches"] == 2 * rounds
    for match in here.export():
        (fault,) = faults_in([match])
        assert (fault["bot"], fault["hole"], fault["kind"]) == ("mine", 1, kind)
        assert fault["detail"].startswith(detail)
        assert match["holes"][1]["moves"][fault["move"]]["action"] == "draw"


def test_a_restarted_bot_is_caught_up_from_the_events(here):
    methods = """
    holes = 0
    def on_event(self, event):
        self.holes += isinstance(event, events.HoleStarted)
    """
    act = f"assert self.holes == view.hole + 1\nif {ONCE_A_MATCH}: os._exit(1)"
    here.write("mine.py", bot_source(act, methods=methods))
    here.run("run", "mine.py", "greedy", "--rounds", 3, "--holes", 3)
    assert [fault["kind"] for fault in faults_in(here.export())] == ["crash"] * 6


def test_logs_show_output_and_faults_in_the_authors_own_paths(here):
    here.write("mine.py", bot_source(f"if {ONCE_A_MATCH}:\n    print('hello')\n    [][view.seat]"))
    assert "logs mine" in here.run("run", "mine.py", "greedy", "--rounds", 2).stdout
    shown = here.run("logs", "mine.py").stdout
    assert "4 x error: IndexError: list index out of range" in shown
    assert f'File "{here.path / "mine.py"}", line 9, in act' in shown
    assert "hole 2" in shown and "phase=turn" in shown and shown.count("\nhello") == 4
    assert "_client.py" not in shown


def test_three_faults_forfeit_a_match_and_five_forfeits_in_a_row_withdraw_the_bot(here):
    here.write("bad.py", bot_source("raise RuntimeError('no')"))
    rows = by_name(here.json("run", "bad.py", "greedy", "random", "--rounds", 20))
    assert (rows["bad"]["withdrawn"], rows["bad"]["forfeits"], rows["bad"]["faults"]) == (
        True,
        5,
        15,
    )
    assert (rows["bad"]["elo"], rows["greedy"]["wins"], rows["random"]["matches"]) == (None, 40, 40)
    for match in (match for match in here.export() if "bad" in match["seats"]):
        seat = match["seats"].index("bad")
        assert (match["forfeits"], match["places"][seat], len(match["holes"])) == ([seat], 2, 9)


def test_a_bot_that_never_connects_is_withdrawn_and_the_rest_go_on(here):
    here.write("stuck.py", "import time; time.sleep(600)")
    bots = '[[bots]]\npath = "stuck.py"\n[[bots]]\nsample = "greedy"\n[[bots]]\nsample = "random"'
    here.write("t.toml", "rounds = 2\nstart_time = 5\n" + bots)
    done = here.run("run", "t.toml")
    assert "did not connect within the start time of 5 s" in done.stdout
    assert len(here.export()) == 4


def test_when_every_bot_fails_the_run_ends_says_why_and_exits_1(here):
    here.write("bad.py", bot_source("raise RuntimeError('no')"))
    done = here.run("run", "bad.py", "bad.py", "--rounds", 1_000_000, code=1)
    assert "forfeited 5 matches in a row (error: RuntimeError: no)" in done.stdout
    assert "too few bots are left" in done.stderr


def test_endless_printing_is_capped_and_harms_nobody(here):
    here.write("mine.py", bot_source("print('x' * 100_000)", top="print('first')"))
    here.run("run", "mine.py", "greedy", "--rounds", 1)
    (log,) = here.json("logs", "mine")["bots"]
    assert log["faults"] == [] and log["output"].startswith("first\n")
    assert "bytes left out" in log["output"] and len(log["output"]) < 70_000


@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_host(here, stop):
    """A bot and its child share a connection to this test, which ends only when both are gone."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        act = f"""
        if not hasattr(sys, "line"):
            sys.line = socket.create_connection({listener.getsockname()})
            subprocess.Popen(["sleep", "600"], pass_fds=[sys.line.fileno()])
            sys.line.sendall(os.getcwd().encode())
        while {stop is not None}: pass
        """
        here.write("mine.py", bot_source(act, top="import socket, subprocess"))
        with (
            here.start("match", "mine.py", "--move-time", 600) as host,
            listener.accept()[0] as line,
        ):
            copy = Path(line.recv(4096).decode())
            if stop:
                host.send_signal(stop)
            _, errors = host.communicate()
            assert line.recv(1) == b""
    assert host.returncode == {None: 0, signal.SIGKILL: -9}.get(stop, 130)
    assert "Traceback" not in errors
    assert stop == signal.SIGKILL or not copy.parent.exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_matches_are_saved_as_they_finish_and_the_secret_is_kept_until_the_end(here, stop):
    here.write("mine.py", HASTY)
    with here.start("run", "mine.py", "greedy", "--rounds", 1_000_000, "--holes", 1) as host:
        first = next(line for line in host.stdout if line.startswith("1/"))
        host.send_signal(stop)
        host.communicate()
    matches = here.export()
    assert first.split()[1] in {match["id"] for match in matches}
    assert {match["secret"] for match in matches} == {None}
    assert faults_in(matches) == []
    assert "unfinished" in here.run("standings").stdout
