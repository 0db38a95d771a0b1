"""The options that families play, in all that shows, explains or checks a game."""

import copy
import csv
import io
import json
from dataclasses import replace

import pytest
from rich.console import Console

from games import FAMILY_FLAGS, FAMILY_OPTIONS, Game
from ninehole import Discard, Draw, Flip, Pass, Rules, Swap, Take, parse_options, position
from ninehole.rules.options import for_seats
from ninehole_server.judge.kinds import kind_of
from ninehole_server.model.titles import rules_title
from ninehole_server.replay import replay as replaying
from ninehole_server.replay.board import cancelled_slots
from ninehole_server.replay.replay import Replay
from ninehole_server.replay.turns import turns_of
from ninehole_server.replay.walk import deal_again, finished_holes
from ninehole_server.terminal.board.renderer import BoardRenderer
from ninehole_server.terminal.log import LogPrinter
from ninehole_server.terminal.play.typed_moves import Refused, question_for, read_move
from ninehole_server.terminal.reports.rule_book import rule_sections, score_working
from ninehole_server.verify.moves import Invalid, check_moves
from ninehole_server.verify.schema import ExportedMatch
from ninehole_server.web.replays import shown_match
from ninehole_server.workbench.positions import find_positions
from stocking import plan_for, played, stock
from support import HASTY, made_once

pytestmark = pytest.mark.forked_bots

FAMILY = Rules(**FAMILY_OPTIONS)
OPEN, NEARLY_DONE = "9 Q 4 / 9 ? ?", "9 8 4 / 9 3 ?"


def at(grid, rules=FAMILY, rivals="A 3 ? / ? ? ?", **more):
    return position(grid, rules=rules, rivals=rivals, **more)


# The rule book and scores


@pytest.mark.parametrize(
    "options, said, not_said",
    [
        ({"last_round": False, "final_turn_take": False}, "play stops at once", "last round"),
        ({"flip_after_discard": True, "skip_flip": "always"}, "you may turn up", "may pass"),
        (
            {"flip_after_discard": True, "skip_flip": "last-card"},
            "you may pass",
            "may turn",
        ),
        ({"flip_turn": True}, "whole turn on turning up", "After discarding"),
        ({"finisher_knocks": True, "knock_penalty": "add"}, "the finisher adds 10", "knock"),
        ({"keep_negative": True}, "negative card in it keeps its value", "same rank"),
        (
            {"set_bonus": {2: -20}},
            "same rank add points: -20 for 2 or more",
            "keeps",
        ),
        ({"set_bonus": {2: -10, 3: -15}}, "-10 for 2 and -15 for 3.", "3 or more"),
        ({"play_to": 100}, "any total at 100 or more, or else after 9 holes", "total after"),
    ],
)
def test_the_rule_book_explains_each_option(options, said, not_said):
    text = " ".join(rule_sections("six", Rules(**options)).values())
    assert said in text and not_said not in text
    assert said not in " ".join(rule_sections("six", Rules()).values())


def test_the_rule_book_says_to_raise_the_holes_unless_they_are_set(here):
    assert "add --set holes=100" in here.read("rules", "--set", "play_to=100")
    assert "add --set" not in here.read("rules", *FAMILY_FLAGS)


def test_the_working_of_a_score_has_kept_cards_and_set_bonuses(here):
    assert list(score_working(["3", "3", "7", "X", "3", "3", "K", "X"], Rules.preset("eight"))) == [
        "Column 1 (3 3) cancels.",
        "Column 2 (3 3) cancels.",
        "Column 4 (X X) matches, but negative cards keep their value.",
        "2 columns of threes add -10.",
        "Score: 7 - 5 + 0 - 5 - 10 = -13",
    ]
    assert here.json("score", "3 3 7 X / 3 3 K X", "--rules", "eight") == {
        "score": -13,
        "cancelled": [[0, 4], [1, 5], [3, 7]],
        "kept": [3, 7],
        "set_bonus": -10,
    }


@pytest.mark.parametrize("keep, slots", [(True, {1, 3}), (False, {0, 1, 3, 4})])
def test_only_a_card_that_loses_its_value_is_struck_out(keep, slots):
    rules = Rules(keep_negative=keep, values={"KH": -1, "2D": 2}, wild_jacks=True)
    assert cancelled_slots(rules, rules._codes("2S KS ? / 2D KH ?")) == slots


def test_the_options_in_a_title_can_be_typed_again():
    rules = for_seats(FAMILY, 2)
    listed, _, rest = rules_title(rules, 2).removeprefix("six (").partition(")")
    assert rest == ", at most 40 holes, 2 seats"
    assert for_seats(Rules(holes=40, **parse_options(listed.split(", "))), 2) == rules


# Logs and replays


@pytest.fixture
def replay_of(monkeypatch):
    def replay_of(cards, moves, **options):
        game = Game(cards, **options).play(moves)
        monkeypatch.setattr(replaying, "deal_again", lambda *_: Game(cards, **options).match)
        replay = Replay(game.match.rules, ["ann", "bob"], b"")
        replay.extend(bytes(game.match.moves), ())
        return replay

    return replay_of


def test_a_hole_with_every_option_reads_truly(replay_of):
    replay = replay_of(
        "9S 2S 9H 2H  7S 7H 7D 7C  KS  QS QH",
        "flip 0, flip 1, flip 0, flip 1, flip 2, draw, discard, pass, flip 3",
        **FAMILY_OPTIONS | {"columns": 2, "play_to": 5},
    )
    LogPrinter(Console(file=(text := io.StringIO()), width=200)).show(turns_of(replay, "all"))
    assert text.getvalue().splitlines()[1:] == [
        "Hole 1 of at most 40: ann plays first, KS is on the pile",
        "  ann  flips 9S 2S              9S 2S / .. ..",
        "  bob  flips 7S 7H              7S 7H / .. ..",
        "  ann  flips 9H, slot 2         9S 2S / 9H ..  PAIR",
        "  bob  draws QH, discards it    7S 7H / .. ..  skips the flip",
        "  ann  flips 2H, slot 3         9S 2S / 9H 2H  PAIR FINISH",
        "    ann gets a penalty of 10 points for finishing first.",
        "    bob gets -20 points for 2 columns of sevens.",
        "",
        "     ann 6        bob -20",
        "    -9S-  2S     -7S- -7H-",
        "    -9H-  2H     -7D- -7C-",
        "",
        "  Totals after hole 1: bob -20, ann 6",
        "    A total has reached 5, which ends the match.",
    ]
    last = len(replay.frames) - 1
    assert replay.caption(last, "all")[1:] == ["ann is the finisher.", "Hole 1 is over."]
    board, renderer = replay.board(last, "all"), BoardRenderer(80, plain=True)
    assert renderer.table(board)[-1].plain.split()[-3:] == ["42", "ann", "finished"]
    assert renderer.scorecard(board, 80)[0].plain.split() == ["Hole", "1", "Total"]


def test_a_page_counts_the_holes_that_were_played():
    plan = plan_for("ab", 2, FAMILY)
    shown = shown_match(record := played(plan, "ab"), plan.rules, judged=False)
    assert shown.hole_count == len(shown.holes) == len(finished_holes(record, plan.rules)) < 40


# Typed moves and mistakes


def test_a_person_is_offered_the_new_moves():
    assert "draw (d), take (t), flip 4/5" in question_for(at(OPEN))
    assert read_move("f 4", at(OPEN)) == Flip(4)
    view = at(OPEN, phase="flip")
    assert question_for(view) == "You may turn up one of your cards: flip 4/5, pass (p)"
    assert (read_move("4", view), read_move("p", view)) == (Flip(4), Pass())


@pytest.mark.parametrize(
    "view, typed, why",
    [
        (at(OPEN), "4", "where your card comes from, or write: flip SLOT"),
        (at(OPEN), "f 0", "already face up"),
        (at(OPEN), "p", "nothing to pass now"),
        (at(OPEN, replace(FAMILY, skip_flip="last-card"), phase="flip"), "p", "just one of your"),
        (
            at(OPEN, replace(FAMILY, skip_flip="never"), phase="flip"),
            "p",
            "must turn up a card",
        ),
    ],
)
def test_a_move_is_refused_with_the_true_reason(view, typed, why):
    with pytest.raises(Refused, match=why):
        read_move(typed, view)


@pytest.mark.parametrize(
    "view, move, best, kind",
    [
        (at(OPEN), Flip(4), Flip(5), "turned up the wrong card"),
        (at(OPEN), Flip(4), Draw(), "turned up a card when it should have drawn"),
        (at(OPEN), Flip(4), Take(), "turned up a card when it should have taken the discard"),
        (at(OPEN), Draw(), Flip(4), "picked up a card when it should have turned one up"),
        (at(OPEN), Take(), Flip(4), "picked up a card when it should have turned one up"),
        (at(OPEN, phase="flip"), Flip(4), Pass(), "turned up a card when it should have passed"),
        (at(OPEN, phase="flip"), Pass(), Flip(4), "passed when it should have turned up a card"),
        (at(NEARLY_DONE, rivals="K A 2 / K A ?"), Flip(5), Draw(), "finished while behind"),
        (at(NEARLY_DONE, phase="flip"), Flip(5), Pass(), "finished with too small a lead"),
        (at(NEARLY_DONE, phase="flip"), Pass(), Flip(5), "played on when it should have finished"),
        # The flip may be skipped, so a discard does not finish.
        (at(NEARLY_DONE, drawn="K"), Swap(5), Discard(), "finished with too small a lead"),
    ],
)
def test_a_mistake_with_a_new_move_is_named(view, move, best, kind):
    assert {move, best} <= {*view.legal_actions}
    assert kind_of(view, move, best) == kind


# Matches that end early


def family_store(folder):
    plan = plan_for("ab", 2, FAMILY)
    stock(folder.path / "ninehole.db", plan, [played(plan, "ab", 0, turn) for turn in range(2)])


@pytest.fixture
def stored(tmp_path_factory):
    return made_once(tmp_path_factory, family_store)


def test_replay_and_csv_have_only_the_holes_that_were_played(stored):
    match = stored.export()[0]
    holes = len(match["holes"])
    assert f"Hole {holes} of at most 40" in stored.read("replay", match["id"], "--hole", holes)
    too_far = stored.run("replay", match["id"], "--hole", holes + 1, code=2)
    assert f"the match has {holes} holes" in too_far.stderr
    row = next(csv.DictReader(stored.read("export", "--format", "csv").splitlines()))
    scores = [str(hole["scores"][0]) for hole in match["holes"]]
    assert [row[f"hole_{n + 1}"] for n in range(40)] == scores + [""] * (40 - holes)


def test_verify_catches_a_match_that_ended_too_early_or_too_late(stored):
    match = stored.export()[0]
    assert stored.json("verify", stored.write("all.jsonl", stored.read("export")))["verified"]

    def check(match, rules=FAMILY):
        check_moves(ExportedMatch.model_validate_json(json.dumps(match)), rules, key)

    key, short = bytes.fromhex(match["key"]), copy.deepcopy(match)
    short["holes"].pop()
    short["totals"] = [sum(hole["scores"][seat] for hole in short["holes"]) for seat in range(2)]
    with pytest.raises(Invalid, match=r"it stops after .*, when no total has reached 60"):
        check(short)
    for ends_sooner in replace(FAMILY, play_to=1), replace(FAMILY, holes=1):
        with pytest.raises(Invalid, match="it goes on after hole 1, which ends it"):
            check(match, ends_sooner)


def test_the_last_hole_that_check_tries_is_one_that_is_played():
    rules = for_seats(replace(FAMILY, turn_limit=3), 2)
    last_hole = find_positions(rules, 2, b"")["the last hole"]
    match = deal_again(rules, 2, last_hole.key)
    for start in range(0, len(last_hole.moves), 4):
        match.play(last_hole.moves[start : start + 4])
    number = match.hole.number
    while not match.over:
        match.play(match.hole.default_move())
    assert 0 < number == match.hole.number < 39


def test_check_tries_the_new_decisions(here):
    report = here.json("check", here.write("mine.py", HASTY), *FAMILY_FLAGS, "--move-time", 20)
    assert report["passed"]
    assert {"a flip that may be skipped", "a flip as a turn"} <= set(report["positions"])


def test_debug_writes_a_test_whose_rules_load(here):
    here.write("mine.py", HASTY)
    match = here.json("match", "mine.py", "greedy", *FAMILY_FLAGS, "--move-time", 20)
    source = here.read("debug", match["id"], "--seat", "mine", "--hole", 2, "--move", 2, "--test")
    exec(HASTY + source.replace("from mine import Hasty", ""), names := {})
    [test] = (value for name, value in names.items() if name.startswith("test_"))
    views = []
    names["position"] = lambda *a, **k: views.append(position(*a, **k)) or views[0]
    test()
    assert views[0].rules == for_seats(FAMILY, 2)
