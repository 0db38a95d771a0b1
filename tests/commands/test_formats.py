"""Formats, updates, voiding and verifying, through the real command."""

import copy
import json
import sqlite3
from contextlib import closing

import pytest

from ninehole_server.util.errors import RunError, UserError
from ninehole_server.verify.verifier import Verifier
from support import HASTY, Folder, bot_source, by_name

pytestmark = pytest.mark.forked_bots

QUICK = ["--holes", 1, "--seed", 2]


def verified(here, *arguments):
    here.run("export", "--output", "matches.jsonl", *arguments)
    return here.json("verify", "matches.jsonl")


def forget_all_but(here, kept):
    """Leaves the store as a crash would have, after that many matches had been saved."""
    with closing(sqlite3.connect(here.path / "ninehole.db")) as connection:
        connection.executescript(
            f"""PRAGMA foreign_keys = ON; UPDATE tournament SET finished_at = NULL;
            DELETE FROM match WHERE id NOT IN (SELECT id FROM match ORDER BY id LIMIT {kept})"""
        )


@pytest.mark.main_path
@pytest.mark.parametrize(
    "format, flags",
    [
        ("swiss", ["--rounds", 3]),
        ("knockout", ["--rounds", 4]),
        ("gauntlet", ["--rounds", "auto", "--max-rounds", 14]),
    ],
)
def test_each_format_plays_resumes_and_verifies(here, format, flags):
    here.write("dead.py", "import os; os._exit(1)")
    bots = "greedy", "random", "dead.py", "greedy:threshold=4"
    report, matches = here.json("run", *bots, "--format", format, *flags, *QUICK), here.export()
    assert [row["name"] for row in report["standings"]][-1] == "dead"
    assert len({match["stage"] for match in matches}) == {"swiss": 3, "knockout": 2}.get(format, 1)
    if format == "gauntlet":
        assert [sorted(pair) for pair in report["too_close"]] == [["greedy", "greedy:threshold=4"]]
        assert "Too close to call: greedy" in here.read("standings")
    else:
        assert report["standings"][0]["result"] in ("won", "3", "2.5")
    forget_all_but(here, len(matches) - 1)
    assert (here.json("resume"), here.export()) == (report, matches)
    assert verified(here)["matches"] == len(matches)
    if format == "knockout":
        with pytest.raises(RunError, match="stage 1, round 2"):
            Verifier().check(json.dumps(m) for m in matches if m["stage"] == 0 or m["round"] < 2)
    if format == "swiss":
        with pytest.raises(RunError, match="have none in stage 1"):
            Verifier().check(json.dumps(match) for match in matches if match["stage"] != 1)


def test_auto_stops_once_the_order_is_known(here):
    report = here.json("run", "greedy", "random", "--rounds", "auto", "--holes", 3, "--seed", 1)
    assert (report["too_close"], report["level"], report["finished"]) == ([], [], True)
    assert report["matches"] < 50 and "With 95% confidence, this is" in here.read("standings")


@pytest.mark.main_path
def test_an_update_plays_only_what_is_missing_under_a_new_secret(here):
    here.write("entries/mine.py", HASTY)
    file = 'rounds = 1\n[[bots]]\nsample = "greedy"\n[[bots]]\npath = "entries/*"'
    here.write("t.toml", file)
    here.run("run", "t.toml", "--holes", 1)
    before = here.export()
    here.write("entries/mine.py", HASTY + "# Better.")
    here.write("entries/late.py", HASTY)
    here.write("entries/broken.py", "(")
    here.write("t.toml", file.replace("1", "2"))
    assert "broken.py, line 1" in here.run("resume", "--update", code=2).stderr
    assert here.export() == before

    report = here.json("resume", "--update", "--skip-broken")
    assert (report["bots"], report["matches"]) == (["greedy", "mine", "late", "mine@2"], 24)
    after = here.export()
    assert [match for match in after if match["secret"] == before[0]["secret"]] == before
    assert verified(here)["commitments"] == [before[0]["commitment"], report["commitment"]]
    assert "nothing new" in here.run("resume", "--update").stderr and here.export() == after
    here.write("last.py", HASTY)
    report = here.json("resume", "--update", "last.py")
    assert (report["bots"][4:], report["matches"]) == (["last"], 40)
    here.write("t.toml", file + "\n[rules]\njokers = 2")
    assert (
        "cannot change the rules" in here.run("resume", "--update", "--skip-broken", code=2).stderr
    )


def test_a_folder_of_entries_with_broken_ones(here):
    entries = {
        "ann.py": HASTY,
        "bob/bot.py": HASTY,
        "cy.py": "def (",
        "di/notes.txt": "",
        "README": "",
    }
    for name, content in (entries | {"__pycache__/x": ""}).items():
        here.write(f"entries/{name}", content)
    arguments = "run", *sorted(map(str, (here.path / "entries").iterdir())), "--rounds", 1, *QUICK
    errors = here.run(*arguments, code=2).stderr
    assert "README is not a bot's source" in errors and "di holds no bot" in errors
    report = here.json(*arguments, "--skip-broken")
    assert (report["bots"], len(report["skipped"])) == (["ann", "bob"], 3)
    assert "cy.py, line 1: syntax error" in report["skipped"][-1] and "cy.py, line 1" in here.read(
        "logs"
    )


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    here = Folder(tmp_path_factory.mktemp("played"))
    here.write("mine.py", bot_source("assert view.phase != 'turn' or view.turn or view.hole"))
    here.run("run", "mine.py", "greedy", "random", "--rounds", 3, "--holes", 2, "--seed", 1)
    here.matches = here.export()
    return here


def test_void_takes_a_bot_or_a_tournament_out_of_the_ratings_and_can_be_undone(played):
    def ladder():
        return [
            row["name"] for game in played.json("ratings")["ladders"] for row in game["ratings"]
        ]

    before = played.json("ratings"), played.json("standings")
    assert "void greedy --undo" in played.read("void", "greedy")
    assert sorted(ladder()) == ["mine", "random"]
    assert by_name(played.json("standings"))["mine"]["matches"] == 6
    played.run("void", "greedy", "--undo")
    played.run("void", "--tournament", 1)
    assert ladder() == []
    played.run("void", "--tournament", 1, "--undo")
    assert (played.json("ratings"), played.json("standings")) == before


def test_verify_prints_the_commitment_and_warns_of_a_seed(played, here):
    text = "".join(json.dumps(match | {"seeded": False}) + "\r\n" for match in played.matches)
    here.write("m.jsonl", text.encode("utf-16"))
    shown = here.read("verify", "m.jsonl")
    assert f"Commitment {played.matches[0]['commitment']}" in shown and "from a seed" in shown
    here.write("m.jsonl", text.replace('"upcard": "', '"upcard": "\\u001b', 1))
    errors = here.run("verify", "m.jsonl", code=1).stderr
    assert f"line 1, match {played.matches[0]['id']}, hole 1: the upcard" in errors
    assert [file.name for file in here.path.iterdir()] == ["m.jsonl"]


@pytest.mark.parametrize(
    "tampering, message",
    [
        ("m['secret'] = '00' + m['secret'][2:]", "the commitment is"),
        ("m['secret'] = None", "has no secret"),
        ("m['redeal'] = 7", "dealt afresh if it has a remote seat"),
        ("m['key'] = matches[0]['key']", "the key is"),
        ("m['seats'].reverse()", "the seating is"),
        ("m['rules']['values'] = {'K': 1}", "set of rules"),
        ("m['holes'][1]['grids'][0].reverse()", "hole 2: the deal is"),
        ("draw['card'] = 'X'", r"hole 2, move \d+: the card drawn is"),
        ("draw['action'] = 'knock'", r'hole 2, move \d+: "knock" is not legal'),
        ("draw['seat'] ^= 1", r"hole 2, move \d+: the seat is"),
        ("m['holes'][1]['moves'].pop()", "the moves stop before the hole is over"),
        ("m['holes'][1]['moves'].append(draw)", "is not legal here"),
        ("m['holes'][1]['scores'][0] -= 1", "hole 2: the scoring is"),
        ("m['holes'].pop()", "number of holes"),
        ("m['totals'][0] -= 1", "the total is"),
        ("m['places'].reverse()", "the placing is"),
        ("m['forfeits'] = [0]", "forfeits with no fault"),
        ("m['totals'] = 'many'", "line 5: totals"),
        ("matches.append(m)", "in the file twice"),
        ("matches.remove(m)", "missing: greedy v random, stage 0, round 0, rotation 0"),
        ("del matches[6:12]", "a match is missing: .* round 1"),
        ("m['withdrawn'] = ['greedy']", "disagrees on whether greedy was withdrawn"),
        ("[x.update(schedule='match') for x in matches]", "marked as a single match"),
        ("del matches[-2:]", "a match is missing: .* round 2"),
        ("matches[:] = [x for x in matches if 'mine' in x['seats']]", "missing: greedy v random"),
    ],
)
def test_verify_names_the_first_thing_that_is_wrong(played, tampering, message):
    matches = copy.deepcopy(played.matches)
    Verifier().check(map(json.dumps, matches))
    draw = next(move for move in matches[4]["holes"][1]["moves"] if move["action"] == "draw")
    exec(tampering, {"matches": matches, "m": matches[4], "draw": draw})
    with pytest.raises(RunError, match=message):
        Verifier().check(map(json.dumps, matches))


@pytest.mark.parametrize("format, message", [(2, "a newer release"), (None, "line 1: format: ")])
def test_verify_tells_a_later_format_from_a_spoilt_one(played, format, message):
    with pytest.raises(UserError, match=message):
        Verifier().check([json.dumps(played.matches[0] | {"format": format})])


@pytest.mark.parametrize(
    "command",
    [
        "match greedy",
        "duel greedy random --matches 4",
        "duel greedy random --matches 4 --against counter",
    ],
)
def test_practice_verifies_too(here, command):
    here.run(*command.split(), "--holes", 1)
    assert verified(here, "--tournament", 1)["verified"]


def test_void_lists_every_entrant_of_the_bot(here):
    here.write("mine.py", bot_source(methods="def __init__(self, depth=1): pass"))
    bots = "mine.py", "mine.py", "mine.py:depth=2", "greedy", "random"
    names = set(by_name(here.json("run", *bots, "--rounds", 1, "--holes", 1)))
    said = here.read("void", "mine").splitlines()[0]
    assert said == (
        "mine, entered as mine, mine-2 and mine:depth=2, in 1 tournament, is out of the ratings."
    )
    rows = by_name(here.json("standings"))
    assert {name for name in names if rows[name]["withdrawn"]} == {"mine", "mine-2", "mine:depth=2"}
    assert here.read("void", "greedy").startswith("greedy, in 1 tournament, is out")
