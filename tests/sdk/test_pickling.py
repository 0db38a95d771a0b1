"""What a bot may send to another process."""

import pickle
from random import Random

import pytest

from ninehole import Rules, Simulation
from ninehole.rl import GolfEnv


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


def play_out(simulation):
    rng = Random(1)
    while not simulation.over:
        actions = simulation.legal_actions
        # Discarding runs the stock out, so that the reshuffles are compared too.
        simulation.play(actions[-1] if simulation.view().drawn else rng.choice(actions[:1]))
    return simulation.scores, simulation._hole.cards.pile


def test_a_view_and_a_simulation_survive_pickling():
    view = GolfEnv("six").view("seat_0")
    assert view.expected_score() == copied(view).expected_score()
    assert copied(view).legal_actions == view.legal_actions
    simulation = Simulation(view, Random(1))
    assert play_out(copied(simulation)) == play_out(simulation)


def test_a_pickled_environment_plays_on_as_the_original_does():
    original = GolfEnv(Rules(holes=2), render_mode=None)
    totals = []
    for env in (copied(original), original):
        rng = Random(1)
        while not env.terminations["seat_0"]:
            env.step(
                rng.choice(env.observe(env.agent_selection)["action_mask"].nonzero()[0].tolist())
            )
        totals.append(env.view("seat_0").totals)
    assert totals[0] == totals[1]
    with pytest.raises(ValueError, match="render_mode must be None"):
        GolfEnv(render_mode="human")
