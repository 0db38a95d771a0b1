"""`submit --wait`"""

import re

import pytest

from serving import ARENA, serving
from support import HASTY, bot_source

pytestmark = [pytest.mark.forked_bots, pytest.mark.slow]


@pytest.mark.timeout(240)
def test_it_prints_the_mistakes_then_a_verdict_and_says_when_a_bot_is_paused(here, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(here.path / "config"))
    here.write("arena.toml", ARENA.format("trusted = true"))
    here.write("first.py", HASTY)
    here.write("second.py", "from sample_bots.greedy import Greedy\nclass Mine(Greedy): pass")
    here.write("third.py", bot_source(top=f"assert not Path({str(here.path / 'late')!r}).exists()"))
    with serving(here, "arena.toml") as arena:
        to = "--to", arena.address, "--wait"
        printed = here.read("submit", "first.py", *to, "--name", "ada", "--key", "acorn")
        assert "Its rating so far is" in printed and "Its dearest mistakes:" in printed
        assert "version" not in printed
        assert arena.http.get(re.findall(r"http\S+/matches/\S+", printed)[0]).status_code == 200
        assert "Better than version 1: +" in here.read("submit", "second.py", *to)
        again = here.json("submit", "second.py", *to)
        assert again["verdict"]["result"] == "better" and again["review"]["worst"]
        assert "champion's opinion" in printed

        here.run("arena", "pause")
        with here.fork("submit", "third.py", *to, one_pipe=True) as waiting:
            assert "The host has paused play.\n" in waiting.stdout
            here.write("late", "")
            here.run("arena", "resume")
            said = waiting.communicate()[0]
        assert waiting.returncode == 1 and "It is paused: in Round" in said
