"""A person who sends nothing plays on with their latest bot."""

import csv
import io

import pytest

from ninehole_server.store.database import reading
from ninehole_server.store.tournaments import find_tournament
from support import zipped

pytestmark = pytest.mark.forked_bots
PEOPLE = {101: "Ann Abel", 102: "Bo Birk", 103: "Cy Cruz", 104: "Di Dahl"}
CONTEST = 'roster = "class.csv"\ntrusted = true\nrounds = 1\n[rules]\nholes = 1\n'


def bot(threshold):
    return (
        "from sample_bots.greedy import Greedy\nclass Mine(Greedy):\n"
        f"    def __init__(self):\n        super().__init__(threshold={threshold})\n"
    )


def download(here, name, sent):
    """From each id, a threshold or a whole file."""
    files = {
        f"{''.join(PEOPLE[id].lower().split()[::-1])}_{id}_9{id}_bot.py": (
            what if isinstance(what, str) else bot(what)
        )
        for id, what in sent.items()
    }
    here.write(name, zipped(files))
    return name


def play(here, sent, *flags):
    name = download(here, f"week{len(list(here.path.glob('week*'))) + 1}.zip", sent)
    return here.run("run", name, *flags)


def state(here, tournament=None):
    """By id: the version that counts and the tournament that it is from, or why there is none."""
    with reading(here.path / "ninehole.db") as session:
        stored = find_tournament(session, tournament and str(tournament))
    versions = {e.bot: e.version for e in stored.entries.values() if e.replaced_by is None}
    causes = {each.name: each.cause for each in stored.intake.left_out}
    return {
        int(m.id): (versions[m.bot], m.carried_from) if m.bot in versions else causes[m.bot]
        for m in stored.intake.members
        if m.on_roster
    }


@pytest.fixture
def week_one(here):
    here.write("ninehole.toml", CONTEST)
    here.write("class.csv", "id,name\n" + "".join(f"{i},{n}\n" for i, n in PEOPLE.items()))
    play(here, {101: 1, 102: 2, 103: 3})
    return here


NOTHING = "no submission was found"


def test_a_bot_plays_on_from_the_week_in_which_it_was_sent(week_one):
    here = week_one
    said = play(here, {101: 4}).stdout
    assert "Nothing new came from Bo Birk and Cy Cruz, so their latest bots play on." in said
    assert "3 bots" in said  # A lone submission does not bring in the samples.
    assert state(here) == {101: (2, None), 102: (1, 1), 103: (1, 1), 104: NOTHING}
    play(here, {102: 5, 104: 6})
    assert state(here) == {101: (2, 2), 102: (2, None), 103: (1, 1), 104: (1, None)}


@pytest.mark.parametrize("how", ["flag", "key"])
def test_the_host_can_say_otherwise(week_one, how):
    if how == "key":
        week_one.write("ninehole.toml", "carry_over = false\n" + CONTEST)
    play(week_one, {101: 4, 102: 5}, *(["--no-carry-over"] if how == "flag" else []))
    assert state(week_one)[103] == NOTHING


def test_a_voided_bot_does_not_play_on_even_if_it_is_voided_late(week_one):
    here = week_one
    here.run("void", 102, "--tournament", 1)
    assert "The latest bot of Bo Birk was voided" in play(here, {101: 4}).stdout
    here.run("resume", "--update")
    assert "it was voided" in state(here)[102] and state(here)[103] == (1, 1)
    here.run("void", 103, "--tournament", 1)
    play(here, {101: 4, 102: 2})
    assert "it was voided" in state(here)[103]
    play(here, {101: 4})
    assert state(here)[102] == (1, 3)  # It was sent again, and has not been voided since.


def test_a_broken_submission_is_not_covered_by_an_old_one(week_one):
    here = week_one
    play(here, {102: "def act(:"}, "--skip-broken")
    assert "syntax error" in state(here)[102]
    play(here, {101: 4})
    assert state(here)[102] == (1, 1)


def test_a_void_tournament_and_practice_send_nothing(week_one):
    here = week_one
    play(here, {101: 4, 102: 5})
    here.run("void", "--tournament", 2)
    here.write("bo_birk.py", bot(7))
    here.run("match", "bo_birk.py")
    play(here, {103: 6})
    assert state(here) == {101: (1, 1), 102: (1, 1), 103: (2, None), 104: NOTHING}


def test_an_update_keeps_what_was_carried_over_and_takes_nothing_from_a_later_week(week_one):
    here = week_one
    play(here, {101: 4})
    play(here, {102: 5, 104: 6})
    before = [state(here, week) for week in (1, 2)]
    for week in (1, 2):
        here.run("resume", "--update", "--rounds", 2, "--tournament", week)
    assert [state(here, week) for week in (1, 2)] == before
    here.run("resume", "--update", download(here, "late.zip", {103: 7}), "--tournament", 2)
    assert state(here, 2) == before[1] | {103: (2, None)}


def test_a_stray_file_that_is_merged_is_new_work(week_one):
    here = week_one
    for name, threshold in ("101", 4), ("102", 5), ("untitled", 6):
        here.write(f"entries/{name}.py", bot(threshold))
    here.run("run", "entries/*")
    assert state(here)[103] == (1, 1)
    here.run("merge", "untitled", 103)
    assert state(here)[103][1] is None
    play(here, {101: 7})
    assert state(here)[103] == (2, 2)


def test_one_students_file_faces_the_samples_and_not_the_class(week_one):
    week_one.write("101.py", bot(4))
    names = {row["name"] for row in week_one.json("run", "101.py")["standings"]}
    assert "Bo Birk" not in names and {"Ann Abel", "greedy"} < names


def test_an_erased_person_does_not_come_back(week_one):
    week_one.run("delete", 102, "--yes")
    play(week_one, {101: 4})
    assert state(week_one)[102] == NOTHING


def test_a_teams_bot_plays_on_once_for_all_its_members(here):
    here.write("ninehole.toml", CONTEST)
    rows = (f"{id},{name},{'Eagles' if id < 103 else 'Ravens'}\n" for id, name in PEOPLE.items())
    here.write("class.csv", "id,name,group\n" + "".join(rows))
    here.write("one/eagles.py", bot(1))
    here.write("one/ravens.py", bot(2))
    here.write("two/ravens.py", bot(3))
    here.run("run", "one/*")
    assert {row["name"] for row in here.json("run", "two/*")["standings"]} == {"Eagles", "Ravens"}
    expected = {101: (1, 1), 102: (1, 1), 103: (2, None), 104: (2, None)}
    assert state(here) == expected
    here.run("resume", "--update", "--rounds", 2)
    assert state(here) == expected


def gradebook(here):
    rows = csv.DictReader(io.StringIO(here.read("standings", "--format", "csv")))
    return {row["name"]: row for row in rows}


def test_running_old_files_again_does_not_make_them_the_latest(week_one):
    here = week_one
    play(here, {101: 4, 102: 5})
    here.run("run", "week1.zip")
    here.write("old/abelann_101_9101_bot.py", bot(1))
    assert (
        "Bo Birk" not in here.read("run", "old/abelann_101_9101_bot.py").split("No submission")[0]
    )
    here.run("run", "--from-tournament", 1)
    play(here, {104: 6})
    assert [state(here)[id] for id in (101, 102)] == [(2, 2), (2, 2)]
    play(here, {101: 1})  # But somebody may go back to an old version.
    play(here, {104: 7})
    assert state(here)[101] == (1, 7)


def test_a_late_team_takes_the_place_of_its_members_old_bots(week_one):
    here = week_one
    rows = (f"{id},{name},{'Eagles' * (id in (102, 103))}\n" for id, name in PEOPLE.items())
    here.write("class.csv", "id,name,group\n" + "".join(rows))
    play(here, {101: 4})
    here.write("late/eagles.py", bot(8))
    here.run("resume", "--update", "late/eagles.py")
    rows = {name: (row["team"], row["carried_from"]) for name, row in gradebook(here).items()}
    assert rows == dict.fromkeys(PEOPLE.values(), ("", "")) | dict.fromkeys(
        ["Bo Birk", "Cy Cruz"], ("Eagles", "")
    )
    standings = here.json("standings")["standings"]
    assert {row["name"] for row in standings if not row["withdrawn"]} == {"Ann Abel", "Eagles"}


def test_the_gradebook_keeps_its_doubts_and_its_source_when_late_work_fails(week_one):
    here = week_one
    here.write(
        "week2.zip", zipped({"abelann_101_9001_a.py": bot(4), "robert_999_9002_b.py": bot(5)})
    )
    here.run("run", "week2.zip")
    assert "1 submission could not be matched" in gradebook(here)["Bo Birk"]["problem"]
    late = download(here, "late.zip", {102: "raise ValueError", 103: 9})
    here.run("resume", "--update", late, "--skip-broken")
    sources = [gradebook(here)[name]["carried_from"] for name in ("Bo Birk", "Cy Cruz")]
    assert sources == ["tournament 1: Round robin", ""]


def test_an_update_refuses_a_download_that_is_now_the_next_weeks(week_one):
    here = week_one
    here.run("run", download(here, "week1.zip", {101: 4, 104: 5}))
    refusal = here.run("resume", "--update", "--tournament", 1, code=2).stderr
    assert "now hold the work of tournament 2" in refusal
    assert state(here, 1) == {101: (1, None), 102: (1, None), 103: (1, None), 104: NOTHING}


def test_someone_whose_id_is_filled_in_later_is_the_same_person(here):
    here.write("ninehole.toml", CONTEST)
    roster = "First name,Last name,ID number,Email address\nAnn,Abel,1001,a@x\nBo,Birk,{},bo@x\n"
    here.write("class.csv", roster.format(""))
    for name, threshold in ("one/Ann Abel", 1), ("one/Bo Birk", 2), ("two/Ann Abel", 3):
        here.write(f"{name}.py", bot(threshold))
    here.run("run", "one/*")
    here.write("class.csv", roster.format(1002))
    here.run("run", "two/*")
    assert state(here) == {1001: (2, None), 1002: (1, 1)}
