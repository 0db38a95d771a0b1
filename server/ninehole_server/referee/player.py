"""The referee's side of one bot process: its tables, its clock, and the faults when it fails.

A player stays when its process is replaced. It has one list of requests open at a time.

After losing a process, a player is unstable until it plays a match with no fault. Until then it
moves only in its earliest match, because each fault may take seconds, and only forfeits in the
earliest matches can withdraw the bot.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ninehole import _wire
from ninehole._greeting import NO_GREETING, Greeting
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import FaultCause, MatchRecord
from ninehole_server.referee import messages
from ninehole_server.referee.clock import MoveTimer
from ninehole_server.referee.list_limit import ListLimit
from ninehole_server.referee.table import Answer, Seat, play_answers, requests_for, unannounced

GRACE = 1.0  # Seconds to wait for a late answer. After that, the process counts as hung.
# A player gets as many tables as it can answer in about this long. It must be well above the round
# trip of a busy machine, or a quick bot on one table would look slow and stay there.
LIST_TIME = 0.05
# For a player that answers a whole list together: the share of the move time that a list should
# take, and how many move times it may take before the process counts as hung.
_SHARE_FOR_A_LIST, _LONGEST_LIST_TIME, _MOST_MOVE_TIMES = 0.25, 1.0, 10
_LONGEST_PASSED_OVER = 0.1  # Seconds.
_TIMES_KEPT = 5000
_ROUND_TRIP = 0.01  # Seconds. So much of a wait may be the machine's, and is not in `busy_seconds`.
_LAST_ID = 2**32 - 2 * _wire.MAX_TABLES


class Link(Protocol):
    """An open stream to a bot."""

    max_tables: int
    answers_together: bool
    greeting: Greeting

    def send(self, message: pb.PlayResponse) -> None: ...
    def close(self, why: FaultCause | None) -> None: ...


@dataclass
class _CrashSearch:
    """Finds the request that made a process die. It need not be the oldest one, because the
    process may have died with answers that it had not yet sent.

    The open requests are sent again one at a time. The fault goes to the one that fails again. If
    none does, it goes to the oldest, whose new answer is kept in `held` until that is known.
    """

    cause: FaultCause
    oldest: Seat
    untried: deque[Seat]
    held: Answer | None = None


class Player:
    def __init__(
        self,
        move_time: float,
        on_join: Callable[[], None],
        on_disconnect: Callable[[FaultCause | None], None],
        list_time: float = LIST_TIME,
        external: bool = False,
    ) -> None:
        """`on_disconnect` is told why the process must stop, or `None` if it closed the stream."""
        self.seats: dict[Seat, None] = {}
        self.external, self._list_time = external, list_time
        self.table_limit = 1
        self.answer_times: deque[float] = deque(maxlen=_TIMES_KEPT)
        self.busy_seconds = 0.0
        self.link: Link | None = None
        self.greeting = NO_GREETING
        self.listens = True
        """Whether it needs events. A remote seat always does, as its program may be replaced."""
        self.timer = MoveTimer(move_time)
        self._move_time = move_time
        self._max_tables = 0  # Until it first joins.
        self._unstable = self._answers_together = False
        self._list_limit = ListLimit()
        self._to_ask_singly: set[Seat] = set()  # They come first in `_waiting`.
        self._on_join, self._on_disconnect = on_join, on_disconnect
        self._waiting: list[Seat] = []
        self._open: deque[Seat] = deque()
        self._ends: list[pb.MatchEnd] = []
        self._missed: list[pb.MatchEnd] = []
        self._first_id = self._next_table = 1
        self._answer_time, self._wait_noted_to = list_time, 0.0
        self._crash_search: _CrashSearch | None = None
        self._pending_fault: FaultCause | None = None

    @property
    def has_room(self) -> bool:
        """This holds even with no process, or a bot that kept dying would never get a fault."""
        tables = len(self.seats)
        return tables < self._max_tables and (self._unstable or tables < self.table_limit)

    def has_room_for(self, order: int) -> bool:
        if self._unstable and self.seats and order > self._earliest().table.order:
            return False
        return self.has_room

    @property
    def awaiting_answer(self) -> bool:
        return self.link is not None and bool(self._open)

    @property
    def has_work(self) -> bool:
        if self.link is None or self._open:
            return False
        if self._crash_search:
            return True
        return bool(self._waiting) and (not self._unstable or self._earliest() in self._waiting)

    def urgency(self, now: float) -> float:
        """The share of its tables that wait for it, or 1 if it has not played for a while.

        A message costs as much as a hundred moves, and asking in this order makes the lists long.
        """
        if now - self.timer.started > _LONGEST_PASSED_OVER:
            return 1.0
        return len(self._waiting) / max(1, len(self.seats))

    def add_seat(self, seat: Seat) -> None:
        self.seats[seat] = None
        seat.waiting = self._waiting

    def remove_seat(self, seat: Seat, record: MatchRecord | None) -> None:
        """The match is over. If it was abandoned, there is no record."""
        del self.seats[seat]
        self._to_ask_singly.discard(seat)
        if record and not seat.faults:
            self._unstable = False
        if record is None and seat in self._waiting:
            self._waiting.remove(seat)
        if seat.number:
            self._ends.append(messages.match_end(seat, record, with_names=self.external))
        elif self.external and record:
            self._missed.append(messages.match_end(seat, record, with_names=True))

    def ask(self, now: float) -> None:
        """Send the requests that are waiting."""
        if self._crash_search:
            seats = [self._crash_search.untried.popleft()]
        elif self._unstable:
            seats = [self._earliest()]
            self._waiting.remove(seats[0])
        else:
            count = 1 if self._waiting[0] in self._to_ask_singly else self._list_limit.most
            seats = self._waiting[:count]
            del self._waiting[:count]
        self._to_ask_singly.discard(seats[0])
        if self._first_id > _LAST_ID:
            self._first_id = 1
        starts = [self._start_message(seat) for seat in unannounced(seats)]
        message = requests_for(seats, self._first_id)
        message.starts.extend(starts)
        message.ends.extend(self._ends)
        self._open.extend(seats)
        self.timer.start(now)
        self._wait_noted_to = now + _ROUND_TRIP
        self._send(message)

    def play_pending_fault(self) -> None:
        """If a process died between moves, the fault goes to the player's next move."""
        if self._pending_fault and self._waiting:
            cause, self._pending_fault = self._pending_fault, None
            self._waiting.pop(0).table.play(cause)

    def send_results(self) -> None:
        """Send the results of finished matches, unless a coming request will carry them."""
        if (self._ends or self._missed) and self.link and not (self._open or self._waiting):
            self._send(pb.PlayResponse(ends=self._ends))

    def receive(self, message: pb.Answers, now: float) -> None:
        answers = messages.read_answers(message, self._first_id, len(self._open))
        if not answers:
            return
        for printed in message.printed:
            self._open[printed.id - self._first_id].add_output(printed.text)
        timer, slow = self.timer, message.held_up_by - self._first_id
        slow = slow if 0 <= slow <= len(answers) and slow < len(self._open) else 0
        self._first_id += len(answers)
        self._note_wait(now)
        self._update_table_limit((now - timer.started) / len(answers))
        if self._answers_together and len(self._open) > 1 and timer.overrun:
            self._list_limit.note_late(len(self._open), (now - timer.started) / self._move_time)
            self._ask_again_singly(answers)
            timer.start(now)
            return
        if len(answers) == len(self._open) and not timer.overrun:
            self._list_limit.note_on_time()
        if slow < len(answers):  # Otherwise the slow move is still open, and its clock runs on.
            seat = self._open[slow]
            if timer.overrun > seat.bank:
                answers[slow] = timer.timeout(seat.bank)
            seat.bank = max(0.0, seat.bank - timer.overrun)
            timer.start(now)
        if self._crash_search:
            self._continue_search(self._crash_search, self._open.popleft(), answers[0])
            return
        play_answers(self._open, answers)

    def check_clock(self, now: float) -> None:
        if self.awaiting_answer:
            self.timer.tick(now)
            self._note_wait(now)
            bank = self._open[0].bank
            allowed = bank + GRACE
            if self._answers_together and len(self._open) > 1:
                allowed += (min(len(self._open), _MOST_MOVE_TIMES) - 1) * self._move_time
            if self.timer.overrun > allowed:
                self.drop(self.timer.timeout(bank, hung=True))

    # Connecting and disconnecting

    def attach(self, link: Link, listens: bool = True) -> None:
        self.listens = listens or self.external
        self.link, self._max_tables, self.greeting = link, link.max_tables, link.greeting
        self._answers_together = link.answers_together
        if link.answers_together:  # A call may cost as much for one request as for a hundred.
            share = min(self._move_time * _SHARE_FOR_A_LIST, _LONGEST_LIST_TIME)
            self._list_time = max(self._list_time, share)
        self._on_join()

    def drop(self, why: FaultCause | None) -> None:
        """Stop listening to the process. `charge` must follow before another is attached."""
        if self.link:
            self.link.close(why)
            self.link = None
            self._on_disconnect(why)

    def charge(self, cause: FaultCause) -> None:
        """The process is gone. That costs one fault, and the next one is sent everything again."""
        unanswered, self._open = self._open, deque()
        self._first_id += len(unanswered)
        self._missed += (end for end in self._ends if end.id)
        self._ends = []
        self._answer_time, self.table_limit, self._unstable = self._list_time, 1, True
        for seat in (*self.seats, *unanswered):
            seat.number = seat.log_sent = 0

        if search := self._crash_search:
            self._crash_search = None
            untried = (seat for seat in search.untried if not seat.table.abandoned)
            self._waiting.extend(seat for seat in untried if seat is not search.oldest)
            if not unanswered:
                _play_fault(search.oldest, search.cause)
            elif search.held is not None:
                search.oldest.table.play(search.held)
        if len(unanswered) > 1:
            self._crash_search = _CrashSearch(cause, unanswered[0], unanswered)
        elif unanswered:
            _play_fault(unanswered[0], cause)
        elif self.seats:
            self._pending_fault = cause

    def _note_wait(self, now: float) -> None:
        if now > self._wait_noted_to:
            self.busy_seconds += now - self._wait_noted_to
            self._wait_noted_to = now

    def _ask_again_singly(self, answers: list[Answer]) -> None:
        """A late list does not tell which of its moves was slow. Its failures still count."""
        again = []
        for answer in answers:
            seat = self._open.popleft()
            if isinstance(answer, FaultCause):
                seat.table.play(answer)
            elif not seat.table.abandoned:
                again.append(seat)
        self._waiting[:0] = again
        self._to_ask_singly.update(again)

    def _earliest(self) -> Seat:
        return min(self.seats, key=lambda seat: seat.table.order)

    def _continue_search(self, search: _CrashSearch, seat: Seat, answer: Answer) -> None:
        if seat is search.oldest:
            search.held = answer
        else:
            seat.table.play(answer)
        if not search.untried:
            self._crash_search = None
            _play_fault(search.oldest, search.cause)

    def _start_message(self, seat: Seat) -> pb.MatchStart:
        seat.number = self._next_table
        self._next_table += 1
        return messages.match_start(seat, self._move_time)

    def _send(self, message: pb.PlayResponse) -> None:
        assert self.link
        message.missed.extend(self._missed)
        self._ends, self._missed = [], []
        self.link.send(message)

    def _update_table_limit(self, answer_time: float) -> None:
        """A slow bot gets few tables, so that its matches finish one by one."""
        self.answer_times.append(answer_time)
        self._answer_time += (answer_time - self._answer_time) / 4
        self.table_limit = max(1, int(self._list_time / (self._answer_time + 1e-9)))


def _play_fault(seat: Seat, cause: FaultCause) -> None:
    if cause.kind == "timeout":
        seat.bank = 0.0
    seat.table.play(cause)
