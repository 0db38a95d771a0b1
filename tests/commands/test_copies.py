"""A bot that plays like a strong sample is marked, or refused."""

import csv
import io

import anyio
import pytest

from arenas import stepped_arena
from ninehole_server.arena import accounts, submissions
from ninehole_server.arena.checking import Checker
from ninehole_server.config.flags import Flags
from ninehole_server.plans.practice import plan_check
from ninehole_server.runner import likeness
from ninehole_server.util.errors import InputError
from ninehole_server.views.bots import submission_document
from ninehole_server.views.gradebook import arena_gradebook
from ninehole_server.views.ladders import arena_ladder, front_document
from ninehole_server.web.feedback import ArenaFeedback
from ninehole_server.workbench.check import check_bot
from serving import site_in_process
from support import HASTY, bot_source, by_name

pytestmark = pytest.mark.forked_bots
COPY = "from sample_bots.champion import Champion\nclass Mine(Champion): pass\n"
WORDS = "makes the same move as champion in 100% of 200 positions"
QUICK = "--rounds", 1, "--holes", 1, "--trust"
# It plays as tactician only if it has been told of every card that is face up.
LISTENER = """
from ninehole import events
from sample_bots.tactician import Tactician

class Mine(Tactician):
    flips = 0

    def on_event(self, event):
        self.flips += isinstance(event, events.Flipped)

    def act(self, view):
        return super().act(view) if self.flips >= 2 * view.seats else view.legal_actions[0]
"""


def gradebook(here):
    rows = csv.DictReader(io.StringIO(here.read("standings", "--format", "csv")))
    return {row["name"]: row for row in rows}


def feedback_for(here, name):
    here.run("feedback", "--output", "pages")
    pages = (file.read_text(encoding="utf-8") for file in here.path.glob("pages/**/*.html"))
    return next(page for page in pages if f"<title>{name} " in page)


def test_a_copy_is_marked_wherever_it_is_listed(here):
    here.write("ann.py", COPY)
    here.write("bo.py", HASTY)
    here.write("cy.py", LISTENER)
    assert f"ann {WORDS}." in here.read("run", "ann.py", "bo.py", "cy.py", "champion", *QUICK)
    expected = {"ann": "champion", "bo": None, "cy": "tactician", "champion": None}
    assert {n: row["plays_like"] for n, row in by_name(here.json("standings")).items()} == expected
    (ladder,) = here.json("ratings")["ladders"]
    assert {row["name"]: row["plays_like"] for row in ladder["ratings"]} == expected
    grades = gradebook(here)
    assert (grades["ann"]["plays_like"], grades["ann"]["plays_like_share"]) == ("champion", "1.0")
    assert grades["bo"]["plays_like"] == grades["bo"]["plays_like_share"] == ""
    assert f"ann@1 {WORDS}." in here.read("ratings")
    assert WORDS in here.read("export", "--format", "html")
    assert f"Your bot {WORDS}." in feedback_for(here, "ann")


def test_a_version_is_asked_once_for_each_game_and_never_in_practice(here):
    asked = here.path / "asked"
    joins_late = f"if view.turn and not vars(self).get('began'): Path({str(asked)!r}).touch()"
    here.write("ann.py", bot_source(f"{joins_late}\nself.began = True"))

    def is_asked(*command):
        asked.unlink(missing_ok=True)
        here.run(*command)
        return asked.exists()

    assert not is_asked("match", "ann.py", "--holes", 1)
    assert is_asked("run", "ann.py", "greedy", *QUICK)
    assert not is_asked("run", "ann.py", "greedy", "--rounds", 1, "--holes", 2)
    assert is_asked("run", "ann.py", "greedy", *QUICK, "--rules", "four")


@pytest.mark.parametrize("failure", ["1 / 0", "os._exit(1)", "time.sleep(600)"])
def test_a_failure_while_it_is_asked_does_not_count(here, failure):
    act = (
        f"if view.phase == 'opening': self.began = True\nif not vars(self).get('began'): {failure}"
    )
    here.write("ann.py", bot_source(act, top="print('loaded')"))
    here.run("run", "ann.py", "greedy", *QUICK)
    row = by_name(here.json("standings"))["ann"]
    assert (row["matches"], row["faults"], row["plays_like"]) == (2, 0, None)
    assert here.read("logs", "ann").count("loaded") == 2  # Once for each rotation.


def test_a_bot_that_runs_out_of_time_will_be_asked_again(here, monkeypatch):
    monkeypatch.setattr(likeness, "SECONDS_A_BOT", 0)
    findings = check_bot(
        plan_check(str(here.write("ann.py", COPY)), Flags(database=here.path / "x.db"))
    )
    assert findings.passed and not findings.bot.likenesses


def test_a_host_can_refuse_copies(here):
    here.write("ann.py", COPY)
    here.write("bo.py", HASTY)
    bots = "".join(f'[[bots]]\npath = "{bot}"\n' for bot in ("ann.py", "bo.py"))
    here.write("week.toml", f'refuse_copies = true\n{bots}[[bots]]\nsample = "champion"\n')
    why = f"it {WORDS}, and the host does not accept such bots"
    assert f"Left out: ann: {why}" in here.read("run", "week.toml", *QUICK)
    assert set(by_name(here.json("standings"))) == {"bo", "champion"}
    ann = gradebook(here)["ann"]
    assert (ann["status"], ann["problem"], ann["plays_like"]) == ("left out", why, "champion")
    assert why in feedback_for(here, "ann")


def test_check_tells_an_author(here):
    here.write("ann.py", COPY)
    report = here.json("check", "ann.py")
    assert (report["passed"], report["plays_like"]) == (True, "champion")
    assert f"It {WORDS}." in report["warnings"]


def upload(arena, name, source):
    checked = anyio.run(Checker(arena.spec, arena.store.path).check, name, "b.py", source.encode())
    with arena.store.writing() as session:
        if name not in arena.tokens:
            arena.tokens[name] = accounts.join(session, name)[1]
        account = accounts.find_account(session, name)
        sent = submissions.record(session, account, checked, 0)
        return submission_document(session, account, sent)


def test_an_arena_marks_a_copy(here):
    with stepped_arena(here, anchors='"champion"') as arena:
        assert upload(arena, "ann", COPY)["warnings"] == [f"It {WORDS}."]
        arena.upload("bo", COPY.replace("Mine", "Other"))
        with arena.store.reading() as session:
            rows = front_document(arena_ladder(session, running=False))["ladder"]
            marks = {row["name"]: row["plays_like"] for row in rows}
            assert (marks["ann"], marks["champion"]) == ("champion", None)
            ann = next(grade for grade in arena_gradebook(session).grades if grade.name == "ann")
            assert (ann.more["plays_like"], ann.more["same_as"]) == ("champion", "bo")
            assert f"Your bot {WORDS}." in ArenaFeedback(session).page_for(ann)


def test_the_site_shows_the_mark(here, monkeypatch):
    with site_in_process(here, monkeypatch) as site:
        site.upload(site.join("ann"), COPY)
        assert "plays like champion (100%)" in site.http.get("/").text


def test_an_arena_can_refuse_a_copy(here):
    with stepped_arena(here, "refuse_copies = true") as arena:
        arena.upload("ann", HASTY)
        first = arena.account("ann").version_id
        assert (
            upload(arena, "ann", COPY)["problem"]
            == f"it {WORDS}, and the host does not accept such bots"
        )
        assert arena.account("ann").version_id == first


def test_a_copy_that_was_accepted_is_left_out_of_an_arena_and_a_final_that_refuse_it(here):
    here.write("class.csv", "id,name\n1001,Ann\n1002,Bo\n1003,Cy\n")
    here.write("ninehole.toml", 'roster = "class.csv"\ntrusted = true\nrounds = 1\n')
    for id in (1001, 1002, 1003):
        here.write(f"one/{id}.py", f"{HASTY}\nID = {id}" if id > 1001 else COPY)
    here.write("two/1002.py", COPY)
    for week in ("one/*", "two/*"):
        here.run("run", week, "--holes", 1, "--set", "jokers=2")
    final = here.run("run", "--from-tournament", 1, "--top", 2, "--refuse-copies")
    assert "Left out for playing like a sample: Ann." in final.stdout + final.stderr
    with stepped_arena(here, who='roster = "class.csv"\n') as arena:

        def playing():
            rows = (row for row in arena.ladder().rows if not row.anchor)
            return {str(row.version): row.plays_like and row.plays_like.sample for row in rows}

        assert playing() == {"Ann@1": "champion", "Bo@2": "champion", "Cy@1": None}
        notes = arena.serve_again(refuse_copies=True)
        assert [note.partition(":")[0] for note in notes] == [
            f"Left out the bot of {n}" for n in ("Ann", "Bo")
        ]
        assert arena.serve_again() == [] and playing() == {"Bo@1": None, "Cy@1": None}
        with pytest.raises(InputError, match="no version"):
            arena.choose_version("Bo", 2)
        with arena.store.reading() as session:
            (ann,) = (grade for grade in arena_gradebook(session).grades if grade.name == "Ann")
        assert ann.status == "left out" and WORDS in ann.problem


def test_an_arena_asks_a_bot_that_never_was_and_lets_in_no_voided_copier(here):
    here.write("class.csv", "id,name\n1001,Ann\n1002,Bo\n1003,Cy\n")
    here.write("ninehole.toml", 'roster = "class.csv"\ntrusted = true\nrounds = 1\n')
    for id in (1001, 1002):
        here.write(f"one/{id}.py", f"{HASTY}\nID = {id}")
    here.write("two/1001.py", COPY)
    for week in ("one/*", "two/*"):
        here.run("run", week, "--holes", 1)
    here.run("void", 1001, "--tournament", 2)
    with stepped_arena(here, "refuse_copies = true", who='roster = "class.csv"\n') as arena:
        arena.upload("Cy", COPY)  # As a release that asked nobody would have stored it.
        arena.step()
        assert f"Left out the bot of Cy: it {WORDS}" in arena.host.news[0].text
        assert [row.version.name for row in arena.ladder().rows if not row.anchor] == ["Bo"]
