"""A bot as a judge. The host sends pickled `Questions`, and gets a line of JSON for each."""

import json
import math
import os
import pickle
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TextIO

from ninehole._bot import Bot, MatchInfo, create
from ninehole._errors import trace_of
from ninehole.rules.events import Event
from ninehole.rules.view import View

OPTION = "--judge"


class Questions(NamedTuple):
    """One seat of one match: its events, and among them the views that are to be valued."""

    info: MatchInfo
    seen: Sequence[Event | View]

    @property
    def views(self) -> list[View]:
        return [each for each in self.seen if isinstance(each, View)]


def claim_standard_output() -> TextIO:
    """For the answers. What the bot prints then goes to standard error."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return answers


def serve(kind: type[Bot], params: Mapping[str, Any], answers: TextIO) -> None:
    """An answer is the values by view and legal action, or else text that says what went wrong."""
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        questions = pickle.load(sys.stdin.buffer)
        try:
            answer = _answer(create(kind, params, b""), questions)
        except Exception as error:
            answer = f"it raised an exception:\n{trace_of(error)}"
        print(json.dumps(answer), file=answers)


def _answer(bot: Bot, questions: Questions) -> list[list[float]] | str:
    if type(bot).action_values is Bot.action_values:
        return f"{type(bot).__name__} has no method action_values"
    bot.on_match_start(questions.info)
    answer = []
    for each in questions.seen:
        if not isinstance(each, View):
            bot.on_event(each)
            continue
        values = bot.action_values(each)
        if not isinstance(values, Mapping):
            return f"action_values must return a dict by action, not a {type(values).__name__}"
        for action in each.legal_actions:
            if action not in values or not math.isfinite(values[action]):
                return f'action_values gave no finite number for "{action}" in {each}'
        answer.append([float(values[action]) for action in each.legal_actions])
    return answer
