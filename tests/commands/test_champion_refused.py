"""Where champion has no weights, no other bot plays under its name."""

import pytest

from arenas import KEY, spec_of, stepped_arena
from ninehole_server.arena.setting_up import set_up
from ninehole_server.util.errors import InputError
from serving import change_store, site_in_process
from support import bot_source

ODD_GRID = "--set", "columns=6", "--holes", 1
COMMAND = "sample_bots.champion.train six --set columns=6"
SUBCLASS = "from sample_bots.champion import Champion\n\nclass Mine(Champion):\n    pass\n"
WRAPPER = """
import ninehole
import sample_bots.champion

class Mine(ninehole.Bot):
    def act(self, view):
        if view.phase == "opening":
            return view.legal_actions[0]
        return sample_bots.champion.Champion().act(view)
"""
# As earlier releases had it.
EARLIER_LABEL = """
import json
from dataclasses import fields

_NOT_COMPARED = {"holes", "decks", "turn_limit", "values", "powers"}

def label(rules):
    names = {field.name for field in fields(rules)} - _NOT_COMPARED
    return json.dumps({name: getattr(rules, name) for name in names})
"""


@pytest.mark.parametrize("source", [None, SUBCLASS, WRAPPER], ids=["it", "subclass", "wrapper"])
def test_a_new_run_is_refused_before_anything_is_stored(here, source):
    bot = here.write("mine.py", source) if source else "champion"
    refusal = here.run("run", bot, "greedy", *ODD_GRID, code=2).stderr
    assert "no weights" in refusal and COMMAND in refusal and "Traceback" not in refusal
    assert not (here.path / "ninehole.db").exists()


def test_a_bot_that_names_champion_but_does_not_need_it_plays(here):
    bot = here.write("mine.py", "import sample_bots.champion\n" + bot_source())
    assert here.run("match", bot, *ODD_GRID).returncode == 0


def test_an_arena_refuses_it_as_an_anchor(here):
    here.write("arena.toml", f"{KEY}trusted = true\n[rules]\ncolumns = 6")
    refusal = here.run("serve", "arena.toml", "--listen", 0, code=2).stderr
    assert "anchors: champion: " in refusal and COMMAND in refusal
    assert not (here.path / "ninehole.db").exists()


@pytest.mark.slow
def test_an_anchor_that_has_played_goes_on_as_its_stored_version(here):
    here.write("mine.py", bot_source())
    with stepped_arena(here, anchors='"greedy", "mine.py"') as arena:
        before, refusals = arena.account("mine").version_id, {"mine": InputError("no weights")}
        here.write("mine.py", SUBCLASS)
        changed = spec_of(here, (here.path / "arena.toml").read_text())
        with pytest.raises(InputError, match="no weights"), arena.store.writing() as session:
            set_up(session, changed, refusals)
        arena.play_round()
        with arena.store.writing() as session:
            set_up(session, changed, refusals)
        assert arena.account("mine").version_id == before


@pytest.mark.slow
def test_a_browser_game_is_refused(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site:
        change_store("UPDATE arena SET rules = json_set(rules, '$.columns', 6)")
        answer = site.http.post("/api/games", data={"bot1": "champion", "rules": "arena"})
        assert answer.status_code == 409 and f"python -m {COMMAND}" in answer.text


def test_an_earlier_champion_finds_its_weights_by_the_options_that_it_knew(here):
    here.write("old/_weights.py", EARLIER_LABEL)
    check = "assert 'rows' in label(view.rules) and 'last_round' not in label(view.rules)"
    here.write("old/bot.py", "from ._weights import label\n" + bot_source(check))
    here.run("match", "old", "--holes", 1)
    (log,) = here.json("logs", "old")["bots"]
    assert log["faults"] == []
