import subprocess
import sys
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from pettingzoo.test import api_test, seed_test

from games import Game, tables
from ninehole import Draw, IllegalMove, Peek, Rules, Simulation, Swap, Trade, play_match
from ninehole.rl import GolfEnv, SingleAgentEnv, decode, encode, number_of
from ninehole.rules.presets import PRESETS
from sample_bots.greedy import Greedy


def allowed(view):
    return {decode(view, number): number for number in encode(view)["action_mask"].nonzero()[0]}


def alike(one, other):
    return all(np.array_equal(one[name], other[name]) for name in one)


# PettingZoo warns of these unless an environment is one of its own, or can be drawn.
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.filterwarnings("ignore:Environment has not defined a render")
@pytest.mark.parametrize("preset, seats", list(zip(PRESETS, range(2, 9), strict=True)))
def test_it_passes_pettingzoos_own_tests(preset, seats):
    rules = Rules.preset(preset, holes=2, turn_limit=6)
    api_test(GolfEnv(rules, seats))
    seed_test(lambda: GolfEnv(rules, seats), num_cycles=20)


@settings(max_examples=20)
@given(tables())
def test_the_mask_allows_just_the_legal_actions_under_any_rules(table):
    env, rng = GolfEnv(*table), Random(0)
    env.reset(seed=0)
    assert len(env.agents) == table[1]
    for agent in env.agent_iter(40):
        numbers = allowed(env.view(agent))
        assert numbers.keys() == set(env.view(agent).legal_actions)
        other = rng.choice(env.agents)
        assert env.observation_space(other).contains(env.observe(other))
        masked_in = set(env.observe(other)["action_mask"].nonzero()[0])
        assert masked_in == (set(numbers.values()) if other == agent else set())
        env.step(rng.choice(list(numbers.values())) if numbers else None)


def test_a_seeded_episode_is_the_match_that_play_match_plays():
    rules = Rules.preset("cambio", holes=3)
    env = GolfEnv(rules, 3)
    env.reset(seed=5)
    paid = dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        _, reward, done, _, _ = env.last()
        paid[agent] += reward
        view = env.view(agent)
        env.step(None if done else allowed(view)[Greedy().act(view)])
    totals = play_match([Greedy] * 3, rules=rules, seed=5).totals
    assert list(paid.values()) == [(sum(totals) - total) / 2 - total for total in totals]


def test_episodes_after_a_seeded_one_differ_from_it_and_repeat():
    def episodes():
        env = GolfEnv("cambio")
        return [env.reset(seed) or env.observe("seat_0") for seed in (3, None)]

    (first, second), (_, again) = episodes(), episodes()
    assert alike(second, again) and not alike(first, second)


@pytest.mark.parametrize("reshuffled", [False, True])
def test_an_onlooker_learns_nothing_of_the_card_that_was_drawn(reshuffled):
    game = Game().open()
    game.idle(game.view.stock_size * reshuffled)
    hole, other = game.match.hole, game.match.hole.copy()
    other.cards.set_stock(bytes(other.cards.stock[::-1]))
    for each in (hole, other):
        each.play(each.menu.find(Draw()))
    assert not alike(encode(hole.view()), encode(other.view()))
    assert hole.view_of(1 - hole.seat)._data == other.view_of(1 - hole.seat)._data


def test_an_onlookers_view_cannot_be_searched():
    with pytest.raises(ValueError, match="seat 1 is not to move"):
        Simulation(GolfEnv().view("seat_1"), Random(0))


def test_an_agent_observes_its_own_peeked_cards_and_no_others():
    def observations(second_grid):
        env = GolfEnv("cambio")
        env._match = Game(f"AS 2S 3S 4S {second_grid} 9D", preset="cambio").match
        return env.observe("seat_0"), env.observe("seat_1")

    one, other = observations("5S 6S 7S 8S"), observations("5S 6S 7S QS")
    assert alike(one[0], other[0]) and not alike(one[1], other[1])


def test_the_layout_is_the_documented_one():
    game = Game("AS 2S 3S 4S  5S 6S 7S KS  AH 2H 3H 4H  9D  AC QC", "cambio", seats=3)
    view = game.idle().play("draw, discard").view
    cards, rest = np.split(encode(view)["observation"], [20 * 14])
    assert (view.seat, view.phase) == (1, "trade")
    assert len(rest) == 12 + 12 * 3 + 28 + 9 + 3 * 3 + 2 + 3
    assert cards.reshape(14, 20).any(axis=1).nonzero()[0].tolist() == [2, 3, 13]
    assert cards.reshape(14, 20)[3].nonzero()[0].tolist() == [12, 14, 19]
    assert rest[-23:-3].nonzero()[0].tolist() == [7, 9 + 2]
    assert [decode(view, n) for n in (25, 30, 56)] == [
        Trade(0, 2, 0),
        Trade(0, 0, 1),
        Trade(3, 0, 3),
    ]
    peeking = Game("AS 2S 3S 4S  5S 6S 7S KS  9D  AC 9C", "cambio").idle(2).view
    assert decode(peeking, 13 + 4) == Peek(0, 0)
    assert decode(Game().open().play("draw").view, 4 + 6 + 2) == Swap(2)


@pytest.mark.parametrize(
    "number, error, message",
    [
        (0, IllegalMove, "draw is not legal here"),
        (-1, IllegalMove, "there is no action -1"),
        (16, IllegalMove, "they run from 0 to 15"),
        (None, ValueError, "seat_0 is to move"),
    ],
)
def test_a_wrong_action_is_refused_and_changes_nothing(number, error, message):
    env = GolfEnv()
    before = env.observe("seat_0")
    with pytest.raises(error, match=message):
        env.step(number)
    assert alike(env.observe("seat_0"), before)


def test_the_sdk_imports_without_the_extra_and_rl_says_what_is_missing():
    code = "import sys; sys.modules['pettingzoo'] = None\n"
    code += "import ninehole; print(1); import ninehole.rl"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "1\n"
    assert 'needs the "rl" extra, and pettingzoo is not installed' in done.stderr


@pytest.mark.parametrize("rivals, preset", [(Greedy, "six"), ([Greedy(), Greedy], "cambio")])
def test_the_single_agent_environment_passes_gymnasiums_checker(rivals, preset):
    check_env(SingleAgentEnv(rivals, Rules.preset(preset, holes=2)), skip_render_check=True)


def test_a_single_agents_rewards_add_up_to_its_lead_and_actions_have_numbers():
    results, seats = [], set()

    class Rival(Greedy):
        def on_match_end(self, result):
            results.append(result)

    env = SingleAgentEnv(Rival, Rules.preset("six-powers", holes=2))
    for seed in range(6):
        env.reset(seed=seed)
        paid, over, seat = 0, False, env.view().seat
        while not over:
            action = Greedy().act(view := env.view())
            number = number_of(view, action)
            assert decode(view, number) == action and env.action_masks()[number]
            _, reward, over, _, info = env.step(number)
            paid += reward
            assert not info["illegal"]
        seats.add(seat)
        assert paid == results[seed].totals[1 - seat] - results[seed].totals[seat]
    assert seats == {0, 1}
    env.reset()
    assert env.step(0)[4]["illegal"] and env.view().face_up[env.view().seat][0]
