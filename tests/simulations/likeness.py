"""Asks a bot about a sample's positions in this process, and makes copies of the samples."""

from typing import Any

from ninehole import Action, Bot, Rules, View
from ninehole._bot import create
from ninehole.rules import actions, events
from ninehole_server.model.likeness import Likeness
from ninehole_server.replay.walk import deal_again
from ninehole_server.runner.likeness import TESTS, Agreement
from ninehole_server.runner.sample_questions import BATCH, SEED_SIZE, questions_about


def agreement_of(
    kind: type[Bot], params: dict[str, Any], sample: str, rules: Rules, seats: int, whole: bool
) -> Agreement:
    """With `whole`, it is asked about every position, however little it agrees."""
    agreement = Agreement(sample)
    while agreement.batches < TESTS[sample].positions // BATCH if whole else agreement.is_open:
        for question in questions_about(sample, rules, seats, agreement.batches):
            key = bytes.fromhex(question.deal_key)
            match, bot = deal_again(rules, seats, key), create(kind, params, key[:SEED_SIZE])
            for code in actions.split(bytes.fromhex(question.moves)):
                match.play(code)
            for event in events.decode(bytes(match.logs[match.hole.seat])):
                bot.on_event(event)
            agreement.add(question, match.hole.menu.find(bot.act(match.view())))
        agreement.batches += 1
    return agreement


def likeness_of(
    kind: type[Bot], params: dict[str, Any], rules: Rules, seats: int
) -> Likeness | None:
    """What a host would find."""
    found = (agreement_of(kind, params, each, rules, seats, False).likeness for each in TESTS)
    return next(filter(None, found), None)


def with_noisy_values(kind: type[Bot], points: float) -> type[Bot]:
    """It strays only where that costs little, so it stays almost as strong."""

    def act(self: Bot, view: View) -> Action:
        values = self.action_values(view)
        return max(values, key=lambda action: values[action] + self.rng.gauss(0, points))

    return type(kind.__name__, (kind,), {"act": act})


def with_random_moves(kind: type[Bot], share: float) -> type[Bot]:
    def act(self: Bot, view: View) -> Action:
        if self.rng.random() < share:
            return self.rng.choice(view.legal_actions)
        return kind.act(self, view)

    return type(kind.__name__, (kind,), {"act": act})
