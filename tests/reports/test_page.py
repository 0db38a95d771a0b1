import json
import re
from itertools import combinations, cycle

import pytest

from ninehole import Rules, events
from ninehole.rules.presets import PRESETS
from ninehole_server.model.matches import Fault, FaultCause
from ninehole_server.model.people import Audience
from ninehole_server.replay.replay import Replay
from ninehole_server.store.authors import seen_by
from ninehole_server.store.database import reading
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.web import replays
from ninehole_server.web.folders import without_folders
from ninehole_server.web.page import tournament_html
from stocking import plan_for, played, scored, stock

SHORT = Rules(holes=1)


@pytest.fixture
def page_of(tmp_path):
    def page_of(plan, records, ladder=False, **state):
        stock(tmp_path / "page.db", plan, records, **state)
        with reading(tmp_path / "page.db") as session, seen_by(session, Audience(True, True)):
            return tournament_html(session, find_tournament(session, None), ladder, None)

    return page_of


def section(page, name):
    return re.search(rf'<section id="{name}">(.*?)</section>', page, re.DOTALL)[1]


def words(markup):
    return " ".join(re.sub(r"<[^>]*>", " ", markup).split())


def test_the_command_writes_the_standings_of_a_real_run(here):
    standings = here.json("run", "greedy", "random", "--rounds", 2, "--holes", 2)["standings"]
    here.run("export", "--output", "Club.HTML", "--ladder")
    page = (here.path / "Club.HTML").read_text(encoding="utf-8")
    assert len(standings) == 2
    for row in standings:
        rating = "{elo:.0f} {elo_low:.0f} to {elo_high:.0f}".format(**row)
        assert f"{rating} {row['wins']} {row['ties']}" in words(section(page, "standings"))
        assert f"{row['name']} @1 {rating}" in words(section(page, "ladder"))
    assert "add --format html" in here.run("export", "--ladder", code=2).stderr
    assert '"html"' in here.run("export", "--format", "htlm", code=2).stderr


def test_head_to_head_counts_a_tie_as_half_and_leaves_out_a_withdrawn_bot(page_of):
    plan = plan_for("abc", rules=SHORT)
    totals = [{"a": 1, "b": 2}, {"a": 1, "b": 2}, {"a": 1, "b": 2}, {"a": 2, "b": 2}]
    records = [scored(plan, t, n) for n, t in enumerate([*totals, {"a": 2, "c": 1}])]
    page = page_of(plan, records, withdrawn={"c": "it could not start: /home/pat/c.py is gone"})
    assert words(section(page, "head-to-head")).startswith("Head to head a b a 88 b 12 How")
    assert "Out it was withdrawn" in words(section(page, "faults")) and "c.py" not in page


def test_each_band_of_the_head_to_head_has_its_own_colour_and_no_heading_has_one(page_of):
    page = page_of(plan_for("ab"), [])
    colours = dict(re.findall(r"^\s*(\.?h\d) \{[^}]*background: ([^;]+);", page, re.MULTILINE))
    assert list(colours) == [f".h{band}" for band in range(7)]
    assert len(set(colours.values())) == 7
    assert page.count("body.inline") == 1


def test_an_empty_tournament_has_a_page(page_of):
    page = page_of(plan_for("ab"), [], ladder=True, finished=False)
    assert "No match has been played" in page
    assert "No match counts" in section(page, "ladder")


def test_an_unfinished_tournament_gives_away_nothing_of_an_open_deal(page_of):
    plan = plan_for("ab", rules=SHORT)
    whole = [played(plan, "ab", 0, rotation) for rotation in range(2)]
    open_deal = played(plan, "ab", 1, causes=[FaultCause("error", "ValueError: I hold the QS")])
    page = page_of(plan, [*whole, open_deal], finished=False)
    replayed = set(re.findall(r"Match <code>(\w+)", page))
    assert replayed and replayed <= {record.key.match_id for record in whole}
    for secret in (plan.secret.hex(), open_deal.key.deal_key.hex(), "I hold"):
        assert secret not in page


def test_the_page_stays_small_with_many_bots_matches_and_faults(page_of):
    names = [f"bot {n}" for n in range(40)]
    plan = plan_for(names, rules=SHORT)
    records = [
        scored(plan, {a: n % 5, b: 2}, faults=(Fault(0, 0, 0, FaultCause("crash", f"{n}" * 200)),))
        for n, (a, b) in enumerate(combinations(names, 2))
    ]
    page = page_of(plan, records)
    assert len(page.encode()) < 110_000  # The faults alone would come to about twice that.
    assert "The top 12 of 40 bots" in section(page, "head-to-head")
    assert "The top 8 of 40 bots" in section(page, "elo")
    assert "The worst 20 of 40 bots" in section(page, "faults")


def test_a_long_match_shows_its_last_holes_and_those_with_its_faults(page_of):
    plan = plan_for("ab", rules=Rules(holes=60))
    record = played(plan, "ab", causes=[FaultCause("timeout", "slow")])
    page = page_of(plan, [record])
    holes = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["holes"]
    assert [hole["number"] for hole in holes] == list(range(42, 60))
    assert "18 of its 60 holes" in page
    first = replays.shown_match(record, plan.rules, about_faults=True).holes[0]
    assert (first["number"], first["frames"][1][3]) == (0, "timeout")


@pytest.mark.parametrize("most_moves", [replays.MOST_MOVES, 3])
@pytest.mark.parametrize("preset, seats", list(zip(PRESETS, cycle(range(2, 9)))))
def test_the_frames_end_at_the_cards_that_were_scored(monkeypatch, preset, seats, most_moves):
    monkeypatch.setattr(replays, "MOST_MOVES", most_moves)
    plan = plan_for("abcdefgh"[:seats], seats, Rules.preset(preset, holes=2))
    record = played(plan, "abcdefgh"[:seats])
    *_, hole = replays.shown_match(record, plan.rules).holes
    replay = Replay.of(record, plan.rules)
    last = replay.frames[-1]
    table = {place: card for frame in hole["frames"] for place, card in frame[2].items()}
    revealed = [e.grid for e in replay.events_in(last, "all") if isinstance(e, events.Scored)]
    assert list(table.values())[:-2] == [str(card) for grid in revealed for card in grid]
    assert tuple(map(sum, zip(hole["before"], hole["scores"], strict=True))) == record.totals
    assert len(hole["frames"]) == min(last.move + 1, most_moves) + 2


@pytest.mark.parametrize(
    "detail, shown",
    [
        ("No such file: '/home/Pat O'Neil/my bots/w.bin'", "No such file: 'w.bin'"),
        ("copy /srv/a/b.txt to ~/c/d.txt failed", "copy b.txt to d.txt failed"),
        ("'/srv/a' -> '../../pat/b'", "'a' -> 'b'"),
        (r"cannot open 'C:\\Users\\Pat Lee\\w.bin'", "cannot open 'w.bin'"),
        (r"\\host\share\w.bin", "w.bin"),
        ("in entries/pat/bot.py, file:///home/pat/x.db", "in bot.py, file:x.db"),
        ("'/home/pat/weights/' is a folder", "'weights/' is a folder"),
        ("for /: 'int', 1/2 and/or a / b", "for /: 'int', 1/2 and/or a / b"),
        ('it failed:\n  File "/home/pat/bot.py", line 3', 'it failed:\n  File "bot.py", line 3'),
        (
            'it failed: Traceback (most recent call last): File "/pat/bot.py"',
            'it failed: Traceback (most recent call last): File "bot.py"',
        ),
    ],
)
def test_a_detail_loses_its_folders(detail, shown):
    assert without_folders(detail) == shown
