"""The matches that a bot's process is playing, with one `Bot` object for each."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from time import monotonic
from typing import Any

from ninehole import _wire
from ninehole._bot import Bot, MatchInfo, MatchResult, ask_together
from ninehole._countdown import Countdown
from ninehole._driver import Driver
from ninehole._errors import encodable, summarise, trace_of
from ninehole._printing import UNSENT
from ninehole.rules.actions import IllegalMove
from ninehole.rules.menus import Menu, menu
from ninehole.rules.view import View
from ninehole.v1 import referee_pb2 as pb

_LONG_MOVE = 0.02  # Seconds.
_Answer = bytes | pb.Failure


class Progress:
    """The answers so far to one list of requests. Another thread takes them to be sent."""

    def __init__(self, ids: list[int]) -> None:
        self.ids = ids
        self.began = monotonic()
        """When work began on the first request that has no answer yet."""
        self._actions: list[bytes] = []
        self._failures: dict[int, pb.Failure] = {}  # By place in the list.
        self._printed: dict[int, str] = {}  # Likewise.
        self._sent = self._last_long = 0

    def add(self, answer: _Answer, ended: float = 0.0) -> None:
        """`ended` is when the answer was ready, if that was not just now."""
        place, ended = len(self._actions), ended or monotonic()
        if ended - self.began > _LONG_MOVE:
            self._last_long = self.ids[place]
        self.began = ended
        if not isinstance(answer, bytes):
            answer.id = self.ids[place]
            self._failures[place], answer = answer, b""
        self._actions.append(answer)

    def add_printed(self, text: str) -> None:
        """Call this before `add`."""
        if text:
            self._printed[len(self._actions)] = text

    def take_unsent(self, most_with_text: int) -> pb.Answers | None:
        first, end = self._sent, len(self._actions)
        if first == end:
            return None
        still_on = end < len(self.ids) and monotonic() - self.began > _LONG_MOVE
        long_move = self.ids[end] if still_on else self._last_long
        with_text = sorted({at for at in [*self._failures, *self._printed] if first <= at < end})
        if len(with_text) > most_with_text:
            end, with_text = with_text[most_with_text], with_text[:most_with_text]
        self._sent = end
        return pb.Answers(
            ids=self.ids[first:end],
            actions=self._actions[first:end],
            failures=[self._failures[at] for at in with_text if at in self._failures],
            held_up_by=long_move,
            printed=[
                pb.Printed(id=self.ids[at], text=self._printed[at])
                for at in with_text
                if at in self._printed
            ],
        )


class _Table:
    def __init__(
        self, kind: type[Bot], params: Mapping[str, Any], start: pb.MatchStart, time_left: Countdown
    ) -> None:
        self.seat, self.seats = start.seat, start.seats
        self.rules = _wire.decode_rules(start.rules)
        self.move_time = start.move_time or math.inf
        self.time_left = time_left
        info = MatchInfo(seat=self.seat, seats=self.seats, rules=self.rules)
        own_params = json.loads(start.params) if start.params else params
        self.driver = Driver(kind, own_params, start.rng_seed, info)
        self._room = _wire.MAX_PRINTED_A_MATCH
        self._bot_without_events: Bot | None = None

    def bot_after(self, news: bytes) -> Bot:
        if self._bot_without_events is not None:
            return self._bot_without_events
        bot = self.driver.catch_up(news)
        if not self.driver.listens:
            self._bot_without_events = bot
        return bot

    def take_printed(self) -> str:
        text = encodable("".join(UNSENT))[: min(self._room, _wire.MAX_PRINTED)]
        self._room -= len(text)
        UNSENT.clear()
        return text

    def view(self, data: bytes, choices: Menu, now: float) -> View:
        self.time_left.end = now + self.move_time
        return View(self.rules, self.seats, self.seat, data, choices, self.time_left)


class Tables:
    """Whatever a bot raises becomes a failure, for the referee to record."""

    def __init__(self, kind: type[Bot], params: Mapping[str, Any]) -> None:
        self._kind, self._params = kind, params
        self._tables: dict[int, _Table] = {}
        self._time_left = Countdown(0.0)
        self._has_warned = False

    def start(self, start: pb.MatchStart) -> None:
        self._tables[start.table] = _Table(self._kind, self._params, start, self._time_left)

    def finish(self, end: pb.MatchEnd) -> None:
        table = self._tables.pop(end.table)
        if not end.totals:  # The match was abandoned.
            return
        try:
            result = MatchResult(totals=tuple(end.totals), places=tuple(end.places))
            table.driver.catch_up(end.events).on_match_end(result)
        except Exception as error:  # No move is left to charge it to.
            print(trace_of(error), file=sys.stderr)

    def answer_in_turn(self, requests: pb.Requests, progress: Progress) -> None:
        numbers, views = requests.tables[:], requests.views[:]
        legal_actions, events = requests.legal_actions[:], requests.events[:]
        UNSENT.clear()
        for at in range(len(numbers)):
            table, choices = self._tables[numbers[at]], menu(legal_actions[at])
            try:
                bot = table.bot_after(events[at])
                action = bot.act(table.view(views[at], choices, progress.began))
            except Exception as error:
                answer: _Answer = _failure(error)
            else:
                answer = _code_of(action, choices)
            if UNSENT:
                progress.add_printed(table.take_printed())
            progress.add(answer)

    def answer_together(
        self, requests: pb.Requests, progress: Progress, expect_more: Callable[[], None]
    ) -> None:
        """After an exception each is asked alone, so that only the right match is charged.

        `expect_more` is then called, as those answers come one by one and each has its own clock.
        """
        failures, bots, views, menus = {}, [], [], []
        UNSENT.clear()
        columns = requests.tables, requests.views, requests.legal_actions, requests.events
        for at, (number, data, legal, news) in enumerate(zip(*columns, strict=True)):
            table = self._tables[number]
            try:
                bots.append(table.bot_after(news))
            except Exception as error:
                failures[at] = _failure(error)
            else:
                menus.append(menu(legal))
                views.append(table.view(data, menus[-1], progress.began))
        try:
            answers = iter(self._act_many(bots, views, menus))
        except Exception as error:
            expect_more()
            answers = self._each_alone(bots, views, menus, table.move_time, _failure(error))
        if UNSENT and len(progress.ids) == 1:  # Of a longer list, it could be for any match.
            progress.add_printed(table.take_printed())
        for at in range(len(progress.ids)):
            progress.add(failures[at] if at in failures else next(answers))

    def _act_many(self, bots: list[Bot], views: list[View], menus: list[Menu]) -> list[_Answer]:
        actions = ask_together(self._kind, bots, views)
        return [_code_of(actions[at], menus[at]) for at in range(len(actions))]

    def _each_alone(
        self,
        bots: list[Bot],
        views: list[View],
        menus: list[Menu],
        move_time: float,
        of_list: pb.Failure,
    ) -> Iterator[_Answer]:
        if len(bots) == 1:
            yield of_list
            return
        explained = self._has_warned
        for bot, view, choices in zip(bots, views, menus, strict=True):
            self._time_left.end = monotonic() + move_time
            try:
                (answer,) = self._act_many([bot], [view], [choices])
            except Exception as error:
                answer, explained = _failure(error), True
            if bot is bots[-1] and not explained:
                self._has_warned = True
                warning = "act_many failed on a list, but on no view alone"
                print(f"{warning}:\n{of_list.trace}", file=sys.stderr)
            yield answer


def _code_of(action: object, choices: Menu) -> _Answer:
    try:
        return choices.find(action)
    except IllegalMove as error:
        detail = encodable(str(error))[: _wire.MAX_DETAIL]
        return pb.Failure(kind=pb.FAILURE_KIND_ILLEGAL, detail=detail)


def _failure(error: Exception) -> pb.Failure:
    return pb.Failure(
        kind=pb.FAILURE_KIND_ERROR,
        detail=summarise(error)[: _wire.MAX_DETAIL],
        trace=trace_of(error)[-_wire.MAX_TRACE :],
    )
