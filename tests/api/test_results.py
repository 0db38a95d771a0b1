"""What a result shows, and the frames and views that it gives."""

import re
import sys

import pytest

import ninehole_server as nh
from ninehole import Take
from support import Folder, bot_source

pytestmark = pytest.mark.forked_bots

# It prints each view in one write, as its two processes share a log. It fails once in hole 2.
SPY = bot_source(
    """
    sys.stdout.write(f"{view!r} {view.grids} {view.legal_actions}" + os.linesep)
    assert (view.hole, view.turn, view.phase) != (1, 0, "turn")
    """
)
NAME = "<script>alert(1)</script>[/x]"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("results"))
    folder.write("spy.py", SPY)
    return folder


@pytest.fixture(scope="module")
def result(folder):
    bots = [folder.path / "spy.py", nh.Entry("greedy", name=NAME, params={"threshold": 6})]
    db = folder.path / "ninehole.db"
    return nh.run(bots, rounds=2, holes=2, seed=1, db=db, progress=False)


def test_the_frames_agree_with_the_export(folder, result):
    exported = folder.export()
    seats = [(match, seat) for match in exported for seat in (0, 1)]
    assert len(seats) == 8
    assert result.to_frame("matches")[["match", "bot", "total", "place"]].values.tolist() == [
        [m["id"], m["seats"][s], m["totals"][s], m["places"][s]] for m, s in seats
    ]
    holes = [(m, number, hole) for m in exported for number, hole in enumerate(m["holes"])]
    assert result.to_frame("holes")[["match", "hole", "seat", "score"]].values.tolist() == [
        [m["id"], number, *each] for m, number, hole in holes for each in enumerate(hole["scores"])
    ]
    moves = result.to_frame("moves")
    assert moves[["match", "hole", "move", "bot", "action"]].values.tolist() == [
        [m["id"], number, index, m["seats"][move["seat"]], move["action"]]
        for m, number, hole in holes
        for index, move in enumerate(hole["moves"])
    ]
    assert moves.dropna(subset="fault")[["match", "hole", "move", "fault"]].values.tolist() == [
        [m["id"], f["hole"], f["move"], "error"] for m in exported for f in m["faults"]
    ]
    assert set(moves.dropna(subset="drawn").phase) == {"drawn", "taken"}


@pytest.mark.parametrize("table", ["standings", "matches", "holes", "moves"])
def test_each_frame_has_each_bots_version_and_params(result, table):
    frame = result.to_frame(table).rename(columns={"name": "bot"})
    bots = {row.bot: (row.version, row.params) for row in frame.itertuples()}
    assert bots == {"spy": (1, {}), NAME: (1, {"threshold": 6})}


def test_a_frame_that_cannot_be_made_says_why(result, monkeypatch):
    with pytest.raises(nh.InputError, match='Did you mean "holes"'):
        result.to_frame("hole")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(nh.InputError, match="notebook extra"):
        result.to_frame()


def test_a_view_is_what_the_mover_was_given(folder, result):
    moves = result.to_frame("moves").query("bot == 'spy'")
    matches = {id: result.match(id[:8]) for id in set(moves.match)}
    views = [matches[row.match].view(row.hole, row.move) for row in moves.itertuples()]
    printed = folder.json("logs", "spy")["bots"][0]["output"].splitlines()
    assert sorted(f"{v!r} {v.grids} {v.legal_actions}" for v in views) == sorted(printed)
    assert any(Take() in view.legal_actions for view in views)


@pytest.mark.parametrize(
    "hole, move, message",
    [
        (2, 0, "hole: must be from 0 to 1"),
        (-1, 0, "not -1"),
        (0, 999, "no 999"),
        (0, "1", "no '1'"),
    ],
)
def test_a_view_outside_the_match_is_refused(result, hole, move, message):
    with pytest.raises(nh.InputError, match=message):
        result.match(result.to_frame("matches").match[0]).view(hole, move)


def test_results_show_as_tables_and_names_stay_text(result):
    leader = result.standings[0]
    assert re.search(rf"1\W+{re.escape(leader.name)} +{leader.elo:.0f} ", repr(result))
    match = result.match(result.to_frame("matches").match[0])
    assert NAME in repr(match) and "Fault by spy at view(1, " in repr(match)
    assert f">{leader.elo:.0f}</td>" in result._repr_html_()
    for html in (result._repr_html_(), match._repr_html_()):
        assert "&lt;script&gt;alert" in html and "<script>" not in html


def test_a_result_keeps_its_document_and_names_its_fields(result):
    result.to_dict()["standings"].clear()
    assert len(result.to_dict()["standings"]) == 2
    with pytest.raises(AttributeError, match=r'no field "rating".* elo,'):
        _ = result.standings[0].rating
