"""Hosts whose database goes from under them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import ninehole_server as nh
from ninehole_server.scheduler.listener import Listener
from support import FIRST_TO, bot_source

pytestmark = pytest.mark.forked_bots


def deleting_bot(here, folder, then="pass"):
    act = f"if first_to({str(here.path / 'once')!r}): shutil.rmtree({str(here.path / folder)!r})"
    here.write("mine.py", bot_source(f"{act}; {then}", top=f"import shutil\n{FIRST_TO}"))


def rescued_file(message):
    return re.search(r"Every match is safe in (\S+):", message)[1]


def test_a_run_stops_and_its_own_advice_finishes_it(here):
    deleting_bot(here, "store", then="time.sleep(600)")  # So the run cannot end first.
    terms = "--rounds", 40, "--holes", 1, "--move-time", 600, "--db", "store/x.db"
    errors = here.run("run", "mine.py", "random", *terms, code=1).stderr
    file = rescued_file(errors)
    assert "store/x.db was deleted or moved" in errors and errors.endswith(f" --db {file}\n")
    assert here.json("resume", "--db", file)["matches"] == 80
    here.run("backup", "copy.db", "--db", file)
    assert nh.load("copy.db").matches == 80


def test_a_single_match_is_kept(here):
    deleting_bot(here, "store")
    errors = here.run("match", "mine.py", "--holes", 1, "--db", "store/x.db", code=1).stderr
    assert nh.load(rescued_file(errors)).tournament == "1"


def test_a_person_is_told_too(here):
    with here.start("play", "random", stdin=subprocess.PIPE) as host:
        host.stdout.readline()
        Path("ninehole.db").unlink()
        _, errors = host.communicate()
    assert host.returncode == 1 and nh.load(rescued_file(errors)).tournament == "1"


def test_a_loss_after_the_last_save_is_an_error_in_the_api(here):
    class Deleting(Listener):
        def saved(self, live, batch):
            if live.ending:
                shutil.rmtree("store")

    with pytest.raises(nh.RunError) as failure:
        nh.duel("random", "greedy", matches=2, holes=1, db="store/x.db", progress=Deleting())
    result = nh.resume(db=rescued_file(str(failure.value)))
    assert (result.finished, result.matches) == (True, 2)
