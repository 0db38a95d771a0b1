"""Which bots are found to play like a strong sample. They are asked in this process."""

import re

import pytest

from ninehole import Rules
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.likeness import Likeness, game_key
from ninehole_server.runner.likeness import Agreement
from ninehole_server.runner.sample_questions import BATCH, Question, questions_about
from sample_bots.champion import Champion
from sample_bots.champion._weights import SHIPPED
from sample_bots.counter import Counter
from sample_bots.greedy import Greedy
from sample_bots.montecarlo import MonteCarlo
from sample_bots.starters.bot import MyBot
from sample_bots.tactician import Tactician
from simulations.likeness import likeness_of, with_noisy_values, with_random_moves
from support import ROOT

SIX = Rules()


@pytest.mark.timeout(600)  # The positions for montecarlo are slow to find.
@pytest.mark.parametrize(
    ("sample", "kind", "params"),
    [
        ("champion", with_random_moves(Champion, 0.1), {}),
        ("champion", with_noisy_values(Champion, 0.3), {}),
        ("champion", Champion, {"weights": SHIPPED / "any.npz"}),
        ("tactician", with_random_moves(Tactician, 0.1), {}),
        ("tactician", Tactician, {"hurry": 2.7, "spite": 0.2, "safe_lead": 5}),
        pytest.param("montecarlo", with_random_moves(MonteCarlo, 0.1), {}, marks=pytest.mark.slow),
    ],
)
def test_a_copy_is_marked(sample, kind, params):
    found = likeness_of(kind, params, SIX, 2)
    assert (found.sample, found.other_params) == (sample, "hurry" in params)


class Mirrored(Tactician):
    """Of two swaps that do the same, it makes the other."""

    def act(self, view):
        action = super().act(view)
        untouched = [c for c in range(3) if not (view.grid[c] or view.grid[c + 3])]
        if view.drawn and getattr(action, "slot", None) in untouched:
            return type(action)(untouched[-1] + 3)
        return action


def test_a_swap_that_does_the_same_is_the_same_move():
    assert likeness_of(Mirrored, {}, SIX, 2) == Likeness("tactician", 200, 200)


@pytest.mark.parametrize("kind", [MyBot, Greedy, Counter])
def test_a_simple_bot_is_not_marked(kind):
    assert likeness_of(kind, {}, SIX, 2) is None


def test_the_tuned_bot_of_the_tutorial_is_not_marked():
    page, defined = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), {}
    exec(re.findall(r"```python\n(# mine.py.*?)```", page, re.DOTALL)[-1], defined)
    params = {"take": 4.64, "spite": 0.506, "hurry": 1.67, "hope": 0.501, "safe_lead": 11.3}
    assert likeness_of(defined["MyBot"], params, SIX, 2) is None


def test_counter_is_not_marked_where_montecarlo_plays_as_it_does():
    assert likeness_of(Counter, {}, Rules.preset("cambio"), 2) is None


def test_a_grid_that_champion_cannot_play_still_finds_tactician():
    assert likeness_of(Tactician, {}, Rules(rows=1, columns=5, lines=[]), 3).sample == "tactician"


@pytest.mark.parametrize(
    ("same", "asked", "marked"),
    [(160, 200, True), (32, 40, False), (40, 40, True), (30, 30, False)],
)
def test_fewer_answers_must_agree_more(same, asked, marked):
    agreement, question = Agreement("champion"), Question("", "", {"01": ["champion"]})
    for number in range(asked):
        agreement.add(question, b"\1" if number < same else None)
    assert bool(agreement.likeness) == marked


def test_the_positions_repeat_whatever_has_become_of_their_files(tmp_path, monkeypatch):
    def find(cache, rules=SIX):
        monkeypatch.setenv("NINEHOLE_CACHE", str(cache))
        return questions_about.__wrapped__("tactician", rules, 2, 0)

    first = find(tmp_path)
    (file,) = tmp_path.rglob("*.json")
    assert len(first) == BATCH and find(tmp_path) == first
    file.write_text("[[")
    assert find(tmp_path) == first
    assert find(file / "no folder", Rules(holes=3)) == first


def test_a_finding_for_these_rules_comes_before_one_for_others():
    found, four = Likeness("champion", 190, 200), Rules.preset("four")
    likenesses = {game_key(SIX, 2): found, game_key(four, 2): None}
    bot = BotVersion(name="ann", params={}, files={}, origin="", likenesses=likenesses)
    assert bot.plays_like(Rules(holes=18), 2) == bot.plays_like(SIX, 3) == found
    assert bot.plays_like(four, 2) is None
