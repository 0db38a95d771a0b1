import json
import os
import shlex
import subprocess
import sys
from dataclasses import replace
from itertools import repeat
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from games import random_move, tables
from ninehole import Rules, parse_options
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole_server.runner.stand_in import training_command
from sample_bots.champion._choices import weigh
from sample_bots.champion._game import game_of
from sample_bots.champion._house_rules import random_rules
from sample_bots.champion._learning import learn
from sample_bots.champion._model import COMMON, SHAPES, Model, unpack
from sample_bots.champion._selfplay import SelfPlay
from sample_bots.champion._table import Table
from sample_bots.champion._trial import lead_over_tactician
from sample_bots.champion._unseen_cards import if_scored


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
        Rules(turn_limit=8, jokers=8, keep_negative=True, last_round=False, flip_turn=True),
    ],
)
def test_an_untrained_network_values_a_swap_as_the_engine_scores_it(rules):
    match, rng = Match(for_seats(replace(rules, holes=2), 3), 3, shuffle_by(bytes(32))), Random(0)
    network, checked = untrained(rules), 0
    while not match.over:
        view = match.view()
        if view.drawn and view.turn + 1 < rules.turn_limit:  # The last has no use for a network.
            scores = [view.expected_score(grid) for grid in view.grids]
            lead = (sum(scores) - 3 * scores[view.seat]) / 2
            [(_, choices)] = weigh(network, [view])
            gains = [*view.swap_gains(view.drawn), 0][: len(view.legal_actions)]
            assert choices.values[0] - lead == pytest.approx(gains, abs=1e-3)
            checked += 1
        match.play(random_move(match, rng, dawdle=0.7))
    assert checked > 10


@pytest.mark.parametrize(
    "options, grid",
    [
        ({}, "3 3 7 X / 3 3 K X"),
        ({}, "X X 5 5 / X X 5 4"),
        ({}, "9 9 9 2 / 9 9 9 2"),
        ({"wild_jacks": True}, "4 4 JS 8 / 4 JH JD 8"),
        ({"rows": 3, "columns": 3, "lines": ["columns", "rows"]}, "X X X / X 6 6 / X 6 7"),
    ],
)
def test_it_scores_sets_and_kept_negatives_as_the_engine_does(options, grid):
    rules = Rules.preset("eight", **options)
    game, codes = game_of(rules), bytes(rules._codes(grid))
    rival = bytes(rules._codes(["K"] * game.size))
    table = Table(game, 0, codes + rival, b"\1" * 2 * game.size, b"\3" * 2 * game.size)
    table.unseen, own_kind = game.copies, table.cards[0]
    [leads] = if_scored(untrained(rules), [table], [0])
    assert leads[own_kind] == pytest.approx(rules.score(["K"] * game.size) - rules.score(grid))


def test_fixed_parts_stay_and_the_number_of_processes_changes_nothing():
    rules = Rules(decks=1, turn_limit=2, flip_turn=True)
    before, *after = (Model.untrained(game_of(rules), np.random.default_rng(0)) for _ in range(3))
    for processes, model in enumerate(after, 1):
        list(learn(model, repeat((rules, 2)), 50, 1e-3, 0, fixed=[COMMON], processes=processes))
        changed = {name for name, part in model.parts.items() if (part != before.parts[name]).any()}
        assert changed == {"2x3", "flip turn"}
    assert after[0].parts["flip turn"] == pytest.approx(after[1].parts["flip turn"], abs=1e-6)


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


def test_the_command_to_train_it_names_the_same_rules():
    rng = Random(0)
    like_cambio = replace(Rules.preset("cambio"), values={"K": 3}, powers={"7": "trade"})
    for rules in like_cambio, *(random_rules(rng) for _ in range(50)):
        _, _, _, preset, *flags = shlex.split(training_command(rules, 2))
        made = Rules.preset(preset, **parse_options(flags[1::2]))
        assert replace(made, decks=made.decks or 1) == replace(rules, decks=rules.decks or 1)


def test_the_refusal_gives_a_command_that_repeats_and_makes_a_bot_that_plays(here):
    house = ["--set", "columns=6", "--set", "values.K=-1", "--set", "turn_limit=2"]
    refusal = here.run("check", "champion", "--holes", 1, *house, code=2).stderr
    words = shlex.split(refusal.split("sample_bots.champion.train ")[1])
    for folder in "mine", "again":
        assert "Points a hole" in train(*words, "--turns", "9", "--output", folder).stdout
    [first, second] = [dict(np.load(file)) for file in here.path.glob("*/weights/*.npz")]
    assert all(np.array_equal(first[name], second[name]) for name in first)

    done = here.run("duel", "mine", "greedy", "--matches", 2, "--holes", 1, "--json", *house)
    assert not any(bot["faults"] for bot in json.loads(done.stdout)["bots"])
    assert "Warning" not in done.stderr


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
