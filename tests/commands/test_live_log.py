"""The log of `watch`, `match` and `replay`."""

import io
import json
import re
from dataclasses import replace

import pytest
from rich.cells import cell_len
from rich.color import Color
from rich.console import Console
from rich.text import Text

from games import Game
from ninehole import Rules, _wire
from ninehole.rules import actions
from ninehole.rules.presets import PRESETS
from ninehole.v1 import spectator_pb2 as pb
from ninehole.v1.referee_pb2 import Fault
from ninehole_server.api import watch, watch_site
from ninehole_server.model.matches import FaultCause
from ninehole_server.replay import replay as replaying
from ninehole_server.replay.replay import Replay
from ninehole_server.replay.turns import Turn, turns_of
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.spectate.live_log import LiveLog
from ninehole_server.store.database import reading
from ninehole_server.terminal.log import LogPrinter
from ninehole_server.util.errors import RunError
from ninehole_server.views.live import read_live
from ninehole_server.views.log_events import events_of
from stocking import plan_for, played, scored, stock
from support import ROOT, bot_source

pytestmark = pytest.mark.forked_bots

AWKWARD = ["高橋さんの強いボット", "[/x]", "\x1b[2J\n\u202e", "é", "AS", "long " * 12, "(", "b"]
OPENING = "flip 0, flip 1, flip 0, flip 1"


def a_match(names=("ann", "bob"), preset="six", holes=2, causes=()):
    plan = plan_for(names, len(names), Rules.preset(preset, holes=holes))
    return plan.rules, played(plan, names, causes=causes)


def printed(entries, width=None, encoding="utf-8", **options):
    """With a `width`, it goes to a terminal."""
    file = io.TextIOWrapper(io.BytesIO(), encoding, errors="backslashreplace")
    terminal = {"force_terminal": True, "color_system": "256"} if width else {}
    console = Console(file=file, width=width or 1000, _environ={}, **terminal, **options)
    LogPrinter(console).show(entries)
    return file.buffer.getvalue().decode(encoding)


def turns_in(rules, record, viewer="public"):
    return list(turns_of(Replay.of(record, rules), viewer))


@pytest.fixture
def turns_after(monkeypatch):
    """The turns of a hole whose pack begins with the grids, the upcard and the stock given."""

    def turns(cards, moves, viewer="public", **options):
        game = Game(cards, **options).play(moves)
        monkeypatch.setattr(replaying, "deal_again", lambda *_: Game(cards, **options).match)
        replay = Replay(game.match.rules, ["ann", "bob"], b"")
        replay.extend(bytes(game.match.moves), ())
        return list(turns_of(replay, viewer))

    return turns


# The turns


@pytest.mark.parametrize(
    "cards, moves, options, marks",
    [
        ("9S 3S 4S 5S 6S 7S  8D 3D 4D 5D 6D 7D  9H", "take, swap 3", {}, ["pair"]),
        ("9S 3S 4S 5S 6S 7S  8D 3D 4D 5D 6D 7D  9H", "take, swap 4", {}, []),
        ("9S 3S 4S 5S 6S 7S  8D 3D 4D 5D 6D 7D  5H", "take, swap 0", {}, []),  # 5S is face down.
        (
            "9S 3S 4S 5S 6S 7S  8D 3D 4D 5D 6D 7D  JS",
            "take, swap 3",
            {"wild_jacks": True},
            ["pair"],
        ),
        ("9S 3S 4S 5S 6S 7S  8D 3D 4D 5D 6D 7D  QH", "take, swap 1", {}, ["gift"]),
        ("9S 3S 4S KS 6S 7S  8D 3D 4D 5D 6D 7D  9H", "take, swap 3", {}, ["pair", "gift"]),
        ("9S 3S 4S 5S 6S 7S  8D 8C 4D 5D 6D 7D  QH", "take, swap 2", {}, []),  # So is 4D.
        ("9S 9C 4S 5S 6S 7S  8D 3D 4D 5D 6D 7D  9H", "take, swap 2", {"lines": ["rows"]}, ["line"]),
        ("9S 3S 4S 5S 6S 7S  8D 3D 4D 5D 6D 7D  9H", "knock", {"knock": True}, ["knock"]),
    ],
)
def test_a_turn_is_marked_by_what_the_table_can_see(turns_after, cards, moves, options, marks):
    *opening, turn = turns_after(cards, f"{OPENING}, {moves}", **options)
    assert [each.marks for each in opening] == [[], []]
    assert turn.marks == marks


@pytest.mark.parametrize("may_take, marks", [(True, ["gift", "finish"]), (False, ["finish"])])
def test_a_card_that_the_rival_may_not_take_is_no_gift(turns_after, may_take, marks):
    options = {"columns": 2, "opening_cards": 3, "final_turn_take": may_take}
    moves = "flip 0, flip 1, flip 2, flip 0, flip 1, flip 2, take, swap 3"
    assert turns_after("9S 3S 4S KS  8D 7D 6D 5D  QH", moves, **options)[-1].marks == marks


def test_a_hole_reads_as_a_line_for_each_turn_then_the_grids_and_the_totals(turns_after):
    moves = "flip 0, flip 1, flip 2, flip 0, flip 1, flip 2, take, swap 3, take, swap 2"
    turns = turns_after("9S 3S 4S TS  TD 7D 6D 5D  3H", moves, columns=2, opening_cards=3)
    assert printed(turns).splitlines() == [
        "",
        "Hole 1 of 1: ann plays first, 3H is on the pile",
        "  ann  flips 9S 3S 4S           9S 3S / 4S ..",
        "  bob  flips TD 7D 6D           TD 7D / 6D ..",
        "  ann  takes 3H for TS, slot 3  9S 3S / 4S 3H  PAIR GIFT FINISH",
        "  bob  takes TS for 6D, slot 2  TD 7D / TS ..  PAIR",
        "",
        "     ann 13       bob 12",
        "     9S  -3S-    -TD-  7D",
        "     4S  -3H-    -TS-  5D",
        "",
        "  Totals after hole 1: bob 12, ann 13",
    ]
    on_a_terminal = Text.from_ansi(printed(turns, width=80)).plain
    assert "  ann  takes  3♥ for 10♠, slot 3   9♠  3♠ /  4♠  3♥  PAIR GIFT FINISH" in on_a_terminal


@pytest.mark.parametrize("viewer, drawn", [("all", True), (0, True), (1, False), ("public", False)])
def test_a_card_that_is_put_face_down_is_shown_only_to_those_who_saw_it(turns_after, viewer, drawn):
    (turn,) = turns_after("", "draw, swap 0", viewer, preset="cambio")
    event = list(events_of(turn, "m"))[-1]
    assert (event["card"] is not None, event["grid"][0] is not None) == (drawn, drawn)
    assert ("draws .. for" in printed([turn])) != drawn


@pytest.mark.parametrize("seats", range(2, 9))
@pytest.mark.parametrize("preset", PRESETS)
def test_every_move_is_in_one_turn_and_every_turn_on_one_line(preset, seats):
    rules, record = a_match([f"bot{'x' * seat}" for seat in range(seats)], preset)
    turns = turns_in(rules, record)
    assert b"".join(frame.code for turn in turns for frame in turn.frames) == record.moves
    assert tuple(turns[-1].totals) == record.totals
    lines = [line for line in printed(turns).splitlines() if line.startswith("  bot")]
    assert [line.split()[0] for line in lines] == [turn.names[turn.seat] for turn in turns]
    assert (
        len({(re.search("draws|takes|flips|knocks", x).start(), x.index("/")) for x in lines}) == 1
    )


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
@pytest.mark.parametrize("width, preset", [(40, "nine"), (80, "cambio"), (120, "six")])
def test_awkward_names_stay_text_and_keep_the_columns_on_any_terminal(width, preset, encoding):
    cause = FaultCause("error", "\x1b[2J[/red]\n" + "word " * 40)
    turns = turns_in(*a_match(AWKWARD, preset, holes=1, causes=[cause]))
    shown = printed(turns, width, encoding)
    text = re.sub(r"\x1b\[[\d;]*m", "", shown)
    assert not re.search("[\x1b\u202e]", text) and "[/red]\\n" in text and "FAULT" in text
    assert max(map(cell_len, text.splitlines())) <= width
    starts = re.findall(r"^(  \S.*  )(?:draws|takes|flips|knocks)", text, re.MULTILINE)
    assert len(starts) == len(turns) and len(set(map(cell_len, starts))) == 1
    assert ("♠" in text, "\\u2660" in text) == (encoding == "utf-8", False)


def test_each_bot_at_a_table_has_its_own_colour_which_shows_on_black_and_on_white():
    names = [f"bot{n}" for n in range(9)]
    tables = names[:8], names[8:] + names[:7]
    turns = [turn for table in tables for turn in turns_in(*a_match(table, holes=1))[:8]]
    found = re.findall(r"^  \x1b\[1;38;5;(\d+)mbot", printed(turns, 80), re.MULTILINE)
    assert len(set(found[:8])) == len(set(found[8:])) == 8
    for number in found:
        channels = Color.from_ansi(int(number)).get_truecolor().normalized
        red, green, blue = (((part + 0.055) / 1.055) ** 2.4 for part in channels)
        luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
        assert min(luminance / 0.05, 1.05 / luminance) >= 3  # WCAG's contrast for bold text.


def test_without_colour_the_log_says_the_same():
    turns = turns_in(*a_match())
    coloured, uncoloured = printed(turns, 80), printed(turns, 80, no_color=True)
    assert "38;5" in coloured and not re.search(r"[\[;](38;5|48;5|31)[;m]", uncoloured)
    assert Text.from_ansi(coloured).plain == Text.from_ansi(uncoloured).plain


# The order of a live log


def result(id, *bots, faults=()):
    return pb.FinishedMatch(id=id, bots=bots, totals=[1, 2], places=[1, 2], faults=faults)


def ranked(*names):
    return [pb.StandingsRow(name=name, rank=n, matches=1) for n, name in enumerate(names, 1)]


def first_response(rules, format="round-robin", **fields):
    billing = pb.Billing(title="Cup", rules=_wire.encode_rules(rules), format=format)
    return pb.WatchResponse(billing=billing, **fields)


def footage(record, moves, over):
    key = record.key
    return pb.Footage(id="shown", bots=key.seats, key=key.deal_key, moves=moves, over=over)


def events_from(responses, client=None, for_reading=False):
    log = LiveLog(client or SpectatorClient(), for_reading)
    entries = [entry for response in responses for entry in log.entries(response)]
    return [event for entry in entries for event in events_of(entry, "shown")]


def move_by_move(rules, record):
    """Another match ends after every move of this one."""
    codes = list(actions.split(record.moves))
    yield first_response(rules, standings=ranked("cy", "dee"))
    for n, code in enumerate(codes, 1):
        yield pb.WatchResponse(
            footage=footage(record, code, over=n == len(codes)),
            results=[result(str(n), "cy", "dee", faults=[Fault(kind="error")] * (n == 3))],
            notices=["ed is withdrawn"] if n == 4 else [],
            standings=ranked("dee", "cy") if n == 5 else [],
        )
    yield pb.WatchResponse(results=[result("shown", "ann", "bob")], ending="finished")


def test_news_waits_for_the_end_of_the_hole_and_none_is_lost():
    rules, record = a_match()
    events = events_from(move_by_move(rules, record))
    kinds = " ".join(event["event"] for event in events)
    hole = "hole( turn)+ scores( (result|fault|notice|leader))+"
    assert re.fullmatch(f"tournament leader result match {hole} {hole} winner end", kinds)
    results = [event["match"] for event in events if event["event"] == "result"]
    assert results == [*map(str, range(1, record.decisions + 1)), "shown"]
    assert [each["text"] for each in events if each["event"] in ("leader", "winner")] == [
        "cy is in first place.",
        "dee takes first place from cy.",
        "dee wins the tournament.",
    ]


def test_every_event_and_field_is_in_the_manual():
    rules, record = a_match()
    tie = pb.Tie(bots=["a", "b"], wins=[1, 0], points=[0, 0], winner="a", decided_by="matches")
    *responses, last = move_by_move(rules, record)
    last.stages.add(title="Final", ties=[tie])
    manual = (ROOT / "docs/using-the-data.md").read_text(encoding="utf-8")
    section = manual.partition("## The live log")[2].partition("\n## ")[0]
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*)", section, re.MULTILINE))
    events = json.loads(json.dumps(events_from([*responses, last])))
    assert {event["event"] for event in events} == rows.keys() - {"event"}
    for event in events:
        assert all(f"`{key}`" in rows[event["event"]] for key in event.keys() - {"event", "text"})


@pytest.mark.parametrize("ending", ["stopped", ""])
def test_what_was_held_comes_out_when_play_breaks_off_in_a_hole(ending):
    rules, record = a_match()
    some_moves = footage(record, record.moves[: 8 * actions.CODE_SIZE], over=False)
    first = first_response(rules, footage=some_moves, results=[result("1", "cy", "dee")])
    assert events_from([first])[-1]["event"] == "turn"
    last = pb.WatchResponse(ending=ending, footage=footage(record, b"", over=not ending))
    assert "result" in [event["event"] for event in events_from([first, last])]


def test_following_a_bot_leaves_out_the_news_of_others():
    results = [result("1", "cy", "dee", faults=[Fault(kind="error")]), result("2", "cy", "ann")]
    responses = [
        first_response(
            Rules(decks=1), results=results, standings=ranked("cy", "ann"), notices=["hello"]
        ),
        pb.WatchResponse(standings=ranked("ann", "cy")),
    ]
    told = [event["text"] for event in events_from(responses, SpectatorClient("ann"))]
    assert told[1:] == ["cy 1, ann 2 (match 2)", "hello", "ann takes first place from cy."]


def test_a_reader_gets_a_fast_match_slowly_and_its_result_only_at_the_end():
    rules, record = a_match()
    log = LiveLog(client := SpectatorClient(), for_reading=True)
    results = [result("shown", "ann", "bob"), *(result(str(n), "cy", "dee") for n in range(50))]
    first = first_response(rules, footage=footage(record, record.moves, True), results=results)
    batches = [list(log.entries(first))]
    assert not client.wants_next
    batches += [list(log.entries(first_response(rules))) for _ in range(3)]  # An arena's rounds.
    batches += [list(log.entries(pb.WatchResponse())) for _ in range(record.decisions)]
    assert max(sum(isinstance(each, Turn) for each in batch) for batch in batches) == 2
    lines = printed(entry for batch in batches for entry in batch).splitlines()
    assert "notice: Left out 45 earlier results. See them with --results." in lines
    assert sum(line.startswith("result: cy") for line in lines) == 5
    assert sum(line.startswith("Cup: ") for line in lines) == 2
    assert lines[-3].startswith("  Totals after hole 2") and lines[-1].endswith("(match shown)")


@pytest.mark.parametrize(
    "format, ranks, ending, told",
    [
        ("swiss", [1, 2], "finished", ["a wins the tournament."]),
        ("round-robin", [1, 1], "finished", ["a and b share the tournament."]),
        ("round-robin", [1, 2], "stopped", []),
        ("duel", [1, 2], "finished", []),
    ],
)
def test_only_a_finished_tournament_has_a_winner(format, ranks, ending, told):
    rows = [pb.StandingsRow(name=x, rank=n, matches=1) for x, n in zip("ab", ranks, strict=True)]
    events = events_from([first_response(Rules(decks=1), format, standings=rows, ending=ending)])
    assert [event["text"] for event in events if event["event"] == "winner"] == told


@pytest.mark.parametrize("finished", [True, False])
def test_a_site_gives_the_same_log_and_tells_of_the_end_once(here, monkeypatch, finished):
    plan = plan_for(["ann", "bob"], rules=Rules(holes=1))
    records = [scored(plan, {"ann": 1, "bob": 9}, rotation=n) for n in (0, 1)]
    stock(db := here.path / "t.db", replace(plan, rounds=1 if finished else 6), records, finished)
    with reading(db) as session:
        document = json.loads(json.dumps(read_live(session, db, False).document))
    monkeypatch.setattr(watch_site, "_EVERY", 0)
    client = SpectatorClient()
    responses = watch_site.responses(iter([document] * 3), client.request)
    kinds = " ".join(event["event"] for event in events_from(responses, client))
    last = "winner end" if finished else "end"
    assert re.fullmatch(f"tournament match hole( turn)+ scores result result leader {last}", kinds)


def test_a_site_on_which_nothing_has_been_played_says_so():
    empty = {"arena": None, "tournament": None, "standings": [], "stages": [], "results": []}
    first = next(watch_site.responses(iter([empty]), pb.WatchRequest))
    assert [event["title"] for event in events_from([first])] == ["Nothing has been played"]


def test_a_spectator_who_misses_the_hosts_last_response_still_hears_who_won(here):
    def cut_short():
        yield first_response(plan.rules)
        raise RunError("the host has gone")

    plan = plan_for(["ann", "bob"], rules=Rules(holes=1))
    records = [scored(plan, {"ann": 1, "bob": 9}, rotation=n) for n in (0, 1)]
    for finished in (True, False):
        stock(db := here.path / "t.db", plan, records, finished)
    told = [event["text"] for event in events_from(watch._to_the_end(cut_short(), db, "1"))]
    assert told[1] == "Skipped 2 results, to catch up."
    assert told[-2:] == ["ann wins the tournament.", "The tournament has finished."]
    with pytest.raises(RunError, match="the host has gone"):
        events_from(watch._to_the_end(cut_short(), db, "2"))


# The command


def test_watch_prints_json_for_one_bot_by_any_of_its_names_or_results_alone(here):
    here.write("mine.py", bot_source("if view.turn == 0 and view.drawn: 1 / 0"))
    flags = "--move-time", 600, "--rounds", 10**6, "--holes", 1, "--jobs", 1
    with here.fork("run", "mine.py", "greedy", "counter", "--json", *flags) as host:
        try:
            refused = here.run("watch", "--follow", "mien", "--wait", 600, code=2).stderr
            events, lines = [], []
            with here.fork("watch", "--log", "--json", "--follow", "mine@1") as watcher:
                while not {"scores", "fault", "result"} <= {each["event"] for each in events}:
                    events.append(json.loads(watcher.stdout.readline()))
                watcher.terminate()
            with here.fork("watch", "--results") as watcher:
                while not any(line.startswith("fault:  mine, error: Zero") for line in lines):
                    lines.append(next(watcher.stdout))
                watcher.terminate()
        finally:
            host.terminate()
    assert 'unknown bot "mien". Did you mean "mine"?' in refused
    own = {match["id"]: match["totals"] for match in here.export() if "mine" in match["seats"]}
    assert all(e["totals"] == own[e["match"]] for e in events if e["event"] == "result")
    assert all("mine" in e["seats"] for e in events if e["event"] == "match")
    assert {line[:6] for line in lines[2:]} <= {"result", "fault:", "notice"}


def test_with_nothing_running_json_has_no_line(here):
    done = here.run("watch", "--json", "--wait", 0)
    assert done.stdout == "" and "No tournament is running" in done.stderr
