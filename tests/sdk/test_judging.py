"""How a judge is asked. tests/commands/test_review.py covers its process."""

from games import Game
from ninehole import Bot, MatchInfo, events
from ninehole._judging import Questions, ask
from ninehole.rules.events import RESHUFFLED

VIEW = Game().open().view
INFO = MatchInfo(seat=0, seats=2, rules=VIEW.rules)
ASKED = [Questions(INFO, [VIEW, bytes([RESHUFFLED, 0]), VIEW, events.Reshuffled(), VIEW])] * 2


class Batched(Bot):
    """A draw is worth the events heard so far, and a take the length of the list."""

    heard = 0

    @classmethod
    def action_values_many(cls, bots, views):
        draw, take = VIEW.legal_actions
        return [{take: len(views), draw: bot.heard} for bot in bots]


def test_a_judge_is_asked_about_all_views_at_once():
    assert ask(Batched, {}, ASKED) == [[[0, 6]] * 3] * 2


def test_one_that_listens_is_asked_about_one_view_of_each_match_and_hears_nothing_early():
    class Listening(Batched):
        def on_event(self, event):
            self.heard += event == events.Reshuffled()

    assert ask(Listening, {}, ASKED) == [[[0, 2], [1, 2], [2, 2]]] * 2


def test_a_subclass_with_its_own_action_values_is_asked_by_that():
    class Changed(Batched):
        def action_values(self, view):
            return dict.fromkeys(view.legal_actions, 7)

    assert ask(Changed, {}, ASKED) == [[[7, 7]] * 3] * 2
