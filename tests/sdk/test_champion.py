from dataclasses import replace
from random import Random

import numpy as np
import pytest

import ninehole_server as nh
from games import Game, random_move
from ninehole import Bot, Discard, Knock, Peek, Rules, Swap, Take, Trade, play_match
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole.rules.presets import PRESETS
from sample_bots.champion import Champion
from sample_bots.champion._house_rules import random_rules
from sample_bots.champion._network import Network
from sample_bots.counter import Counter
from sample_bots.tactician import Tactician
from simulations.margins import margin
from support import ROOT

HOUSE_RULES = [random_rules(Random(f"test {number}")) for number in range(8)]
ODD_RULES = [
    Rules(rows=3, columns=2, lines=["rows"]),
    Rules(values=dict.fromkeys("A23456789TJQK", 0)),
    Rules(values={"QS": 100, "2": -100}, knock=True, knock_penalty="add", penalty_points=100),
]


def one_card_each_to_go(mine, theirs, top, then=""):
    """Six-card Golf, with these five cards face up in each grid, and this top discard."""
    mine, theirs = mine.split(), theirs.split()
    stock = [card for pair in zip(mine[2:], theirs[2:], strict=True) for card in pair]
    dealt = [*mine[:2], "4C 5C 6C 7C", *theirs[:2], "TC JC", top, "QC", "8C"]
    game = Game(" ".join([*dealt, *stock, then]), decks=8).open()
    for slot in 2, 2, 3, 3, 4, 4:
        game.play(f"draw, swap {slot}")
    return game


def test_it_beats_counter():
    assert margin(Champion, Counter, "six", range(4))[0] > 2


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
    for view, action in zip(views, together, strict=True):
        values = bot.action_values(view)
        assert tuple(values) == tuple(view.legal_actions) and np.isfinite([*values.values()]).all()
        assert action == max(values, key=values.get)


def test_the_values_of_the_last_move_are_the_leads_that_it_would_leave():
    game = one_card_each_to_go("AS 3S 9S AH 3H", "QS JS TS 4H 8H", top="9D", then="5D")
    view = game.play("take, swap 5, draw").view
    leads = [gain - view.expected_score() for gain in [*view.swap_gains(view.drawn), 0]]
    leads = [view.expected_score(view.grids[0]) + lead for lead in leads]
    assert [*Champion().action_values(view).values()] == pytest.approx(leads, abs=0.01)


def test_action_values_is_optional():
    with pytest.raises(NotImplementedError, match="Bot has no action_values"):
        Bot().action_values(Game().view)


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


def test_the_api_warns_of_the_stand_in_even_with_no_progress_bar(here, caplog):
    nh.match(["champion", "greedy"], set={"columns": 4}, holes=1, progress=False)
    assert "plays as tactician" in caplog.text and "six --set columns=4" in caplog.text


def test_on_another_grid_it_plays_as_tactician_and_says_so_once(capsys):
    rules = Rules(holes=2, columns=5)
    results = [play_match([bot, Counter], rules=rules, seed=0) for bot in (Champion, Tactician)]
    assert results[0] == results[1]
    [line] = capsys.readouterr().out.splitlines()
    assert "plays as tactician" in line and "champion.train" in line
    with pytest.raises(ValueError, match=r"cannot value moves.*champion\.train"):
        Champion().action_values(Game(columns=5).view)
