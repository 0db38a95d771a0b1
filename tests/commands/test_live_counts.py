"""What the displays and the spectators count is what the store holds."""

import io
import re
import sqlite3
from contextlib import closing

from rich.console import Console

import ninehole_server as nh
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.api.hosting import ProgressBar
from ninehole_server.scheduler.listener import Listener
from ninehole_server.scheduler.sequencer import FORFEITS_IN_A_ROW
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.spectate.spectator import Spectator
from ninehole_server.terminal.live.progress import Dashboard, Lines
from support import bot_source

# It forfeits every match. The process for one rotation waits for the gate, so the other gets ahead.
QUITTER = """
if not FIRST:
    while not Path({gate!r}).exists(): time.sleep(0.01)
raise ValueError
"""


class Audience(Listener):
    """Some displays, and a spectator of each kind."""

    def __init__(self, *displays):
        self.displays, self.cancelled = displays, 0
        self.responses = {True: [], False: []}

    def started(self, live, endpoints):
        self.spectators = {private: Spectator(live, private) for private in self.responses}
        for display in self.displays:
            display.started(live, endpoints)

    def saved(self, live, batch):
        self.cancelled += len(batch.cancelled)
        for private, spectator in self.spectators.items():
            self.responses[private].append(spectator.catch_up(pb.WatchRequest()))
        for display in self.displays:
            display.saved(live, batch)

    def close(self):
        for display in self.displays:
            display.close()

    def heard_remotely(self):
        return sorted(match.id for each in self.responses[False] for match in each.results)


def test_matches_that_a_withdrawal_cancels_leave_every_count(here, capsys):
    gate = here.path / "gate"
    first = f"FIRST = not Path({str(gate)!r} + '0').exists(); Path({str(gate)!r} + '0').touch()"
    here.write("quitter.py", bot_source(QUITTER.format(gate=str(gate)), top=first))

    class Gate(Listener):
        forfeits = 0

        def saved(self, live, batch):
            self.forfeits += sum(bool(record.forfeits) for record in batch.records)
            if self.forfeits > FORFEITS_IN_A_ROW:
                gate.touch()

    lines = Lines(Console(file=io.StringIO(), width=200))
    screen = Console(file=io.StringIO(), width=80, force_terminal=True, force_interactive=True)
    audience = Audience(Gate(), lines, ProgressBar(), Dashboard(screen))
    nh.run(
        ["quitter.py", "greedy", "counter"],
        rounds=8,
        holes=1,
        move_time=60,
        jobs=1,
        progress=audience,
    )
    stored, rows = here.export(), here.json("standings")["standings"]
    assert audience.cancelled and len(stored) == 16 + FORFEITS_IN_A_ROW

    text = lines.console.file.getvalue()
    assert re.findall(r"^(\d+)/48  ", text, re.MULTILINE)[-1] == str(len(stored))
    assert re.findall(r"(\d+)/48", screen.file.getvalue())[-1] == str(len(stored))
    assert re.findall(r"(\d+)/\d+ \[", capsys.readouterr().err)[-1] == str(len(stored))
    notice = f"Cancelled {audience.cancelled} match"
    assert notice in text
    for responses in audience.responses.values():
        client = SpectatorClient()
        told = [news.text for response in responses for news in client.receive(response)]
        assert client.saved == len(stored) and any(line.startswith(notice) for line in told)
        assert [(row.name, row.matches) for row in client.standings] == [
            (row["name"], row["matches"]) for row in rows
        ]
    assert all(audience.heard_remotely().count(match["id"]) == 1 for match in stored)


def test_a_remote_spectator_hears_of_a_deal_that_an_earlier_session_began(here):
    nh.run(["greedy", "counter"], rounds=3, holes=1, progress=False)
    with closing(sqlite3.connect("ninehole.db", isolation_level=None)) as database:
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("DELETE FROM match WHERE round > 0 AND rotation = round - 1")
        database.execute("UPDATE tournament SET finished_at = NULL")
    nh.resume(progress=(audience := Audience()))
    assert audience.heard_remotely() == sorted(m["id"] for m in here.export() if m["round"] > 0)
