"""What reaches a real terminal."""

import os
import re
from contextlib import contextmanager

import pytest

from stocking import plan_for, played, stock

pty = pytest.importorskip("pty")

SCREEN = {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
OTHER_SCREEN = "\x1b[?1049h"  # It hides all that was printed before.


class Terminal:
    def __init__(self, file):
        self.file, self._shown = file, b""

    def read_until(self, pattern):
        """Returns all that has been shown."""
        while not re.search(pattern, shown := self._shown.decode(errors="replace"), re.DOTALL):
            self._shown += self.file.read(65536)
        return shown


@contextmanager
def on_a_terminal(here, *arguments):
    """Standard error goes to a pipe."""
    ours, theirs = pty.openpty()
    options = {"stdin": theirs, "stdout": theirs, "env": os.environ | SCREEN}
    with here.start(*arguments, **options) as process, open(ours, "r+b", buffering=0) as file:
        os.close(theirs)
        yield process, Terminal(file)


def test_a_full_screen_app_draws_on_the_terminal_when_errors_go_elsewhere(here):
    plan = plan_for(["ann", "bob"])
    stock(here.path / "ninehole.db", plan, [played(plan, ["ann", "bob"])])
    with on_a_terminal(here, "replay") as (process, terminal):
        terminal.read_until("Hole 1")
        terminal.file.write(b"q")
        assert process.communicate() == (None, "") and process.returncode == 0


def test_a_paced_final_is_paused_slowed_and_skipped_from_the_keyboard(here):
    flags = "--format", "knockout", "--rounds", 2, "--holes", 1, "--seed", 1, "--pace", 20
    with on_a_terminal(here, "run", "greedy", "random", *flags) as (host, terminal):
        terminal.read_until("20 s a move")
        for key, shown in {"-": "40 s a move", " ": "Paused", "n": "result: "}.items():
            terminal.file.write(key.encode())
            terminal.read_until(shown)
        assert here.json("standings")["matches"] == 1
        terminal.file.write(b"s")
        terminal.read_until("4 matches, .* saved in")
        assert host.wait() == 0


def test_paced_play_keeps_the_invitations_and_shows_who_joins(here):
    bots = ('sample = "greedy"', 'sample = "counter"', 'name = "ann"\nremote = true')
    here.write("t.toml", "".join(f"[[bots]]\n{bot}\n" for bot in bots))
    flags = "--pace", 1, "--listen", "127.0.0.1:0"
    with on_a_terminal(here, "run", "t.toml", *flags) as (host, terminal):
        shown = terminal.read_until("Scroll up for the invitations")
        invitation = re.search(r"YOUR_BOT --server (\S+)", shown)[1]
        with here.start("join", "random", "--server", invitation) as guest:
            shown = terminal.read_until("ann has joined.*Stock.*ann has joined")
            guest.terminate()
        host.terminate()
    assert OTHER_SCREEN not in shown
