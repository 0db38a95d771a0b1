import os
import shlex
import subprocess
import sys
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from games import random_move, tables
from ninehole import Rules, parse_options
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole_server.runner.stand_in import champion_warning
from sample_bots.champion._choices import weigh
from sample_bots.champion._game import game_of
from sample_bots.champion._house_rules import random_rules
from sample_bots.champion._messages import PLAYS_AS_TACTICIAN
from sample_bots.champion._model import COMMON, SHAPES, Model, unpack
from sample_bots.champion._selfplay import SelfPlay
from sample_bots.champion._trial import lead_over_tactician


def untrained(rules):
    game = game_of(rules)
    return Model.untrained(game, np.random.default_rng(0)).network(game, 2)


def train(*words, code=0):
    command = [sys.executable, "-m", "sample_bots.champion.train", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done


@pytest.mark.parametrize(
    "rules",
    [
        Rules(turn_limit=12, values={"KH": -1}, jokers=4, joker_line=-7),
        Rules(turn_limit=8, rows=3, columns=4, decks=2, opening="peek"),
        Rules.preset("cambio", turn_limit=8, knock=False, flip_after_discard=True),
    ],
)
def test_an_untrained_network_values_a_swap_as_the_engine_scores_it(rules):
    match, rng = Match(for_seats(replace(rules, holes=2), 3), 3, shuffle_by(bytes(32))), Random(0)
    network, checked = untrained(rules), 0
    while not match.over:
        if (view := match.view()).drawn:
            scores = [view.expected_score(grid) for grid in view.grids]
            lead = (sum(scores) - 3 * scores[view.seat]) / 2
            [(_, choices)] = weigh(network, [view])
            gains = [*view.swap_gains(view.drawn), 0][: len(view.legal_actions)]
            assert choices.values[0] - lead == pytest.approx(gains, abs=1e-3)
            checked += 1
        match.play(random_move(match, rng, dawdle=0.7))
    assert checked > 10


def test_the_gradient_is_the_slope_of_the_error():
    rules, rng = Rules.preset("six-powers", turn_limit=3, decks=1), np.random.default_rng(1)
    features, targets, _ = SelfPlay(untrained(rules), 3, seed="").play(2)
    game, model = game_of(rules), Model.untrained(game_of(rules), rng)
    model = Model({COMMON: rng.normal(0, 0.1, model.parts[COMMON].shape)})

    def error():
        values = model.network(game, 3).values(features)
        return np.mean((values - targets) ** 2) / game.unit**2 / 2

    gradients = unpack(model.gradient(game, features, targets))
    for name in SHAPES:
        before, step = error(), rng.normal(0, 1e-8, SHAPES[name])
        unpack(model.parts[COMMON])[name] += step
        assert error() - before == pytest.approx((gradients[name] * step).sum(), rel=1e-3), name


@settings(max_examples=15)
@given(tables())
def test_self_play_and_trials_take_any_rules(table):
    rules, seats = replace(table[0], turn_limit=min(table[0].turn_limit, 3)), table[1]
    network = untrained(rules)
    features, targets, turns = SelfPlay(network, seats, seed="").play(2)
    assert turns and np.isfinite(targets).all() and np.isfinite(network.values(features)).all()
    assert np.isfinite(lead_over_tactician(network, deals=2)).all()


def test_the_command_in_a_warning_names_the_same_rules():
    rng = Random(0)
    like_cambio = replace(Rules.preset("cambio"), values={"K": 3}, powers={"7": "trade"})
    for rules in like_cambio, *(random_rules(rng) for _ in range(50)):
        warning = champion_warning("mine", PLAYS_AS_TACTICIAN, rules, 2)
        _, _, _, preset, *flags = shlex.split(warning.split(": ", 3)[-1])
        made = Rules.preset(preset, **parse_options(flags[1::2]))
        assert replace(made, decks=made.decks or 1) == replace(rules, decks=rules.decks or 1)


def test_the_warning_gives_a_command_that_repeats_and_makes_a_bot_that_needs_no_warning(here):
    house = ["--set", "columns=4", "--set", "values.K=-1", "--set", "turn_limit=2"]
    checked = here.read("check", "champion", "--holes", 1, *house)
    [warning] = [line for line in checked.splitlines() if line.startswith("Warning: champion ")]
    words = shlex.split(warning.split("sample_bots.champion.train ")[1])
    for folder in "mine", "again":
        assert "Points a hole" in train(*words, "--turns", "9", "--output", folder).stdout
    [first, second] = [dict(np.load(file)) for file in here.path.glob("*/weights/*.npz")]
    assert all(np.array_equal(first[name], second[name]) for name in first)

    done = here.run("duel", "mine", "champion", "--matches", 2, "--holes", 1, "--json", *house)
    assert [line for line in done.stderr.splitlines() if "Warning" in line] == [warning]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("six --set lines=[diagonals]", "diagonals need a square grid"),
        ("six --set rows=5 --set columns=6", "no stock is left"),
    ],
)
def test_the_trainer_refuses_with_a_reason_and_writes_nothing(here, words, message):
    [line] = train(*words.split(), code=2).stderr.splitlines()
    assert line.startswith("Error: ") and message in line
    assert not os.listdir()
