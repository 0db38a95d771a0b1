"""A bot as a judge. The host sends a pickled list of `Questions`, and gets a line of JSON."""

import copy
import json
import math
import os
import pickle
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

from ninehole._bot import Bot, MatchInfo, create, missing_class_methods, values_together
from ninehole._errors import trace_of
from ninehole.rules import events
from ninehole.rules.actions import Action
from ninehole.rules.view import View

OPTION = "--judge"


class _BadAnswer(Exception):
    """Says what is wrong with a judge."""


class Questions(NamedTuple):
    """One seat of one match: its events, and among them the views that are to be valued."""

    info: MatchInfo
    seen: Sequence[events.Event | bytes | View]
    """Bytes are events that are decoded only if the bot listens."""

    @property
    def views(self) -> list[View]:
        return [each for each in self.seen if isinstance(each, View)]


def claim_standard_output() -> TextIO:
    """For the answers. What the bot prints then goes to standard error."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return answers


def serve(kind: type[Bot], params: Mapping[str, Any], answers: TextIO) -> None:
    """An answer is the result of `ask`, or else text that says what went wrong."""
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        asked = pickle.load(sys.stdin.buffer)
        try:
            answer = json.dumps(ask(kind, params, asked))
        except _BadAnswer as error:
            answer = json.dumps(str(error))
        except Exception as error:
            answer = json.dumps(f"it raised an exception:\n{trace_of(error)}")
        print(answer, file=answers)


def ask(
    kind: type[Bot], params: Mapping[str, Any], asked: Sequence[Questions]
) -> list[list[list[float]]]:
    """The values by match, view and legal action. Each match has a bot object of its own."""
    if problems := missing_class_methods(kind):
        raise _BadAnswer(problems[0])
    together = values_together(kind)
    if not together and kind.action_values is Bot.action_values:
        raise _BadAnswer(f"{kind.__name__} has no method action_values")
    value_many = kind.action_values_many if together else Bot.action_values_many
    method = "action_values_many" if together else "action_values"

    bots = [create(kind, copy.deepcopy(params), b"") for _ in asked]
    matches = [_views_in_turn(bot, questions) for bot, questions in zip(bots, asked, strict=True)]
    answers: list[list[list[float]]] = [[] for _ in asked]
    while due := [(at, view) for at, match in enumerate(matches) for view in next(match, [])]:
        returned = value_many([bots[at] for at, _ in due], [view for _, view in due])
        found = list(returned) if isinstance(returned, Iterable) else []
        if len(found) != len(due):
            raise _BadAnswer(f"{method} must return a list with a dict for each view")
        for (at, view), values in zip(due, found, strict=True):
            answers[at].append(_in_order(values, view, method))
    return answers


def _views_in_turn(bot: Bot, questions: Questions) -> Iterator[list[View]]:
    """A bot that listens to events is shown each view before it hears what came next."""
    bot.on_match_start(questions.info)
    if type(bot).on_event is Bot.on_event:
        yield questions.views
        return
    for each in questions.seen:
        if isinstance(each, View):
            yield [each]
        else:
            for event in events.decode(each) if isinstance(each, bytes) else [each]:
                bot.on_event(event)


def _in_order(values: Mapping[Action, float], view: View, method: str) -> list[float]:
    if not isinstance(values, Mapping):
        raise _BadAnswer(f"{method} must give a dict by action, not a {type(values).__name__}")
    actions = view.legal_actions
    if tuple(values) == actions:  # As is usual. To look each action up would take longer.
        in_order = list(values.values())
    else:
        in_order = [values.get(action, math.nan) for action in actions]
    for action, value in zip(actions, in_order, strict=True):
        if not math.isfinite(value):
            raise _BadAnswer(f'{method} gave no finite number for "{action}" in {view}')
    return list(map(float, in_order))
