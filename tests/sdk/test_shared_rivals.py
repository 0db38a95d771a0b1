"""One rival object in several environments, or several seats, never mixes their matches."""

import threading
from types import SimpleNamespace

import pytest
from gymnasium.vector import SyncVectorEnv

from ninehole import Bot, Rules, play_match
from ninehole.rl import SingleAgentEnv, number_of
from sample_bots.greedy import Greedy

RULES = Rules(holes=1)


class Remembering(Bot):
    """Its moves depend on all that it has seen, which it keeps in an object of its own."""

    def __init__(self):
        self.notes = SimpleNamespace(seat=None, events=[])
        self.results = []

    def on_match_start(self, info):
        self.notes.seat = info.seat
        self.notes.events.clear()

    def on_event(self, event):
        self.notes.events.append(event)

    def act(self, view):
        assert view.seat == self.notes.seat
        choice = len(self.notes.events) + self.rng.randrange(9)
        return view.legal_actions[choice % len(view.legal_actions)]

    def on_match_end(self, result):
        self.results.append(result)


class WithALock(Remembering):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


def play_together(rivals_of_each, between_steps=lambda: None):
    envs = SyncVectorEnv([lambda r=r: SingleAgentEnv(r, RULES) for r in rivals_of_each])
    seen, history = envs.reset(seed=1)[0], []
    for _ in range(60):
        between_steps()
        seen, rewards, *_ = envs.step(seen["action_mask"].argmax(1))
        history.append((seen["observation"].tolist(), rewards.tolist()))
    assert any(any(rewards) for _, rewards in history)  # Matches have ended, and others begun.
    return history


def finish(env):
    while not env.step(number_of(env.view(), Greedy().act(env.view())))[2]:
        pass


@pytest.mark.parametrize("kind", [Remembering, WithALock])
@pytest.mark.parametrize("envs, seats", [(3, 1), (1, 3), (2, 2)])
def test_one_object_plays_as_separate_ones_would(kind, envs, seats):
    assert play_together([[kind()] * seats] * envs) == play_together([[kind] * seats] * envs)


def test_a_rival_may_play_a_whole_match_between_two_steps():
    rival = Remembering()
    interrupted = play_together([rival], lambda: play_match([rival, Greedy], rules=RULES))
    assert interrupted == play_together([Remembering])


def test_matches_that_do_not_overlap_are_played_by_the_object_itself():
    rival = Remembering()
    SingleAgentEnv(rival, RULES).reset()  # It is left unfinished.
    for env in [SingleAgentEnv(rival, RULES), SingleAgentEnv(rival, RULES)] * 2:
        env.reset()
        finish(env)
    assert len(rival.results) == 4


def test_each_match_starts_with_the_weights_as_they_have_been_trained():
    used, weights = [], [0]

    class Learner(Greedy):
        def on_match_end(self, result):
            used.append(self.weights[0])

    rival = Learner()
    rival.weights = weights
    envs = [SingleAgentEnv(rival, RULES) for _ in range(2)]
    for lesson in (1, 2):
        weights[0] = lesson
        for env in envs:
            env.reset()
        for env in envs:
            finish(env)
    assert used == [1, 1, 2, 2]


def test_the_environments_that_a_rivals_trainer_holds_are_not_copied():
    held = []

    class Learner(Greedy):
        def on_match_end(self, result):
            held.append(self.trainer.envs)

    rival = Learner()
    envs = [SingleAgentEnv(rival, RULES) for _ in range(2)]
    rival.trainer = SimpleNamespace(envs=envs)
    for env in envs * 2:
        env.reset()
    finish(envs[0])
    assert held == [envs] and held[0] is not envs
