import re
import subprocess
import sys
import zlib
from itertools import cycle
from pathlib import Path
from random import Random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from pettingzoo.test import api_test, seed_test

from games import Game, tables
from ninehole import (
    Draw,
    IllegalMove,
    Pass,
    Peek,
    Rules,
    Simulation,
    Swap,
    Trade,
    View,
    play_match,
    position,
)
from ninehole.rl import GolfEnv, SingleAgentEnv, decode, encode, encode_many, number_of
from ninehole.rules.cards import RANKS
from ninehole.rules.presets import PRESETS
from sample_bots.greedy import Greedy
from support import ROOT


def allowed(view):
    return {decode(view, number): number for number in encode(view)["action_mask"].nonzero()[0]}


def alike(one, other):
    return all(np.array_equal(one[name], other[name]) for name in one)


# PettingZoo warns of this unless an environment is one of its own.
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize("preset, seats", list(zip(PRESETS, cycle(range(2, 9)))))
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


def test_play_to_appends_each_total_and_skip_flip_appends_pass():
    def seen(**options):
        rules, rivals = Rules(flip_after_discard=True, **options), ["5 5 ? / ? ? ?"] * 2
        view = position(
            "9 9 ? / ? ? ?", rivals=rivals, rules=rules, seat=1, phase="flip", totals=[-90, 20, 40]
        )
        return view, *encode(view).values()

    _, usual, usual_mask = seen()
    view, longer, mask = seen(play_to=80, skip_flip="always")
    assert list(longer) == [*usual, 0.25, 0.5, -1] and list(mask) == [*usual_mask, 1]
    assert decode(view, len(usual_mask)) == Pass()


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


def dawdling_views(rules, seats, moves):
    """The mover's view and another's. The seats mostly discard, so the stock is reshuffled."""
    env, rng = GolfEnv(rules, seats), Random(1)
    env.reset(seed=1)
    for agent in env.agent_iter(moves):
        yield from (env.view(agent), env.view(rng.choice(env.agents)))
        legal = env.observe(agent)["action_mask"].nonzero()[0].tolist() or [None]
        env.step(legal[0] if rng.random() < 0.9 else rng.choice(legal))


@pytest.mark.parametrize(
    "preset, seats, checksum",
    [("six", 2, 1423358837), ("cambio", 3, 3122068030), ("nine", 8, 4008886741)],
)
def test_the_encoding_never_changes(preset, seats, checksum):
    """Trained weights depend on it. The queens' value makes leads too great to be shown."""
    rules = Rules.preset(preset, values={"Q": 90, "A": -99}, wild_jacks=preset == "nine")
    seen = map(encode, dawdling_views(rules, seats, 900))
    arrays = [each[name] for each in seen for name in ("observation", "action_mask")]
    assert zlib.crc32(b"".join(array.tobytes() for array in arrays)) == checksum


@settings(max_examples=15)
@given(tables())
def test_the_shares_are_those_of_the_views_own_helpers(table):
    for view in dawdling_views(*table, 150):
        unseen, odds = [card.rank for card in view.unseen()], view.draw_odds()
        expected = [unseen.count(rank) / (len(unseen) or 1) for rank in RANKS]
        expected += [sum(odds[card] for card in odds if card.rank == rank) for rank in RANKS]
        after = 9 + 4 * view.seats + 2
        assert np.allclose(encode(view)["observation"][-after - 28 : -after], expected)


def test_many_views_are_encoded_as_each_is_alone():
    views = [*dawdling_views("six", 2, 30), *dawdling_views(Rules(values={"K": 13}), 2, 30)]
    together = encode_many(views)
    for name, rows in together.items():
        alone = np.stack([encode(view)[name] for view in views])
        assert rows.dtype == alone.dtype and np.array_equal(rows, alone)
    with pytest.raises(ValueError, match="views 0 and 1 cannot share an array"):
        encode_many([views[0], GolfEnv("six-powers").view("seat_0")])
    with pytest.raises(ValueError, match="at least one view"):
        encode_many([])


@pytest.mark.parametrize(
    "seat, cut, message", [(0, 1, "too short"), (0, 99, "too short"), (2, 0, "no seat 2")]
)
def test_a_broken_view_is_refused(seat, cut, message):
    view = GolfEnv().view("seat_0")
    data = view._data[: max(0, len(view._data) - cut)]
    with pytest.raises(ValueError, match=message):
        encode(View(view.rules, 2, seat, data, view._menu))


def test_a_drawing_shows_what_the_mover_knows():
    env = GolfEnv("cambio", render_mode="ansi")
    env._match = Game("AS 2S 3S 4S  5S 6S 7S KS  9D  AC", "cambio").play("draw").match
    assert env.render().splitlines() == [
        "hole 1 of 1: seat 0 to move (drawn)",
        "stock 44, discard 9D, in hand AC",
        "seat 0, total 0",
        "   ?    ?",
        "  [3S] [4S]",
        "seat 1, total 0",
        "   ?    ?",
        "   ?    ?",
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Golf", *(f"Golf-{preset}" for preset in PRESETS)])
def test_each_gymnasium_id_passes_the_checker_and_has_a_vector_form(name):
    env = gymnasium.make(f"ninehole/{name}-v0", render_mode="ansi")
    check_env(env.unwrapped)
    seen, info = env.reset(seed=3)
    assert env.unwrapped.view().rules.powers == Rules.preset(name[5:] or "six").powers
    vector = gymnasium.make_vec(f"ninehole/{name}-v0", 2, render_mode="ansi")
    rows, infos = vector.reset(seed=3)
    assert vector.single_observation_space == env.observation_space
    assert np.array_equal(rows[0], seen) and vector.render()[0] == env.render()
    assert np.array_equal(infos["action_mask"][0], info["action_mask"])


def test_an_id_can_be_made_by_a_library_that_always_asks_for_pictures():
    with pytest.warns(UserWarning, match="rgb_array"):
        env = gymnasium.make("ninehole/Golf-v0", render_mode="rgb_array")
    assert env.render_mode is None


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


def run_without(packages, code):
    hide = f"import sys; sys.modules.update(dict.fromkeys({packages}))\n"
    return subprocess.run([sys.executable, "-c", hide + code], capture_output=True, text=True)


@pytest.mark.parametrize(
    "missing, works, fails",
    [
        ("numpy", "import ninehole", "import ninehole.rl"),
        ("gymnasium", "from ninehole.rl import encode_many", "from ninehole.rl import VectorEnv"),
        ("pettingzoo", "from ninehole.rl import VectorEnv", "from ninehole.rl import GolfEnv"),
    ],
)
def test_each_part_needs_only_its_own_packages_and_names_a_missing_one(missing, works, fails):
    done = run_without([missing], f"{works}; print(1); {fails}")
    assert done.stdout == "1\n"
    assert f'needs the "rl" extra, and {missing} is not installed' in done.stderr


def test_a_rivals_name_says_when_the_samples_are_not_installed():
    done = run_without(["sample_bots"], "import ninehole.rl as rl; rl.VectorEnv(1, 'greedy')")
    assert '"greedy" is given by name, but the sample bots are not installed' in done.stderr


def test_the_manuals_bot_plays_with_numpy_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/search-and-learning.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"```python\n# learner/(\S+)\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(code)
    subprocess.run([sys.executable, "train.py", "1"], check=True, capture_output=True)
    play = "import bot, ninehole; print(ninehole.play_match([bot.Learner] * 2, seed=1).places)"
    done = run_without(["gymnasium", "pettingzoo"], play)
    assert done.stderr == "" and done.stdout.startswith("(")


@pytest.mark.parametrize("rivals, preset", [(Greedy, "six"), ([Greedy(), "random"], "cambio")])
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
