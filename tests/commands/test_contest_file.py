"""ninehole.toml gives defaults to every command."""

import pytest

import ninehole_server as nh
from ninehole_server.api.keywords import Keywords
from ninehole_server.config.contest import read_contest
from ninehole_server.plans import practice
from ninehole_server.plans.arenas import read_arena
from ninehole_server.plans.kits import read_kit_terms
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.plans.spaces import read_space
from ninehole_server.util.errors import InputError
from serving import serving
from support import HASTY, Folder, zipped

pytestmark = pytest.mark.forked_bots
RULES = "[rules]\npreset = 'four'\nholes = 1\njokers = 3\n"
CONTEST = "move_time = 2.5\nrounds = 1\n" + RULES
IN_USE = "Using the settings in ninehole.toml."
ROSTER = "id,name,display name\n1001,Ann Abel,Albatross\n1002,Bo Birk,Birdie\n"


@pytest.fixture(autouse=True)
def in_the_folder(here, monkeypatch):
    monkeypatch.chdir(here.path)
    here.write("ninehole.toml", CONTEST)
    here.write("mine.py", HASTY)


def flags(**keywords):
    return Keywords.read({"db": None, **keywords}).flags()


def with_roster(here, more=""):
    here.write("ninehole.toml", f"roster = 'class.csv'\n{more}\n{CONTEST}")
    here.write("class.csv", ROSTER)
    for name in ("1001", "1002"):
        here.write(f"entries/{name}.py", f"{HASTY}\nID = {name}\n")


def duel_terms():
    return Keywords.read({"db": None}).duel_terms()


PLANS = {
    "run": lambda f: plan_tournament(["mine.py", "greedy"], f),
    "check": lambda f: practice.plan_check("mine.py", f),
    "match": lambda f: practice.plan_match(["mine.py"], f),
    "play": lambda f: practice.plan_play([], f),
    "duel": lambda f: practice.plan_duel(["mine.py", "greedy"], 10, duel_terms(), f),
    "review": lambda f: practice.plan_review(["mine.py"], 10, f),
    "tune": lambda f: practice.plan_tuning("greedy", [], read_space(["threshold=0..9"]), 99, f),
}


@pytest.mark.parametrize("command", PLANS)
def test_each_command_takes_its_rules_clocks_and_seats_and_a_flag_wins(here, command):
    plan = PLANS[command](flags())
    assert (plan.rules.rows, plan.rules.columns, plan.rules.jokers) == (2, 2, 3)
    assert plan.limits.move_time == 2.5
    plan = PLANS[command](flags(move_time=4.0, set=["jokers=1"]))
    assert (plan.rules.columns, plan.rules.jokers, plan.limits.move_time) == (2, 1, 4)
    if command != "run":
        here.write("ninehole.toml", "seats = 3\nformat = 'swiss'\nname = 'Golf 101'\n" + CONTEST)
        plan = PLANS[command](flags())
        assert plan.seats == 3 and plan.format != "swiss" and plan.name != "Golf 101"


def test_rules_replaces_the_whole_table_by_a_preset_or_a_file(here):
    rules = PLANS["run"](flags(rules="six")).rules
    assert (rules.columns, rules.jokers, rules.holes) == (3, 0, 9)
    here.write("other/arena.TOML", "join_key = 'x'\n[rules]\npreset = 'nine'\nholes = 2\n")
    rules = PLANS["duel"](flags(rules=here.path / "other/arena.TOML", set=["holes=3"])).rules
    assert (rules.rows, rules.holes) == (3, 3) and rules.jokers != 3
    with pytest.raises(InputError, match=r"absent\.toml: No such file"):
        flags(rules="absent.toml")


def test_a_named_file_wins_key_by_key(here):
    here.write("ninehole.toml", "trusted = true\n" + CONTEST)
    bots = "[[bots]]\nsample = 'greedy'\n[[bots]]\nsample = 'random'\n"
    here.write("week.toml", "rounds = 2\n" + bots)
    plan = plan_tournament(["week.toml"], flags())
    assert (plan.rounds, plan.rules.jokers, plan.limits.trusted) == (2, 3, True)
    here.write("week.toml", "sandbox = true\n[rules]\nholes = 2\n" + bots)
    plan = plan_tournament(["week.toml"], flags())
    assert (plan.rules.jokers, plan.limits.trusted, plan.limits.move_time) == (0, False, 2.5)
    with_roster(here)
    file = here.write("arena.toml", "join_key = 'x'\nanchors = ['greedy']\n")
    arena = read_arena(file, here.path / "db", contest=read_contest())
    assert (arena.rules.jokers, arena.limits.move_time, arena.roster) == (3, 2.5, ())


def test_its_own_arena_keeps_the_limits_that_its_tournaments_have(here):
    with_roster(here, "anchors = ['greedy']")
    arena = read_arena(here.path / "ninehole.toml", here.path / "db", contest=read_contest())
    week = PLANS["run"](flags()).limits
    assert (arena.limits.start_time, arena.limits.memory_limit) == (60, week.memory_limit)
    assert read_kit_terms(None, flags(), True).settings["memory_limit"] == week.memory_limit


def test_a_command_in_a_folder_below_says_that_it_is_not_used(here):
    below = Folder(here.write("week3/notes.txt", "").parent)
    assert "ninehole.toml is not used" in below.run("rules").stderr


def test_a_command_says_once_that_it_is_in_use_and_json_stays_clean(here):
    done = here.run("run", "mine.py", "greedy", "ninehole.toml", "--json")
    assert done.stderr.count(IN_USE) == 1 and done.stdout.startswith("{")
    assert "jokers = 3" in here.read("check", "mine.py")
    assert here.json("rules")["rules"]["jokers"] == 3
    assert here.json("rules", "four")["rules"]["jokers"] == 0
    assert here.read("score", "5 3 / 5 4") == "7\n"


def test_the_api_reads_it_too():
    assert nh.match("greedy", progress=False).to_dict()["rules"]["jokers"] == 3


def test_a_stored_tournament_ignores_it(here):
    here.run("run", "mine.py", "greedy")
    here.write("ninehole.toml", "this is not TOML")
    done = here.run("resume", "--update", "--rounds", 2)
    assert "ninehole.toml" not in done.stderr
    assert [match["rules"]["jokers"] for match in here.export("--real-names")] == [3] * 4


@pytest.mark.parametrize(
    "text, cause",
    [
        ("move_tim = 2", 'ninehole.toml: unknown key "move_tim". Did you mean "move_time"?'),
        ("jokers = 2", '"jokers" belongs under [rules]'),
        ("[rules]\njoker = 2", 'ninehole.toml: rules: unknown option "joker"'),
        ("[rules]\njoin_key = 'x'", '"join_key" belongs at the top of the file, above [rules]'),
        ("[marks]\ngredy = 2", 'marks: unknown sample "gredy". Did you mean "greedy"?'),
        ("[marks]\nrounds = 2", '"rounds" belongs at the top of the file, above [marks]'),
        ("[marks]\ngreedy = '70%'", "marks.greedy: must be a number"),
        ("[marks]\ngreedy = 1\nGreedy = 2", "greedy has two marks"),
        ("marks = 70", "write a line [marks]"),
        ("deadline = 'Friday'", "deadline: must be a date with a time"),
        ("sandbox = true\ntrusted = true", "cannot be both on and off"),
        ("[[bots]]\nsample = 'greedy'", "it cannot list [[bots]]"),
    ],
)
def test_a_mistake_in_it_is_named(here, text, cause):
    here.write("ninehole.toml", text)
    with pytest.raises(InputError) as refusal:
        read_contest()
    assert cause in str(refusal.value)


def test_naming_it_to_run_works_only_if_it_lists_bots(here):
    assert "Name the bots" in here.run("run", "ninehole.toml", code=2).stderr
    here.write("ninehole.toml", CONTEST + "[[bots]]\nsample='greedy'\n[[bots]]\nsample='random'\n")
    assert len(here.json("run", "ninehole.toml")["standings"]) == 2


def test_its_roster_confines_only_its_peoples_bots(here):
    with_roster(here)
    own = plan_tournament(["mine.py", "greedy"], flags())
    assert not (own.intake.members or own.intake.left_out or own.warnings)
    assert not any(entrant.bot.confined for entrant in own.entrants)
    mixed = plan_tournament(["entries/*", "mine.py"], flags())
    confined = {entrant.name: entrant.bot.confined for entrant in mixed.entrants}
    assert confined == {"Ann Abel": True, "Bo Birk": True, "mine": False}
    duel = practice.plan_duel(["entries/1001.py", "mine.py"], 10, duel_terms(), flags())
    assert [entrant.bot.confined for entrant in duel.entrants] == [True, False]


def test_bots_that_fit_no_row_are_not_taken_for_the_hosts_in_silence(here):
    with_roster(here)
    files = [str(here.write(f"odd/bot{name}.py", HASTY)) for name in "abc"]
    with pytest.raises(InputError, match="could not be matched to the roster"):
        plan_tournament(["odd/*"], flags())
    assert "No bot fits the roster" in plan_tournament(files, flags()).warnings[0]
    assert not plan_tournament(["odd/*"], flags(roster="")).warnings


def test_a_student_needs_no_roster_but_a_class_does(here):
    with_roster(here)
    (here.path / "class.csv").unlink()
    assert "Its roster, class.csv, is not here" in here.run("run", "mine.py", "greedy").stderr
    assert PLANS["check"](flags()).rules.jokers == 3
    here.write("week.zip", zipped({"abelann_1001_1_bot.py": HASTY}))
    for sent in (["week.zip"], ["entries/*"], ["entries/1001.py", "entries/1002.py"]):
        with pytest.raises(InputError, match=r"class\.csv: No such file"):
            plan_tournament(sent, flags())


def test_a_class_meets_the_samples_that_give_marks(here):
    with_roster(here, "marks = { random = 50, Counter = 70 }")
    assert plan_tournament(["entries/*", "random"], flags()).names[2:] == ["random", "counter"]
    assert plan_tournament(["entries/*"], flags()).warnings == ("Marks need at least 10 rounds.",)
    assert plan_tournament(["mine.py", "greedy"], flags()).names == ["mine", "greedy"]
    assert len(plan_tournament(["entries/*"], flags(format="knockout")).names) == 2


def test_trust_and_real_names_need_no_flag(here):
    with_roster(here)
    here.run("run", "entries/*", "--trust")
    match = here.export()[0]["id"]
    assert "add --trust" in here.run("debug", match, "--bot", "1001@1", code=2).stderr
    assert "Ann Abel" not in here.read("export", "--format", "html")
    with_roster(here, "trusted = true\nreal_names = true")
    assert "They turn the sandbox off" in here.run("debug", match, "--bot", "1001@1").stderr
    assert "Ann Abel" in here.read("export", "--format", "html")
    assert "Ann Abel" not in here.read("export", "--format", "html", "--display-names")
    assert not PLANS["duel"](flags(sandbox=True)).limits.trusted


def test_a_roster_alone_starts_no_arena_and_the_site_has_the_rules(here):
    with_roster(here, "trusted = true")
    with serving(here) as site:
        assert site.http.get("/api/me").status_code == 404
        assert "The rules of this contest" in site.http.get("/rules").text
    with_roster(here, "trusted = true\nanchors = ['greedy', 'random']")
    with serving(here) as site:
        arena = site.get("ladder")["arena"]
        assert arena["has_roster"] and arena["rules"]["jokers"] == 3
