"""Programs that speak text, through the real commands."""

import json
import subprocess
import sys

import pytest

from games import FAMILY_FLAGS
from ninehole._languages import LANGUAGES
from ninehole.rules.presets import PRESETS
from serving import ARENA, require, serving
from support import bot_source, by_name, faults_in, zipped

COMPILERS = {"cpp": "c++", "java": "javac", "rust": "rustc", "javascript": "node"}
# `before` runs for each request. Its answer is then that of `bot_source`.
PROGRAM = """
import os, sys, time
{top}
request = dict()
for line in sys.stdin:
    key, _, words = line.rstrip("\\n").partition(" ")
    {each_line}
    if key == "grid" and words[0] != request["seat"]:
        continue
    request[key] = words
    if key == "legal":
        seen, request = request, dict()
        grid, answer = seen["grid"].split()[1:], words.split(", ")[0]
        if "drawn" in seen and "?" in grid:
            answer = "swap %d" % grid.index("?")
        {before}
        print(answer, {options})
"""
# A late decision that comes in few matches, by when several requests are sent at once.
RARE = 'seen["hole"] == "2" and seen.get("drawn") == "KS"'


def text_bot(here, before="", top="", each_line="", options="flush=True", name="mine"):
    parts = {"before": before, "top": top, "each_line": each_line, "options": options}
    here.write(f"{name}/play.py", PROGRAM.format(**parts))
    command = json.dumps([sys.executable, "-I", "-S", "play.py"])
    here.write(f"{name}/bot.toml", f'protocol = "text"\ncommand = {command}')


def many_matches(here, bot="mine"):
    here.run("run", bot, "greedy", "--rounds", 60, "--holes", 3, "--seed", 1, "--move-time", 2)
    return here.export()


def problem_in_check(here, *flags):
    return here.run("check", "mine", *flags, code=1).stdout


def rare_moves(matches):
    """Where `mine` held the king of spades in the third hole."""
    return [
        (match["id"], number)
        for match in matches
        for number, move in enumerate(match["holes"][2]["moves"], start=1)
        if (match["seats"][move["seat"]], move.get("card")) == ("mine", "KS")
        and move["action"] == "draw"
    ]


def test_it_plays_exactly_as_the_same_bot_in_python_does(here):
    text_bot(here)
    here.write("python/mine.py", bot_source())
    as_text, as_python = many_matches(here), many_matches(here, "python/mine.py")
    assert [m["holes"] for m in as_text] == [m["holes"] for m in as_python]
    assert len(as_text) == 120 and not faults_in(as_text)


@pytest.mark.parametrize(
    "slip, kind, detail",
    [
        ('answer = "swap 9"', "illegal", 'it answered "swap 9", and the legal actions are swap 0'),
        ('print("hmm", flush=True)', "illegal", 'more than one line, starting with "hmm"'),
        ("continue", "timeout", "no answer within the move time"),
        ("os.abort()", "crash", "the program was killed by SIGABRT"),
    ],
)
def test_a_slip_among_many_requests_is_charged_to_its_own_move(here, slip, kind, detail):
    text_bot(here, f'if {RARE} and seen["turn"] == "0": {slip}')
    matches = many_matches(here)
    faults = [(match["id"], fault["move"]) for match in matches for fault in match["faults"]]
    first_turns = [(id, move) for id, move in rare_moves(matches) if move <= 7]
    assert faults == first_turns and faults
    assert all(f["kind"] == kind and detail in f["detail"] for f in faults_in(matches))
    log = here.read("logs", "mine")
    assert "The program was sent:" in log and "  drawn KS\n" in log and "What came back: " in log


@pytest.mark.parametrize(
    "options, came_back",
    [("", "nothing"), ('end="", flush=True', '"flip 0", with no newline after it')],
)
def test_a_program_that_does_not_flush_its_line_is_told_so(here, options, came_back):
    text_bot(here, options=options)
    printed = problem_in_check(here, "--move-time", 0.1)
    assert "forgot to flush" in printed and f"What came back: {came_back}" in printed
    assert "  legal flip 0, flip 1" in printed
    assert "Its last output" not in printed and "pdb" not in printed


def test_two_answers_to_one_request_are_a_fault(here):
    text_bot(here, r'if seen["phase"] == "turn": answer += "\ndiscard"')
    assert 'more than one line, starting with "draw"' in problem_in_check(here)


def test_a_program_that_fails_as_it_starts_is_told_why(here):
    text_bot(here, top='print("Hello", flush=True)')
    assert 'it wrote "Hello" before any request' in here.run("check", "mine", code=2).stderr
    text_bot(here, top='sys.exit("no table")')
    printed = problem_in_check(here)
    assert "the program exited with code 1 before it connected" in printed and "no table" in printed
    here.write("mine/bot.toml", 'command = ["cat"]')
    assert 'give it protocol = "text"' in problem_in_check(here)


def test_loading_is_not_charged_to_the_first_move(here):
    text_bot(here, top="time.sleep(2.5)")
    assert here.json("match", "mine", "--holes", 1, "--move-time", 0.5)["faults"] == []


def test_what_it_prints_is_kept_with_its_move_and_it_hears_how_each_match_ends(here):
    notes = 'if key in ("last_event", "match_end"): print(line, end="", file=sys.stderr)'
    text_bot(here, 'print("I play", answer, file=sys.stderr)', each_line=notes)
    match = here.json("match", "mine", "--holes", 1)
    own = [move["action"] for move in match["holes"][0]["moves"] if move["seat"] == 0]
    by_move = here.read("logs", "mine", "--match", match["id"]).splitlines()
    assert [line.partition("I play ")[2] for line in by_move if "I play" in line] == own
    (a, b), (first, second) = match["totals"], match["places"]
    log = here.read("logs", "mine")
    assert f"match_end 1 {a} {first} {b} {second}" in log and f"last_event 1 scored 1 {b} " in log


def test_debug_prints_a_request_that_the_program_answers_as_it_did(here):
    text_bot(here)
    match = here.json("match", "mine", "--holes", 2)
    move = next(n for n, m in enumerate(match["holes"][1]["moves"]) if n > 5 and m["seat"] == 0)
    done = here.run("debug", match["id"], "--hole", 2, "--move", move)
    assert done.stdout.count("event hole_started") == 2 and "Hole 2, move" in done.stderr
    answer = subprocess.check_output([sys.executable, "mine/play.py"], input=done.stdout, text=True)
    assert answer.strip() == match["holes"][1]["moves"][move]["action"]
    assert "otherwise on 0 of" in here.read("debug", match["id"], "--bot", "mine")
    text_bot(here, 'if seen["phase"] == "opening": answer = "flip 5"')
    assert "otherwise on 4 of" in here.read("debug", match["id"], "--bot", "mine")


def write_starters(here):
    for language in LANGUAGES:
        require(COMPILERS[language])
        assert f"Wrote {language}/" in here.read("new", language, "--language", language)


@pytest.mark.timeout(300)
@pytest.mark.parametrize("preset", [*PRESETS, "family"])
def test_each_starter_beats_random_in_the_sandbox(here, preset):
    require("bwrap")
    write_starters(here)
    flags = "--format", "gauntlet", "--rounds", 2, "--seed", 1, "--move-time", 20, "--sandbox"
    rules = [*FAMILY_FLAGS, "--set=play_to=200"] if preset == "family" else ["--rules", preset]
    rows = by_name(here.json("run", "random", *LANGUAGES, *rules, *flags))
    assert {(rows[name]["wins"], rows[name]["faults"]) for name in LANGUAGES} == {(4, 0)}


@pytest.mark.timeout(300)
def test_each_starter_reads_its_params_and_plays_as_the_one_in_python(here):
    write_starters(here)
    here.run("new", "python")
    rules = "--holes", 2, "--seed", 1, "--move-time", 20, "--set", "values={KH = 20}"
    played = {}
    for name in ("python", *LANGUAGES):
        own = f'{{path = "{name}", name = "a", params.threshold = 8}}'
        here.write("open.toml", f'bots = [{own}, {{sample = "greedy"}}]')
        here.run("run", "open.toml", "--rounds", 3, *rules, "--db", f"{name}.db")
        played[name] = [match["holes"] for match in here.export("--db", f"{name}.db")]
    assert all(holes == played["python"] for holes in played.values())


@pytest.mark.timeout(300)
def test_a_starter_can_be_reviewed_and_tuned(here):
    require("c++")
    here.run("new", "mine.cpp")
    assert "points a hole" in here.read("review", "mine.cpp", "--matches", 4, "--move-time", 20)
    tuning = "--param", "threshold=-9,5", "--matches", 40, "--move-time", 20, "--seed", 1
    assert "threshold=5" in here.read("tune", "mine.cpp", *tuning)


@pytest.mark.timeout(300)
def test_a_class_may_send_source_in_any_language(here):
    require("bwrap")
    write_starters(here)
    download = {
        "ada_101_9001_Bot-1.java": (here.path / "java/Bot.java").read_text(),
        "bob_102_9002_bot-2.cpp": (here.path / "cpp/bot.cpp").read_text(),
        "bob_102_9003_bot-2.toml": (here.path / "cpp/bot.toml").read_text(),
        "cy_103_9004_bot.rs": "fn main() { oops }",
    }
    here.write("submissions.zip", zipped(download))
    flags = "--rounds", 1, "--holes", 1, "--move-time", 20, "--skip-broken"
    done = here.run("run", "submissions.zip", *flags, "--json")
    assert {row["name"] for row in json.loads(done.stdout)["standings"]} == {"ada", "bob"}
    assert "its build failed" in done.stderr
    assert "cannot find value `oops`" in here.read("logs", "cy")


@pytest.mark.timeout(300)
def test_a_starter_goes_through_submit_to_a_rating(here, monkeypatch):
    require("bwrap")
    require("c++")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(here.path / "config"))
    here.write("arena.toml", ARENA.format(""))
    here.run("new", "mine", "--language", "C++")
    here.write("mine/bot", "\x7fELF, as built on another machine").chmod(0o755)
    here.write("broken.cpp", "int main() { oops; }")
    with serving(here, "arena.toml") as arena:
        to = "--to", arena.address, "--name", "ada", "--key", "acorn"
        problem = here.json("submit", "broken.cpp", *to, code=1)["problem"]
        assert "broken.cpp:1:" in problem and "oops" in problem and "/tmp" not in problem
        assert here.json("submit", "mine", *to)["accepted"]
        assert arena.until_rated("ada")


@pytest.mark.parametrize(
    "words, problem",
    [
        (["mine", "--language", "rsut"], 'Did you mean "rust"'),
        (["mine.py", "--language", "java"], "not a name for a file in java"),
        (["my-bot.java"], "has the name of its class"),
        (["mine.go"], "name a folder, or a .py, .cpp"),
    ],
)
def test_new_refuses_what_it_cannot_write(here, words, problem):
    assert problem in here.run("new", *words, code=2).stderr
    assert not list(here.path.iterdir())


def test_a_java_starter_has_the_class_that_its_file_names(here):
    here.run("new", "Mine.java")
    assert "public class Mine {" in (here.path / "Mine.java").read_text()


def test_a_program_that_stops_early_or_never_reads_is_told_so(here):
    text_bot(here, "break")
    assert "until its input ends" in problem_in_check(here)
    text_bot(here, top="time.sleep(1000)")
    assert "did not read its standard input" in problem_in_check(here, "--start-time", 0.2)
