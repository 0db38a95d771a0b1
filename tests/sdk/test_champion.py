import os
import subprocess
import sys
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from games import Game, random_move, tables
from ninehole import Discard, Knock, Rules, Swap, Take, play_match
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from sample_bots.champion import Champion, _weights
from sample_bots.champion._choices import weigh_placings
from sample_bots.champion._game import game_of
from sample_bots.champion._network import Network
from sample_bots.champion._selfplay import SelfPlay
from sample_bots.champion._tables import read_views
from sample_bots.champion._trial import lead_over_tactician
from sample_bots.counter import Counter
from sample_bots.tactician import Tactician
from simulations.margins import margin

SHIPPED = ["six", "four", "nine"]


def untrained(rules):
    return Network.untrained(game_of(rules), np.random.default_rng(0))


def train(*words, code=0):
    command = [sys.executable, "-m", "sample_bots.champion.train", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done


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


@pytest.mark.parametrize("preset", SHIPPED)
def test_small_weights_ship_for_every_size_of_table(preset, capsys):
    assert (_weights.SHIPPED / f"{preset}.npz").stat().st_size < 300_000
    rules = Rules.preset(preset, holes=2)
    for seats in 2, 3, 6:
        ours = play_match([Champion] * seats, rules=rules, seed=seats)
        assert ours != play_match([Tactician] * seats, rules=rules, seed=seats)
    assert not capsys.readouterr().out


def test_it_plays_the_same_however_the_processor_rounds(monkeypatch):
    def result():
        return play_match([Champion] * 2, rules=Rules(holes=3), seed=1)

    def rounded_otherwise(network, features):
        values = exact(network, features)
        return values + rng.uniform(-1e-5, 1e-5, values.shape)

    usual, exact, rng = result(), Network.values, np.random.default_rng(0)
    monkeypatch.setattr(Network, "values", rounded_otherwise)
    assert result() == usual


@pytest.mark.parametrize("preset", SHIPPED)
def test_it_makes_the_same_moves_for_many_tables_as_for_each_alone(preset):
    rules = Rules.preset(preset, holes=1)
    matches = [Match(rules, 2 + n % 2, shuffle_by(b"%d" % n)) for n in range(6)]
    together = {(match, seat): Champion() for match in matches for seat in range(match.seats)}
    alone = {place: Champion() for place in together}
    while playing := [match for match in matches if not match.over]:
        views = [match.view() for match in playing]
        chosen = Champion.act_many([together[match, match.hole.seat] for match in playing], views)
        assert chosen == [alone[match, match.hole.seat].act(match.view()) for match in playing]
        for match, action in zip(playing, chosen, strict=True):
            match.play(match.hole.menu.find(action))


def test_a_subclass_with_its_own_act_is_asked_by_that():
    class Last(Champion):
        def act(self, view):
            return view.legal_actions[-1]

    view = Game().view
    assert Last.act_many([Last()], [view]) == [view.legal_actions[-1]] != [Champion().act(view)]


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


@pytest.mark.parametrize(
    ("rules", "remedy"),
    [(Rules(holes=2, jokers=3), "To train it"), (Rules(holes=2, powers={"8": "trade"}), "power")],
)
def test_without_weights_it_plays_as_tactician_and_says_so_once(rules, remedy, capsys):
    results = [play_match([bot, Counter], rules=rules, seed=0) for bot in (Champion, Tactician)]
    assert results[0] == results[1]
    [line] = capsys.readouterr().out.splitlines()
    assert "plays as tactician" in line and remedy in line and "champion.train" in line


@pytest.mark.parametrize(
    "rules",
    [
        Rules(turn_limit=12, values={"KH": -1}, jokers=4, joker_line=-7),
        Rules(turn_limit=8, rows=3, columns=4, decks=2, opening="peek"),
        Rules.preset("cambio", turn_limit=8, powers=dict.fromkeys([*"789TJQ", "KS", "KC"], "none")),
    ],
)
def test_an_untrained_network_values_a_swap_as_the_engine_scores_it(rules):
    match, rng = Match(replace(rules, holes=2), 3, shuffle_by(bytes(32))), Random(0)
    network, checked = untrained(rules), 0
    while not match.over:
        if (view := match.view()).drawn:
            scores = [view.expected_score(grid) for grid in view.grids]
            lead = (sum(scores) - 3 * scores[view.seat]) / 2
            values = weigh_placings(network, read_views(network.game, [view]))[:, 0]
            gains = [*view.swap_gains(view.drawn), 0]
            assert values - lead == pytest.approx(gains, abs=1e-3)
            checked += 1
        match.play(random_move(match, rng, dawdle=0.7))
    assert checked > 10


def test_the_gradients_are_the_slopes_of_the_error():
    network, rng = untrained(Rules(turn_limit=3)), np.random.default_rng(1)
    features, targets = SelfPlay(network, 3, seed=0).play(2)
    network.layers = {name: rng.normal(0, 0.2, a.shape) for name, a in network.layers.items()}

    def error():
        return np.mean((network.values(features)[0] - targets) ** 2) / network.game.unit**2 / 2

    gradients = network.gradients(features, targets)
    assert gradients.keys() == network.layers.keys()
    for name, gradient in gradients.items():
        before, step = error(), rng.normal(0, 1e-8, gradient.shape)
        network.layers[name] += step
        assert error() - before == pytest.approx((gradient * step).sum(), rel=1e-3), name


@settings(max_examples=15)
@given(tables())
def test_self_play_and_trials_take_any_rules_without_power_cards(table):
    rules, seats = replace(table[0], powers={}, turn_limit=min(table[0].turn_limit, 3)), table[1]
    network = untrained(rules)
    lessons = SelfPlay(network, seats, seed=0).play(2)
    finite = {name: np.isfinite(slope).all() for name, slope in network.gradients(*lessons).items()}
    assert finite == dict.fromkeys(network.layers, True)
    assert np.isfinite(lead_over_tactician(network, 2, deals=2)).tolist() == [True, True]


def test_training_repeats_and_makes_a_bot_that_plays_from_its_snapshot(here):
    house = ["--set", "columns=2", "--set", "values.K=-1", "--set", "turn_limit=2"]
    for folder in "mine", "again":
        assert "Points a hole" in train("six", *house, "--turns", "9", "--output", folder).stdout
    [first, second] = [dict(np.load(file)) for file in here.path.glob("*/weights/*.npz")]
    assert first["two_seats.value"].any()
    assert all(np.array_equal(first[name], second[name]) for name in first)

    here.run("run", "mine", "champion", "--rounds", 1, "--holes", 1, *house)
    logs = {bot["name"]: bot for bot in here.json("logs")["bots"]}
    assert not logs["mine"]["output"] and not logs["mine"]["faults"]
    assert "plays as tactician" in str(logs["champion"]["output"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cambio", "power cards"),
        ("six --set lines=[diagonals]", "diagonals need a square grid"),
        ("six --set jokers", "is not OPTION=VALUE"),
        ("six --set rows=5 --set columns=6", "no stock is left"),
    ],
)
def test_the_trainer_refuses_with_a_reason_and_writes_nothing(here, words, message):
    [line] = train(*words.split(), code=2).stderr.splitlines()
    assert line.startswith("Error: ") and message in line
    assert not os.listdir()


def test_weights_that_are_missing_or_pickled_are_refused(here):
    with pytest.raises(ValueError, match="there are none"):
        Champion(weights="missing")
    np.savez("pickled.npz", rules=np.array([Rules()], object))
    with pytest.raises(ValueError, match="not a file of champion's weights"):
        Champion(weights="pickled.npz")
