"""The lines that a text bot is sent, held against what a Python bot sees."""

import json
import re
import sys
from collections import defaultdict
from dataclasses import fields
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games import random_move, tables
from ninehole import Rules, Trade, View, position
from ninehole._text_program import Ended, Program
from ninehole._text_requests import RequestWriter, code_in
from ninehole.rules import events
from ninehole.rules.cards import CARDS
from ninehole.rules.checks import READERS
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from support import ROOT


def request_for(view, news=b"", params=None, seed=b"seed"):
    writer = RequestWriter(7, view.seat, view.seats, view.rules, seed, 1.5, params or {})
    return writer.request(view, news).decode()


def lines_by_key(request):
    found = defaultdict(list)
    for key, *words in (line.split(" ") for line in request.splitlines()):
        found[key].append(words)
    return found


def word(value):
    return "?" if value is None else str(int(value) if isinstance(value, bool) else value)


def pairs(words):
    return dict(zip(words[::2], words[1::2], strict=True))


def is_near(words, numbers):
    return list(map(float, words)) == pytest.approx(list(numbers), abs=0.00051)


def words_of(event):
    values = [getattr(event, field.name) for field in fields(event)]
    flat = [each for value in values for each in (value if isinstance(value, tuple) else [value])]
    return [re.sub("(?<=.)([A-Z])", r"_\1", type(event).__name__).lower(), *map(word, flat)]


def assert_tells_the_state(lines, view):
    singles = "seat seats hole turn phase stock_size last_round finisher knocker drawn top_discard"
    for key in singles.split():
        value = getattr(view, key)
        assert lines[key] == ([] if value is None else [[word(value)]])
    assert lines["totals"] == [list(map(str, view.totals))]
    assert lines["discards"] == [list(map(str, view.discards))]
    assert lines["grid"] == [[str(s), *map(word, grid)] for s, grid in enumerate(view.grids)]
    assert lines["face_up"] == [[str(s), *map(word, up)] for s, up in enumerate(view.face_up)]
    knowers = [[frozenset(map(int, w.strip("-"))) for w in line[1:]] for line in lines["known_by"]]
    assert knowers == list(map(list, view.known_by))


def assert_tells_the_odds(lines, view):
    assert lines["unseen"] == [list(map(str, view.unseen()))]
    by_rank = defaultdict(float)
    for card, chance in view.draw_odds().items():
        by_rank[card.rank] += chance
    told = pairs(lines["draw_odds"][0])
    assert list(told) == list(by_rank) and is_near(told.values(), by_rank.values())
    assert is_near(lines["expected_score"][0], map(view.expected_score, view.grids))
    card = view.drawn or view.top_discard
    for seat in range(view.seats):
        assert is_near(lines["swap_gains"][seat], [seat, *view.swap_gains(card, seat)])
    if view.phase == "turn":
        gains = (chance * max(0, *view.swap_gains(c)) for c, chance in view.draw_odds().items())
        assert is_near(lines["draw_gain"][0], [sum(gains)])
    trades = [action for action in view.legal_actions if isinstance(action, Trade)]
    for trade, line in zip(trades, lines["trade_gains"], strict=True):
        assert is_near(line, [trade.slot, trade.seat, trade.their_slot, *view.trade_gains(trade)])


def assert_tells_the_rules(lines, rules):
    elsewhere = {"values", "powers", "set_bonus", *([] if rules.play_to else ["play_to"])}
    assert pairs(lines["rules"][0]).keys() == READERS.keys() - elsewhere
    assert pairs(lines["set_bonus"][0]) == {str(k): str(v) for k, v in rules.set_bonus.items()}
    assert pairs(lines["rules"][0])["lines"] == (",".join(rules.lines) or "-")
    values, powers = pairs(lines["values"][0]), pairs(lines["powers"][0])
    for card in CARDS.values():
        assert int(values.get(str(card), values[card.rank])) == rules.value(card)
        assert powers.get(str(card), powers.get(card.rank, "none")) == (rules.power(card) or "none")
    assert [tuple(map(int, w.split(","))) for w in lines["line_slots"][0]] == [*rules.line_slots]


@settings(max_examples=25)
@given(tables(), st.integers(0, 1000))
def test_a_request_tells_all_that_a_view_does(table, seed):
    rules, seats = table
    match, rng, sent = Match(rules, seats, shuffle_by(b"%d" % seed)), Random(seed), [0] * seats
    assert_tells_the_rules(lines_by_key(request_for(match.view())), match.rules)
    for _ in range(120):
        if match.over:
            break
        view = match.view()
        log = bytes(match.logs[view.seat])
        news, sent[view.seat] = log[sent[view.seat] :], len(log)
        request = request_for(view, news)
        lines = lines_by_key(request)
        assert request.endswith(f"\nlegal {', '.join(map(str, view.legal_actions))}\n")
        assert lines["event"] == list(map(words_of, events.decode(news)))
        assert_tells_the_state(lines, view)
        assert_tells_the_odds(lines, view)
        match.play(random_move(match, rng))


def test_each_attribute_of_a_view_is_a_key_and_each_key_is_in_the_manual():
    page = (ROOT / "docs/other-languages.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"`(\w+)`", page))
    sent = lines_by_key(request_for(position("5 ? 9 / ? ? ?"), params={"a": 1}))
    assert sent.keys() <= documented
    attributes = {name for name in dir(View) if not name.startswith("_")}
    assert attributes - documented == {"grids", "legal_actions"}


def test_a_param_stays_on_its_line():
    params = {"depth": 3, "mode": "bold", "note": "a b\nlegal draw", "a b": [1.5, True], "no": ""}
    told = request_for(position("5 ? 9 / ? ? ?"), b"", params).splitlines()
    assert [line.removeprefix("param ") for line in told if line.startswith("param ")] == [
        "depth 3",
        "mode bold",
        f"note {json.dumps(params['note'])}",
        '"a b" [1.5, true]',
        'no ""',
    ]


def test_the_seed_repeats_and_is_even():
    match, rng, seeds = Match(Rules(holes=30), 2, shuffle_by(b"")), Random(1), []
    first = request_for(match.view())
    assert first == request_for(match.view()) != request_for(match.view(), seed=b"other")
    while not match.over:
        seeds.append(int(lines_by_key(request_for(match.view()))["seed"][0][0]))
        match.play(random_move(match, rng))
    assert len(set(seeds)) == len(seeds) > 1000 and max(seeds) < 2**31
    for bit in (0, 1, 15, 30):
        assert sum(seed >> bit & 1 for seed in seeds) / len(seeds) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("line", [b"swap 3", b" SWAP  3\r", b"\xef\xbb\xbfswap\t3"])
def test_an_answer_may_be_written_loosely(line):
    menu = position("5 ? 9 / ? ? ?", drawn="7H")._menu
    assert code_in(line, menu) == bytes([4, 3, 0, 0])
    assert [code_in(wrong, menu) for wrong in (b"", b"swap 6", b"swap 3,", b"\xff")] == [None] * 4


@pytest.mark.timeout(60)
def test_a_program_that_ends_while_it_is_sent_more_than_a_pipe_holds_is_seen_to_end():
    program = Program([sys.executable, "-S", "-c", "input()"])
    program.send(b"a line\n" * 100_000)
    with pytest.raises(Ended):
        program.read_lines()
    assert program.how_it_ended() == "exited with code 0"
    program.finish()
