import copy
import pickle
from itertools import islice

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics
from hypothesis import given, settings
from hypothesis import strategies as st

from games import tables
from ninehole import Bot, IllegalMove, Knock, Rules, play_match
from ninehole.rl import GolfEnv, SingleAgentEnv, VectorEnv, number_of
from sample_bots.greedy import Greedy

ONE_HOLE = Rules(holes=1)


def at_random(env, rng):
    masks = env.action_masks()
    return (masks * (1 + rng.random(masks.shape))).argmax(1)


def as_played_by(bot):
    return lambda env, _: [number_of(view, bot.act(view)) for view in env.views()]


def steps(env, policy=at_random):
    """What each step returns, from a reset with the seed 1."""
    env.reset(seed=1)
    rng = np.random.default_rng(1)
    while True:
        yield env.step(policy(env, rng))


def history(env, count=40):
    return [(seen.tolist(), paid.tolist()) for seen, paid, *_ in islice(steps(env), count)]


@settings(max_examples=25)
@given(tables(), st.integers(0, 2**40))
def test_each_row_of_self_play_is_a_golf_env_under_any_rules(table, seed):
    rules, seats = table
    env, rng = VectorEnv(2, rules=rules, seats=seats), np.random.default_rng(seed)
    singles = [GolfEnv(rules, seats) for _ in range(2)]
    seen, info = env.reset(seed=seed)
    for row, single in enumerate(singles):
        single.reset(seed=seed + row)
    for _ in range(120):
        for row, single in enumerate(singles):
            expected = single.observe(single.agent_selection)
            assert single.agent_selection == f"seat_{info['seat'][row]}"
            assert seen[row].tobytes() == expected["observation"].tobytes()
            assert env.action_masks()[row].tolist() == expected["action_mask"].tolist()
        numbers = at_random(env, rng)
        seen, rewards, ended, cut, info = env.step(numbers)
        assert seen in env.observation_space and not cut.any() and not info["illegal"].any()
        for row, single in enumerate(singles):
            mover = single.agent_selection
            single.step(numbers[row])
            assert (rewards[row], ended[row]) == (single.rewards[mover], single.terminations[mover])
            assert info["rewards"][row].tolist() == list(single.rewards.values())
            if ended[row]:
                assert np.array_equal(info["final_obs"][row], single.observe(mover)["observation"])
                single.reset()


@pytest.mark.parametrize("remove_luck", [False, True])
@pytest.mark.parametrize(
    "rivals, preset", [("tactician", "six"), (["random", Greedy(), "champion"], "cambio")]
)
def test_each_row_against_rivals_is_a_single_agent_env(rivals, preset, remove_luck):
    rules, rng = Rules.preset(preset, holes=2, turn_limit=4), np.random.default_rng(1)
    env = VectorEnv(3, rivals, rules, remove_luck=remove_luck)
    singles = [SingleAgentEnv(rivals, rules, remove_luck=remove_luck) for _ in range(3)]
    seen, _ = env.reset(seed=[7, 3, 5])
    expected = [single.reset(seed=seed)[0] for single, seed in zip(singles, [7, 3, 5], strict=True)]
    matches = 0
    for step in range(45):
        assert np.array_equal(seen, [each["observation"] for each in expected])
        numbers = at_random(env, rng) if step % 5 else [0, 1, 2]  # Some are masked.
        seen, rewards, ended, _, info = env.step(numbers)
        for row, single in enumerate(singles):
            expected[row], reward, over, _, own = single.step(numbers[row])
            assert (reward, over) == (rewards[row], ended[row])
            assert own["illegal"] == info["illegal"][row]
            if over:
                assert np.array_equal(info["final_obs"][row], expected[row]["observation"])
                expected[row], matches = single.reset()[0], matches + 1
    assert matches >= 3


def test_a_rivals_hooks_are_called_as_in_any_match():
    diaries = []

    class Diarist(Greedy):
        def on_match_start(self, info):
            self.diary = [info]

        def on_event(self, event):
            self.diary.append(event)

        def act(self, view):
            self.diary.append(repr(view))
            return super().act(view)

        @classmethod
        def act_many(cls, bots, views):
            return [bot.act(view) for bot, view in zip(bots, views, strict=True)]

        def on_match_end(self, result):
            diaries.append([*self.diary, result])

    env = VectorEnv(4, Diarist, Rules(holes=2))
    next(ended for _, _, ended, *_ in steps(env, as_played_by(Greedy())) if ended[0])
    in_the_environment = diaries[:]

    rng = np.random.default_rng(1)
    bots = [Diarist, Greedy] if rng.integers(2) else [Greedy, Diarist]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ninehole._local.secret_from_seed", lambda _: rng.bytes(32))
        play_match(bots, rules=Rules(holes=2), seed=1)
    assert len(diaries[-1]) > 40 and diaries[-1] in in_the_environment


def test_rivals_are_asked_together_unless_a_subclass_has_its_own_act():
    sizes = []

    class Together(Bot):
        @classmethod
        def act_many(cls, bots, views):
            sizes.append(len(set(map(id, bots))))
            return (Greedy().act(view) for view in views)

    class Alone(Together):
        act = staticmethod(Greedy().act)

    expected = history(VectorEnv(8, Alone, ONE_HOLE))
    assert sizes == []
    assert history(VectorEnv(8, Together, ONE_HOLE)) == expected
    assert max(sizes) > 4


def test_two_objects_of_one_class_are_asked_apart():
    names = []

    class Named(Bot):
        def __init__(self, name):
            self.name = name

        @classmethod
        def act_many(cls, bots, views):
            names.append("".join({bot.name for bot in bots}))
            return [view.legal_actions[0] for view in views]

    history(VectorEnv(8, [Named("a"), Named("b")], ONE_HOLE), 5)
    assert set(names) == {"a", "b"}


@pytest.mark.parametrize(
    "answer, error, message",
    [
        (lambda views: 1 / 0, ZeroDivisionError, "division"),
        (lambda views: None, TypeError, "must return a list of actions, not None"),
        (lambda views: [], ValueError, "an action for each view: 0 for"),
        (lambda views: [Knock()] * len(views), IllegalMove, "knock is not legal here"),
    ],
)
def test_after_a_rivals_fault_the_agent_cannot_play_the_rivals_seat(answer, error, message):
    class Faulty(Bot):
        @classmethod
        def act_many(cls, bots, views):
            if any(view.turn for view in views):
                return answer(views)
            return [view.legal_actions[0] for view in views]

    for env, action in (VectorEnv(2, Faulty), [0, 0]), (SingleAgentEnv(Faulty), 0):
        env.reset(seed=1)
        with pytest.raises(error, match=message):
            for _ in range(20):
                env.step(action)
        with pytest.raises(ResetNeeded):
            env.step(action)
        env.reset(seed=1)
        env.step(action)


def test_what_was_returned_is_never_changed_unless_the_caller_allows_it():
    def arrays(returned):
        *others, info = returned
        return [*others, info["seat"], info["rewards"], info["action_mask"], info["illegal"]]

    env = VectorEnv(3, rules=ONE_HOLE)
    kept = [[*arrays(step), env.action_masks()] for step in islice(steps(env), 40)]
    shared = VectorEnv(3, rules=ONE_HOLE, copy=False)
    buffers = set()
    for then, step in zip(kept, steps(shared), strict=False):
        now = [*arrays(step), shared.action_masks()]
        assert all(map(np.array_equal, then, now))
        buffers.add(step[0].ctypes.data)
        for array in now:
            array.fill(1)  # Nor does the environment read what it has returned.
    assert len(buffers) == 1


@pytest.mark.parametrize("rivals", [None, "random"])
def test_a_seed_fixes_the_later_matches_and_no_seed_gives_new_ones(rivals):
    def after_two_resets(seed):
        env = VectorEnv(8, rivals, "cambio")
        return [env.reset(seed=seed)[0].tolist(), env.reset()[0].tolist()]

    first, second = after_two_resets(np.int64(4))
    assert first != second and after_two_resets(4) == [first, second]
    assert after_two_resets(None) != after_two_resets(None)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("rivals", [None, "random"])
def test_a_copy_plays_on_as_the_original_does(rivals, duplicate):
    env = VectorEnv(2, rivals, ONE_HOLE, remove_luck=True)
    history(env, 5)
    twin = duplicate(env)
    for _ in range(40):
        numbers = env.action_masks()[:, ::-1].argmax(1)
        assert all(map(np.array_equal, env.step(15 - numbers)[:3], twin.step(15 - numbers)[:3]))


def test_gymnasiums_wrappers_count_its_episodes():
    env = DictInfoToList(RecordEpisodeStatistics(VectorEnv(2, "greedy", ONE_HOLE)))
    lengths = []
    for number, step in enumerate(steps(env, lambda env, rng: at_random(env.unwrapped, rng)), 1):
        _, rewards, ended, _, infos = step
        if ended[0]:
            lengths.append(infos[0]["episode"]["l"])
            assert infos[0]["episode"]["r"] == rewards[0] and sum(lengths) == number
        if len(lengths) == 2:
            break


@pytest.mark.parametrize(
    "numbers, error, message",
    [
        ([4], ValueError, r"each of the 2 matches, not an array of int64 with the shape \(1,\)"),
        ([4.0, 5.0], ValueError, "not an array of float64"),
        ([4, 16], IllegalMove, "row 1: there is no action 16: they run from 0 to 15"),
        ([-1, 4], IllegalMove, "row 0: there is no action -1"),
    ],
)
def test_wrong_numbers_are_refused_and_change_nothing(numbers, error, message):
    env, other = VectorEnv(2), VectorEnv(2)
    with pytest.raises(ResetNeeded):
        env.step([4, 5])
    env.reset(seed=1)
    other.reset(seed=1)
    with pytest.raises(error, match=message):
        env.step(numbers)
    assert np.array_equal(env.step(np.uint8([4, 0, 5])[::2])[0], other.step([4, 5])[0])


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: VectorEnv(0), "num_envs is the number of matches"),
        (lambda: VectorEnv("greedy"), "num_envs is the number of matches"),
        (lambda: VectorEnv(1, "tactican"), 'unknown sample "tactican". Did you mean "tactician"'),
        (lambda: VectorEnv(1, "javascript"), 'unknown sample "javascript"'),
        (lambda: VectorEnv(1, 3), "a rival is a sample's name"),
        (lambda: VectorEnv(1, []), "2 to 8 seats, not 1"),
        (lambda: VectorEnv(1, "greedy", seats=3), "seats is 3, but the agent and rivals fill 2"),
        (lambda: VectorEnv(1, rules=Greedy), "rules is a Rules or a preset's name"),
        (lambda: VectorEnv(1, render_mode="human"), 'must be None or "ansi"'),
        (lambda: VectorEnv(2).reset(seed=[1]), "seed is a whole number or 2 of them"),
    ],
)
def test_a_wrong_setting_is_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


@pytest.mark.parametrize(
    "name", ["random", "greedy", "counter", "Tactician", "montecarlo", "champion"]
)
def test_every_sample_can_be_named(name):
    (kind,) = SingleAgentEnv(name)._rivals._bots
    assert kind.__name__.lower() == name.lower()
