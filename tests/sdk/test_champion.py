import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import ninehole
from games import Game, random_move
from ninehole import Bot, Discard, Flip, Knock, Pass, Peek, Rules, Swap, Take, Trade, play_match
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole.rules.presets import PRESETS
from sample_bots.champion import Champion
from sample_bots.champion._game import game_of
from sample_bots.champion._house_rules import random_rules
from sample_bots.champion._network import Network
from sample_bots.champion._table import read_view
from sample_bots.counter import Counter
from simulations.margins import margin
from support import ROOT

HOUSE_RULES = [random_rules(Random(f"test {number}")) for number in range(8)]
ODD_RULES = [
    Rules(rows=3, columns=2, lines=["rows"]),
    Rules(rows=2, columns=2, lines=["rows"], opening="column"),
    Rules(values=dict.fromkeys("A23456789TJQK", 0)),
    Rules(values={"QS": 100, "2": -100}, knock=True, knock_penalty="add", penalty_points=100),
    Rules(rows=3, columns=4, flip_turn=True, lines=["columns", "rows"], set_bonus={2: -10}),
    Rules(columns=5, flip_after_discard=True, skip_flip="always", opening_cards=0),
    Rules(flip_turn=True, swap_face_down=True, finisher_knocks=True, knock_bonus="steal"),
    Rules.preset("six-powers", last_round=False, flip_after_discard=True, skip_flip="last-card"),
]
ENDS_AT_ONCE = {"last_round": False, "flip_turn": True}
MAY_PASS = {"flip_after_discard": True, "skip_flip": "last-card"}
COUNT_THREADS = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info
from ninehole import Rules, play_match
from sample_bots.champion import Champion
from sample_bots.champion._network import Network

def threads():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]

def play(seed):
    play_match([Champion] * 2, rules=Rules(holes=1), seed=seed)

before, during, run = threads(), [], Network._run
Network._run = lambda *arguments: during.extend(threads()) or run(*arguments)
play(0)
with ThreadPoolExecutor(3) as pool:
    list(pool.map(play, range(3)))
    print([before, during, threads()])
"""
PLAY_A_COPY = """
from ninehole import play_match
from mine import Champion, _features
print(not _features.__file__.endswith(".py"))
print(play_match([Champion] * 2, rules="cambio", seed=1).totals)
"""


def one_card_each_to_go(mine, theirs, top, then="", **options):
    """Six-card Golf, with these five cards face up in each grid, and this top discard."""
    mine, theirs = mine.split(), theirs.split()
    stock = [card for pair in zip(mine[2:], theirs[2:], strict=True) for card in pair]
    dealt = [*mine[:2], "4C 5C 6C 7C", *theirs[:2], "TC JC", top, "QC", "8C"]
    game = Game(" ".join([*dealt, *stock, then]), decks=8, **options).open()
    for slot in 2, 2, 3, 3, 4, 4:
        game.play(f"draw, swap {slot}")
    return game


@pytest.mark.parametrize("preset", ["six", "eight"])
def test_it_beats_counter(preset):
    assert margin(Champion, Counter, preset, range(4))[0] > 2


@pytest.mark.parametrize("rules", [*map(Rules.preset, PRESETS), *HOUSE_RULES, *ODD_RULES])
def test_it_values_every_action_and_plays_the_best_alone_or_at_many_tables(rules):
    rules, rng, views = replace(rules, holes=1, turn_limit=min(rules.turn_limit, 6)), Random(0), []
    for seats in 2, 3:
        match = Match(for_seats(rules, seats), seats, shuffle_by(b"%d" % seats))
        while not match.over:
            views.append(match.view())
            match.play(random_move(match, rng))
    bot = Champion()
    together = Champion.act_many([bot] * len(views), views)
    valued = Champion.action_values_many([bot] * len(views), views)
    for view, action, in_batch in zip(views, together, valued, strict=True):
        values = bot.action_values(view)
        assert in_batch == pytest.approx(values, abs=2e-3, rel=1e-4)
        assert tuple(values) == tuple(view.legal_actions) and np.isfinite([*values.values()]).all()
        assert action == max(values, key=values.get)


@pytest.mark.parametrize("rules", [*map(Rules.preset, PRESETS), *HOUSE_RULES, *ODD_RULES])
def test_slots_that_seem_alike_have_the_same_values_when_weighed_apart(rules, monkeypatch):
    rules, rng = for_seats(replace(rules, holes=1, turn_limit=3), 2), Random(0)
    match, views = Match(rules, 2, shuffle_by(b"")), []
    while not match.over:
        views.append(match.view())
        match.play(random_move(match, rng))
    bots = [Champion()] * len(views)
    usual, game = Champion.action_values_many(bots, views), game_of(rules)
    monkeypatch.setattr(game, "window_of", np.full(game.size, -1, np.intp))
    for values, apart in zip(usual, Champion.action_values_many(bots, views), strict=True):
        assert values == pytest.approx(apart, abs=2e-3, rel=1e-4)


def test_it_counts_the_cards_as_the_view_does_even_after_a_reshuffle():
    rules = for_seats(Rules(holes=1, jokers=2, swap_face_down=True, knock=True), 3)
    rng, reshuffled = Random(0), 0
    match, game = Match(rules, 3, shuffle_by(b"")), game_of(rules)
    while not match.over:
        table = read_view(game, view := match.view())
        kinds = [game.kind_of[card] for card in view.unseen()]
        assert list(table.unseen) == [kinds.count(kind) for kind in range(game.kinds)]
        odds, drawable = np.zeros(game.kinds), list(table.drawable)
        for card, chance in view.draw_odds().items():
            odds[game.kind_of[card]] += chance
        if table.drawable:
            assert odds * sum(drawable) == pytest.approx(drawable)
            reshuffled += 1
        match.play(random_move(match, rng, dawdle=0.9))
    assert reshuffled > 10


def test_it_multiplies_on_one_thread_and_then_puts_the_users_limit_back():
    command, variables = [sys.executable, "-c", COUNT_THREADS], {"OPENBLAS_NUM_THREADS": "2"}
    printed = subprocess.check_output(command, env=os.environ | variables, text=True)
    before, during, after = json.loads(printed)
    assert set(during) <= {1} and after == before


def test_the_values_of_the_last_move_are_the_leads_that_it_would_leave():
    game = one_card_each_to_go("AS 3S 9S AH 3H", "QS JS TS 4H 8H", top="9D", then="5D")
    view = game.play("take, swap 5, draw").view
    leads = [gain - view.expected_score() for gain in [*view.swap_gains(view.drawn), 0]]
    leads = [view.expected_score(view.grids[0]) + lead for lead in leads]
    assert [*Champion().action_values(view).values()] == pytest.approx(leads, abs=0.01)


def test_action_values_is_optional():
    with pytest.raises(NotImplementedError, match="Bot has no action_values"):
        Bot().action_values(Game().view)
    with pytest.raises(NotImplementedError, match="Bot has no action_values"):
        Bot.action_values_many([Bot()], [Game().view])


def test_it_plays_the_same_however_the_processor_rounds(monkeypatch):
    def result():
        return play_match([Champion] * 2, rules=Rules(holes=3), seed=1)

    def rounded_otherwise(network, features):
        values = exact(network, features)
        return values + rng.uniform(-1e-5, 1e-5, values.shape)

    usual, exact, rng = result(), Network.values, np.random.default_rng(0)
    monkeypatch.setattr(Network, "values", rounded_otherwise)
    assert result() == usual


def test_a_subclass_with_its_own_act_or_values_is_asked_by_those():
    class Last(Champion):
        def act(self, view):
            return view.legal_actions[-1]

    class Rising(Champion):
        def action_values(self, view):
            return {action: place for place, action in enumerate(view.legal_actions)}

    view = Game().view
    assert Champion().act(view) != view.legal_actions[-1]
    assert Champion.act_many([Last(), Rising()], [view] * 2) == [view.legal_actions[-1]] * 2
    patched = Champion()
    patched.action_values = Rising().action_values
    bots = [Last(), Rising(), patched]
    assert Champion.action_values_many(bots, [view] * 3) == [
        pytest.approx(bot.action_values(view), abs=1e-4) for bot in bots
    ]


@pytest.mark.parametrize("edit", ["", "print('edited')"])
def test_a_copy_of_its_folder_plays_alike_and_is_compiled_until_it_is_edited(here, edit):
    folder = shutil.copytree(ROOT / "sample_bots/champion", here.path / "mine")
    (folder / "_knocks.py").write_bytes((folder / "_knocks.py").read_bytes() + edit.encode())
    command = [sys.executable, "-c", PLAY_A_COPY]
    *printed, compiled, totals = subprocess.check_output(command, text=True).splitlines()
    assert printed == (["edited"] if edit else [])
    assert compiled == str(ninehole._CORE == "compiled" and not edit)
    assert totals == str(play_match([Champion] * 2, rules="cambio", seed=1).totals)


def test_a_copy_plays_from_a_folder_of_samples_that_lacks_the_original(here):
    for name in "__init__.py", "tactician.py", "counter.py":
        here.write(f"sample_bots/{name}", (ROOT / "sample_bots" / name).read_text())
    shutil.copytree(ROOT / "sample_bots/champion", here.path / "sample_bots/mine")
    program = PLAY_A_COPY.replace("from mine", "from sample_bots.mine")
    assert subprocess.check_output([sys.executable, "-c", program], text=True).startswith("False")


def test_it_takes_the_card_that_finishes_a_won_hole():
    game = one_card_each_to_go("AS 3S 9S AH 3H", "QS JS TS 4H 8H", top="9D")
    assert Champion().act(game.view) == Take()
    assert Champion().act(game.play("take").view) == Swap(5)


def test_it_waits_for_a_better_last_card_but_not_for_ever():
    def placing_after(turns):
        tens = " ".join(["TD", "TH", "JD", "JH", "QD", "QH"] * 8 + ["TS"] * 8 + ["JS"] * 8)
        game = one_card_each_to_go("AS 3S KS AH 3H", "AD 3D 2H AC 3C", top="9D", then=tens)
        return Champion().act(game.idle(2 * turns).play("draw").view)

    assert (placing_after(0), placing_after(30)) == (Discard(), Swap(5))


def test_it_knocks_when_well_ahead_and_not_when_behind():
    def first_move(top):
        return Champion().act(Game(top, "four").open().view)

    assert first_move("2S KS 5H 6H  QS JS 5D 6D  9C") == Knock()
    assert first_move("QS JS 5D 6D  2S KS 5H 6H  9C") != Knock()


def test_it_peeks_at_a_card_that_it_does_not_know():
    game = Game("5S 6S 2S 3S  5H 6H 4H 4D  9C  7C", "cambio").play("draw, discard")
    assert Champion().act(game.view) in (Peek(0, 0), Peek(0, 1))


def test_it_trades_for_the_rivals_best_card():
    game = Game("QS 9S 5S 5H 5D 5C  2H TH 6S 6H 6D 6C  8C  KC", "six-powers").open()
    assert Champion().act(game.play("draw, discard").view) in [Trade(s, 1, 0) for s in range(6)]


def test_it_says_so_if_the_weights_that_it_was_given_are_for_other_rules(capsys):
    given = Champion(ROOT / "tests/promises/releases/0.1.0/trained/weights")
    given.act(Game(preset="four", jokers=2).view)
    assert capsys.readouterr().out == ""
    view = Game(preset="four", jokers=1).view
    assert given.action_values(view) == Champion().action_values(view)
    assert "are for other rules" in capsys.readouterr().out


def test_it_passes_its_last_flip_when_behind_and_makes_it_when_ahead():
    def choice(mine, theirs, **options):
        game = one_card_each_to_go(mine, theirs, top="9D", then="TD", **MAY_PASS, **options)
        return Champion().act(game.play("draw, discard").view)

    good, poor = "AS 3S KS AH 3H", "QS JS TS 8D 9H"
    assert (choice(good, poor, last_round=False), choice(poor, good)) == (Flip(5), Pass())


def test_with_no_last_round_a_finishing_move_is_worth_the_lead_that_it_leaves():
    game = one_card_each_to_go("AS 3S 9S AH 3H", "QS JS TS 4H 8H", top="9D", **ENDS_AT_ONCE)
    view = game.view
    lead = view.expected_score(view.grids[1]) - view.expected_score()
    assert Champion().action_values(view)[Flip(5)] == pytest.approx(lead, abs=0.01)
    view = game.play("take").view
    lead = view.expected_score(view.grids[1]) - view.expected_score() + view.swap_gains("9D")[5]
    assert Champion().action_values(view)[Swap(5)] == pytest.approx(lead, abs=0.01)


def test_a_finishers_penalty_counts_against_the_seat_that_finishes_behind():
    def value_of_finishing(**options):
        mine, theirs = "QS JS TS 8D 9H", "AS 3S KS AH 3H"
        game = one_card_each_to_go(mine, theirs, top="9D", **ENDS_AT_ONCE, **options)
        return Champion().action_values(game.play("take").view)[Swap(5)]

    penalised = value_of_finishing(finisher_knocks=True, knock_penalty="add", penalty_points=10)
    assert penalised - value_of_finishing() == pytest.approx(-10, abs=0.1)


def test_the_length_of_a_match_does_not_change_its_weights():
    views = Game().view, Game(play_to=50).view
    assert Champion().action_values(views[0]) == Champion().action_values(views[1])


def test_on_a_grid_that_it_has_no_weights_for_it_neither_plays_nor_values():
    view, bot = Game(columns=6).view, Champion()
    for ask in bot.act, bot.action_values, lambda view: Champion.act_many([bot], [view]):
        with pytest.raises(ValueError, match=r"no weights for these rules.*champion\.train"):
            ask(view)


@pytest.mark.parametrize("seat", [0, 1])
def test_on_the_last_turn_that_the_limit_allows_it_lowers_its_score_most(seat):
    rules = Rules(columns=4, opening="peek", turn_limit=1, powers={"7": "peek-own"})
    view = ninehole.position("? ? ? ? / (K) (A) (9) (Q)", drawn="7H", rules=rules, seat=seat)
    values = Champion().action_values(view)
    assert Champion().act(view) == Swap(7)
    assert values[Swap(7)] - values[Discard()] == pytest.approx(view.swap_gains("7H")[7], abs=0.1)
