"""What a bot may send to another process."""

import copy
import os
import pickle
import subprocess
import sys
from random import Random
from unittest.mock import patch

import pytest

from ninehole import Rules, Simulation, View
from ninehole._build import SOURCE_VARIABLE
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


def test_what_one_build_pickled_plays_on_in_the_other():
    """A bot's process pool may run on a Python that the core was not compiled for."""
    simulation = Simulation(GolfEnv("six").view("seat_0"), Random(1))
    echo = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer), sys.stdout.buffer)"
    other_build = {SOURCE_VARIABLE: "" if os.environ.get(SOURCE_VARIABLE) else "1"}
    sent = pickle.dumps((simulation, simulation.view()))
    command = [sys.executable, "-c", echo]
    twin, view = pickle.loads(
        subprocess.check_output(command, input=sent, env=os.environ | other_build)
    )
    assert view.draw_odds() == simulation.view().draw_odds()
    assert play_out(twin) == play_out(simulation)


def test_a_copy_of_a_subclass_keeps_what_it_added():
    class Node(Simulation):
        __slots__ = ("depth", "unset")

    class Named(Node):
        pass

    node = Named(GolfEnv("six").view("seat_0"), Random(1))
    node.depth, node.name = 3, "root"
    twin = copy.deepcopy(node)
    assert (type(twin), twin.depth, twin.name) == (Named, 3, "root")
    assert play_out(twin) == play_out(node)


def test_a_bots_tests_can_patch_the_view():
    with patch.object(View, "time_left", 0.01):
        assert GolfEnv("six").view("seat_0").time_left == 0.01
