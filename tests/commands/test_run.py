import csv
import hashlib
import io
import itertools
import re
import shlex
import subprocess
from collections import Counter

import pytest

from ninehole import Card, Rules
from ninehole.rules.presets import PRESETS
from support import HASTY, Folder, bot_source, by_name, faults_in

pytestmark = pytest.mark.forked_bots

ARGUMENTS = ["mine.py", "greedy", "counter", "--rounds", 3, "--seed", 5]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    here = Folder(tmp_path_factory.mktemp("played"))
    here.write("mine.py", HASTY)
    here.lines = here.run("run", *ARGUMENTS).stdout.splitlines()
    here.report, here.matches = here.json("standings"), here.export()
    assert (len(here.report["standings"]), len(here.matches)) == (3, 18)
    return here


def test_with_no_argument_the_samples_play_and_the_next_command_works(here):
    lines = here.run("run").stdout.splitlines()
    report = here.json("standings")
    assert (report["matches"], report["standings"][-1]["name"]) == (240, "random")
    command = shlex.split(lines[-1].partition(": ")[2])
    assert "Hole 9" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_a_piped_run_says_how_many_matches_first_and_then_prints_plain_lines(played):
    assert played.lines[1] == "3 bots, 3 rounds: 18 matches"
    assert played.lines[2] == f"Commitment {played.report['commitment']}"
    logged = [line.split()[1] for line in played.lines if re.match(r"\d+/18  ", line)]
    assert sorted(logged) == sorted(match["id"] for match in played.matches)
    assert "\x1b" not in "".join(played.lines)


@pytest.mark.main_path
def test_standings_agree_with_the_exported_matches(played):
    report, matches = played.report, played.matches
    assert report["decisions"] == sum(len(hole["moves"]) for m in matches for hole in m["holes"])
    elos = [row["elo"] for row in report["standings"]]
    assert [row["rank"] for row in report["standings"]] == [1 + elos.index(elo) for elo in elos]
    assert elos == sorted(elos, reverse=True)
    for name, row in by_name(report).items():
        own = [(m, m["seats"].index(name)) for m in matches if name in m["seats"]]
        assert row["matches"] == len(own) == row["wins"] + row["ties"] + row["losses"] == 12
        assert row["losses"] == sum(match["places"][seat] == 2 for match, seat in own)
        points = sum(match["totals"][seat] for match, seat in own)
        assert row["points_per_hole"] == pytest.approx(points / 12 / 9, abs=1e-4)
        assert row["elo_low"] < row["elo"] < row["elo_high"]
        assert (row["faults"], row["forfeits"], row["withdrawn"]) == (0, 0, False)


def test_the_matches_of_a_deal_have_the_same_cards_and_rotated_seats(played):
    assert set(Counter(match["deal"] for match in played.matches).values()) == {2}
    for first, second in zip(played.matches[::2], played.matches[1::2], strict=True):
        assert (first["deal"], first["seats"]) == (second["deal"], second["seats"][::-1])
        assert [h["grids"] for h in first["holes"]] == [h["grids"] for h in second["holes"]]
    assert len({str(match["holes"][0]["grids"]) for match in played.matches}) == 9


def test_an_export_holds_enough_to_score_each_hole_again(played):
    for match in played.matches:
        assert hashlib.sha256(bytes.fromhex(match["secret"])).hexdigest() == match["commitment"]
        assert len(match["holes"]) == 9
        for hole in match["holes"]:
            grids, pile, hand = [list(grid) for grid in hole["grids"]], [hole["upcard"]], None
            for move in hole["moves"]:
                verb, _, slot = move["action"].partition(" ")
                assert ("card" in move) == (verb == "draw")
                if verb in ("draw", "take"):
                    hand = move.get("card") or pile.pop()
                if verb == "swap":
                    grid = grids[move["seat"]]
                    hand, grid[int(slot)] = grid[int(slot)], hand
                if verb in ("swap", "discard"):
                    pile.append(hand)
            rules = Rules(**match["rules"])
            assert [rules.score([*map(Card.parse, grid)]) for grid in grids] == hole["scores"]


def test_one_seed_gives_the_same_export_in_another_place(played, here):
    here.write("mine.py", HASTY)
    assert here.json("run", *ARGUMENTS)["standings"] == played.report["standings"]
    assert here.export() == played.matches


def test_csv_has_a_row_for_each_seat(played):
    rows = list(csv.DictReader(io.StringIO(played.run("export", "--format", "CSV").stdout)))
    expected = [
        (match["id"], name, str(match["totals"][seat]), str(match["holes"][8]["scores"][seat]))
        for match in played.matches
        for seat, name in enumerate(match["seats"])
    ]
    assert [(row["match"], row["bot"], row["total"], row["hole_9"]) for row in rows] == expected


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("export --output ninehole.db", "is the database"),
        ("export --output nowhere/x.csv", "cannot be written"),
        ("export --format cvs", 'Did you mean "csv"?'),
        ("standings --tournament 9", 'there is no tournament "9"'),
        ("standings --db other.db", "nothing is stored at other.db"),
        ("logs mnie", 'Did you mean "mine"?'),
        ("run mine@2 greedy", "the newest is mine@1"),
        ("run gredy random", 'Did you mean "greedy"?'),
        ("run --rounds 0", "--rounds: must be at least 1"),
        ("run --rounds many", '--rounds: must be a whole number or "auto"'),
        ("run --listen nowhere", "needs a port"),
        ("resume 1", "use --tournament"),
        ("void 1", "--tournament 1"),
        ("verify mine.py", "not a JSON Lines export"),
        ("join mine.py --server localhost:1", "not a whole invitation"),
        ("run --set jokers", '--set: "jokers" is not OPTION=VALUE'),
        ("match greedy --holes 0", "--holes: must be from 1 to 1000"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(played, arguments, message):
    before = {file: file.read_bytes() for file in played.path.iterdir()}
    assert message in played.run(*arguments.split(), code=2).stderr
    assert {file: file.read_bytes() for file in played.path.iterdir()} == before


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_runs_as_a_tournament_and_the_four_line_bot_plays_it(here, preset):
    here.write("hasty.py", HASTY)
    terms = ["--rules", preset, "--rounds", 3, "--holes", 2, "--seed", 1]
    report = here.json("run", "hasty.py", "tactician", *terms)
    assert (report["matches"], report["standings"][-1]["name"]) == (6, "hasty")
    assert [row["faults"] for row in report["standings"]] == [0, 0]


def test_eight_seats(here):
    match = here.json("match", *["random"] * 7, "greedy", "--holes", 3, "--seed", 1)
    assert (match["faults"], match["places"][match["seats"].index("greedy")]) == ([], 1)


def test_two_hosts_can_make_and_share_one_database(here):
    hosts = [here.fork("run", "random", "greedy", "--rounds", 5, "--holes", 1) for _ in range(2)]
    assert [(host.communicate()[1], host.returncode) for host in hosts] == [("", 0)] * 2
    assert [row["matches"] for row in here.json("list")["tournaments"]] == [10, 10]


def test_text_from_bots_and_users_stays_text(here):
    name = "=1+1 [/x] :smile: '); --"
    noise = "\\x1b[2J[/red]"
    here.write("loud.py", bot_source(f"os.write(1, b'{noise}\\xff')\nraise ValueError('{noise}')"))
    entries = f'[[bots]]\nname = "{name}"\npath = "loud.py"\n[[bots]]\nsample = "greedy"'
    here.write("t.toml", 'name = "[bold"\nrounds = 1\n' + entries)
    for command in (["run", "t.toml"], ["logs", name], ["ratings"], ["match", "loud.py"]):
        shown = here.run(*command).stdout
        assert "\x1b" not in shown
        assert noise in shown if command[0] in ("logs", "match") else name in shown
    here.run("export", "--output", "out.csv")
    assert f",'{name}," in (here.path / "out.csv").read_text()
    assert faults_in(here.export())[0]["detail"] == "ValueError: \x1b[2J[/red]"


def test_the_ladder_follows_bots_across_versions_and_tournaments(here):
    def run(*arguments, holes=2):
        return here.json("run", *arguments, "--rounds", 2, "--holes", holes, "--seed", next(seeds))

    def ladders(*arguments):
        found = here.json("ratings", *arguments)["ladders"]
        return [[f"{r['name']}@{r['version']}" for r in ladder["ratings"]] for ladder in found]

    seeds = itertools.count()
    here.write("mine.py", HASTY)
    run("mine.py", "greedy")
    here.write("mine.py", "from sample_bots.counter import Counter")
    assert list(by_name(run("mine.py", "mine@1"))) == ["mine.py", "mine@1"]
    run("mine.py", "random", "--unrated")
    here.run("match", "mine.py", "tactician", "--holes", 2)
    assert here.json("standings")["tournament"] == "3"
    assert sorted(ladders()[0]) == ["greedy@1", "mine@2"]
    assert ladders("--all-versions")[0][-1] == "mine@1"
    history = here.json("ratings", "mine")["ladders"][0]["history"]
    assert [(h["tournament"], h["version"]) for h in history] == [("1", 1), ("2", 1), ("2", 2)]

    run("random", "counter")
    run("random", "counter", holes=1)
    assert list(map(len, ladders())) == [4, 2]
    assert "These 2 groups of bots have never met" in here.run("ratings").stdout
