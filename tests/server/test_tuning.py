import json
from pathlib import Path

import numpy as np
import pytest

from ninehole_server.config.flags import Flags
from ninehole_server.formats import format_of
from ninehole_server.model.spaces import Choices, Range, params_at
from ninehole_server.plans.practice import plan_tuning
from ninehole_server.plans.spaces import read_space
from ninehole_server.ratings.effects import effects_of
from ninehole_server.ratings.optimiser import Optimiser
from ninehole_server.util.errors import InputError


@pytest.mark.parametrize(
    "given, expected",
    [
        (["a=0..8"], Range(0, 8)),
        ([" a = -1.5 .. 2 "], Range(-1.5, 2.0)),
        (["a=1e-3..0.5"], Range(0.001, 0.5)),
        (["a=1,2,5"], Choices([1, 2, 5])),
        (["a=bold, shy,"], Choices(["bold", "shy"])),
        (["a=True,false"], Choices([True, False])),
        (['a="x,y","../z"'], Choices(["x,y", "../z"])),
        ({"a": (np.int64(0), 8)}, Range(0, 8)),
        ({"a": range(3, 6)}, Range(3, 5)),
        ({"a": [0, 8]}, Choices([0, 8])),
        ({"a": "0..8"}, Range(0, 8)),
    ],
)
def test_ranges_and_choices_are_read_as_people_write_them(given, expected):
    assert repr(read_space(given)) == repr({"a": expected})


@pytest.mark.parametrize(
    "given, reason",
    [
        ([], "say what to tune"),
        (["a"], "NAME=LOW..HIGH"),
        (["a=3"], "at least two choices"),
        (["a=0-8"], "at least two choices"),
        (["a=8..0"], "from low to high"),
        (["a=0..inf"], "between two numbers"),
        (["a=0..nan"], "between two numbers"),
        (["a=0.."], "between two numbers"),
        (["a=(0,9)"], "LOW..HIGH"),
        (["a=0..9..2"], "LOW..HIGH"),
        (["a=0...5"], "two dots"),
        (["a=0,5..1,5"], "both a range and a list"),
        (["a=0..1", "a=1..2"], "twice"),
        ({"a": list(range(21))}, "limit is 20"),
        ({"a": 3}, "must be a range"),
        ({"a": [object(), 1]}, "--param a"),
    ],
)
def test_a_param_that_cannot_be_searched_is_refused(given, reason):
    with pytest.raises(InputError, match=reason):
        read_space(given)


def test_every_whole_number_has_an_equal_share_and_floats_are_short():
    values = [Range(-1, 2).value_at([at]) for at in np.linspace(0, 1, 400)]
    assert [values.count(number) for number in (-1, 0, 1, 2)] == [100] * 4
    assert (Range(0.0, 10.0).value_at([1 / 3]), Range(0.0, 0.01).value_at([1 / 3])) == (
        3.33,
        0.00333,
    )


def test_through_noise_it_finds_the_best_params_and_which_of_them_matter():
    space = {"x": Range(0.0, 10.0), "n": Range(0, 9), "c": Choices("abc"), "salt": Range(0.0, 1.0)}
    optimiser, rng, points, scores = Optimiser(6, 16), np.random.default_rng(0), [], []

    def strength(point):
        params = params_at(space, point)
        return -0.05 * (params["x"] - 7.5) ** 2 - 0.3 * abs(params["n"] - 2) + (params["c"] == "c")

    for seed in range(24):
        points.append(optimiser.propose(seed))
        noisy = np.array(list(map(strength, points[-1]))) + rng.normal(0, 0.2, 16)
        scores.append(noisy - noisy.mean())
        optimiser.learn(points[-1], scores[-1])
    assert strength(optimiser.best) > 0.95
    x, n, c, salt = effects_of(space, points, scores, optimiser.best)
    assert [effect["significant"] for effect in (x, n, c, salt)] == [True, True, True, False]
    assert c["points"] == pytest.approx([-1, -1, 0], abs=0.2)
    assert n["matters"] == pytest.approx(2.1, abs=0.5)


@pytest.mark.parametrize("matches, rivals", [(24, 0), (200, 0), (2000, 1), (10_000, 0), (10**6, 7)])
def test_a_generation_shares_its_deals_and_the_budget_is_kept(matches, rivals):
    space, flags = {"threshold": Range(0, 9)}, Flags(database=Path("unused.db"))
    tuning = format_of(plan_tuning("greedy", ["random"] * rivals, space, matches, flags))
    assert 0.9 * matches <= tuning.most_matches() <= matches
    specs = list(tuning.matches_of(next(iter(tuning.next_step({})))))
    assert len({spec.key.deal_key for spec in specs}) == 1
    assert len({spec.key.match_id for spec in specs}) == len(specs)
    own = {json.loads(s.params[s.key.seats.index("greedy")])["threshold"] for s in specs}
    assert len(own) > 1 and own <= {*range(10)}
