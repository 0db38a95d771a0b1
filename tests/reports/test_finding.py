import shlex
import tracemalloc

import pytest

from ninehole import Rules
from ninehole_server.model.matches import Fault, FaultCause, Result
from ninehole_server.ratings.notable import Upset, margin_of, upset_in
from ninehole_server.store.database import open_database
from ninehole_server.store.reports import report_on
from ninehole_server.store.search import MatchFilter, find_matches, notable_matches
from ninehole_server.store.tournaments import find_tournament
from stocking import plan_for, played, scored, stock
from support import Folder

PLAN = plan_for(["ace", "mid", "dud"])
SLIP = (Fault(0, 0, 0, FaultCause("timeout", "too slow")),)
ODD = {
    "big upset": scored(PLAN, {"ace": 60, "dud": 40}, 20),
    "close upset": scored(PLAN, {"mid": 50, "dud": 47}, 21),
    "tie": scored(PLAN, {"ace": 50, "mid": 50}, 22),
    "not close": scored(PLAN, {"ace": 50, "mid": 54}, 23),
    "forfeit": scored(PLAN, {"ace": 50, "dud": 51}, 24, faults=SLIP, forfeits=(0,)),
}


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("club"))
    pairs = [("ace", "mid"), ("ace", "dud"), ("mid", "dud")]
    usual = [scored(PLAN, {a: 30, b: 70}, round) for a, b in pairs for round in range(5)]
    stock(folder.path / "ninehole.db", PLAN, [*usual, *ODD.values()])
    return folder


def labels(matches):
    known = {record.key.match_id: label for label, record in ODD.items()}
    return [known.get(match["id"]) for match in matches]


@pytest.mark.parametrize(
    "flags, expected",
    [
        (["--upsets"], ["big upset", "close upset"]),
        (["--close"], ["tie", "close upset"]),
        (["--close", "--upsets"], ["close upset"]),
        (["--close", "--bot", "ace.py"], ["tie"]),
        (["--faults", "--bot", ODD["forfeit"].key.seats[0]], ["forfeit"]),
        (["--faults", "--bot", ODD["forfeit"].key.seats[1]], []),
    ],
)
def test_filters_combine_and_the_most_striking_comes_first(club, flags, expected):
    assert labels(club.json("list", *flags)["matches"]) == expected


def test_a_limit_cuts_the_list_but_not_the_count(club):
    found = club.json("list", "--matches", 2)
    assert (found["found"], [match["round"] for match in found["matches"]]) == (20, [0, 0])


def test_the_list_ends_with_a_command_that_replays_the_first(club):
    last = club.read("list", "--upsets").splitlines()[-1]
    words = shlex.split(last.removeprefix("Replay the first: "))
    assert labels([club.json(*words[words.index("replay") :])]) == ["big upset"]


@pytest.mark.parametrize(
    "flags, complaint",
    [(["--bot", "acr"], '"ace"'), (["--matches", 0], "--matches"), (["--tournament", 9], '"9"')],
)
def test_bad_input_is_refused(club, flags, complaint):
    assert complaint in club.run("list", *flags, code=2).stderr


def test_a_larger_table_is_judged_by_its_first_two_places_and_its_favourite():
    result = Result(b"", ("a", "b", "c"), (90, 40, 42), (3, 1, 2), (0,) * 3, (False,) * 3)
    assert margin_of(result) == 2
    assert upset_in(result, {"a": 1700, "b": 1500, "c": 1300}) == Upset("b", "a", 200)
    assert upset_in(result, {"a": 1549, "b": 1500, "c": 1300}) is None
    assert upset_in(result, {"a": 1700, "b": 1500}) is None


def test_each_notable_match_is_offered_once(club):
    with open_database(club.path / "ninehole.db") as store, store.reading() as session:
        notable = notable_matches(session, report_on(session, find_tournament(session, None)))
    chosen = {each.kind: each.match.key for each in notable}
    assert list(chosen) == ["leaders", "upset", "low", "faults"]  # The closest is the leaders' tie.
    assert chosen["leaders"] == ODD["tie"].key
    assert chosen["upset"] == ODD["big upset"].key


def test_memory_does_not_grow_with_the_matches(tmp_path):
    plan = plan_for("ab", rules=Rules(holes=1))
    like = played(plan, "ab")

    def peak(matches):
        path = tmp_path / f"{matches}.db"
        totals = ({"a": n % 7, "b": 3} for n in range(matches))
        stock(path, plan, [scored(plan, t, *divmod(n, 2), like) for n, t in enumerate(totals)])
        with open_database(path) as store, store.reading() as session:
            tournament = find_tournament(session, None)
            tracemalloc.start()
            try:
                assert find_matches(session, tournament, MatchFilter(), 5)[1] == matches
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    assert peak(200) + 300_000 > peak(3000)
