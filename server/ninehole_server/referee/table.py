"""One match in play."""

from collections import deque
from collections.abc import Callable

from ninehole import _wire
from ninehole.rules.actions import CODE_SIZE, IllegalMove, split
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.scoring import find_places
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import (
    Fault,
    FaultCause,
    Limits,
    MatchRecord,
    MatchSpec,
    MoveOutput,
)

Answer = bytes | FaultCause  # An action's code, or the reason why the bot gave none.
_ALL_MOVES = 1 << 40
_LOADED_AT_ONCE = 64  # Tables.


class Seat:
    """A place at a table. It puts itself in its player's `waiting` list when it is to move."""

    __slots__ = (
        "bank", "faults", "index", "legal_actions", "log", "log_sent", "number", "room_to_print",
        "table", "view", "waiting",
    )  # fmt: skip

    def __init__(self, table: "Table", index: int, bank: float) -> None:
        self.table, self.index = table, index
        self.log = table.match.logs[index] if table.match.logs else None
        self.log_sent = 0  # In bytes.
        self.number = 0  # The table's number on the player's stream, once it has been announced.
        self.faults = 0
        self.room_to_print = _wire.MAX_PRINTED_A_MATCH
        self.bank = bank  # Seconds left for slow moves.
        self.waiting: list[Seat] = []
        # Of its latest request. They are made right after a move, while the table is in the
        # processor's cache, which saves more time than the move takes.
        self.view = self.legal_actions = b""

    def take_view(self) -> bytes:
        """Freeing it now is quicker than later. It is made anew if the request is sent again."""
        view, self.view = self.view, b""
        return view or self.table.match.hole.view_of(self.index)._data

    def take_events(self) -> bytes:
        """The events that have not been sent yet. They now count as sent."""
        if self.log is None:
            return b""
        log = self.log  # Compiled, it is a pointer, and its slice is made with one copy.
        events = bytes(log[self.log_sent : len(self.log)])
        self.log_sent += len(events)
        return events

    def add_output(self, text: str) -> None:
        """Call this while the seat is to move."""
        if kept := text[: min(self.room_to_print, _wire.MAX_PRINTED)]:
            self.room_to_print -= len(kept)
            match = self.table.match
            self.table.output.append(
                MoveOutput(self.index, match.hole.number, match.moves_in_hole, kept)
            )


class Table:
    def __init__(
        self,
        spec: MatchSpec,
        rules: Rules,
        limits: Limits,
        on_over: Callable[["Table"], None] | None = None,
        order: int = 0,
        logged: bool = True,
    ) -> None:
        """`order` is lower for a match that is earlier in the schedule. Unless the match is
        `logged`, no seat is sent any event.
        """
        self.spec, self.order = spec, order
        self.match = Match(rules, len(spec.rng_seeds), shuffle_by(spec.key.deal_key), logged)
        self.seats = tuple([Seat(self, at, limits.time_bank) for at in range(self.match.seats)])
        self.abandoned = False
        self._max_faults = min(limits.max_faults, _ALL_MOVES)
        self.faults: list[Fault] = []
        self.output: list[MoveOutput] = []
        self._on_over = on_over
        self._ask_until = len(spec.initial_moves) + CODE_SIZE * (spec.moves_asked or _ALL_MOVES)
        """The length of `match.moves` at which bots stop being asked."""
        for code in split(spec.initial_moves):
            self.match.play(code)

    def prompt(self) -> None:
        """Ask for the next move, first playing any that belong to seats that have forfeited."""
        match = self.match
        while not match.over:
            seat = self.seats[match.hole.seat]
            if seat.faults < self._max_faults and len(match.moves) < self._ask_until:
                seat.view, seat.legal_actions = match.hole.observe(), match.hole.menu.codes
                seat.waiting.append(seat)
                return
            match.play(match.hole.default_move())
        if self._on_over:
            self._on_over(self)

    def play(self, answer: Answer) -> None:
        """Make the move of the seat that was asked, or the default move after a fault."""
        if self.abandoned:
            return None
        match = self.match
        if isinstance(answer, bytes):
            try:
                match.play(answer)
            except IllegalMove as error:
                return self.play(FaultCause("illegal", str(error)))
        else:
            hole = match.hole
            self.faults.append(Fault(hole.seat, hole.number, match.moves_in_hole, answer))
            self.seats[hole.seat].faults += 1
            match.play(hole.default_move())
        return self.prompt()

    def record(self) -> MatchRecord:
        totals = self.match.totals
        forfeits = tuple([s.index for s in self.seats if s.faults >= self._max_faults])
        return MatchRecord(
            key=self.spec.key,
            moves=bytes(self.match.moves),
            totals=totals,
            places=find_places(totals, forfeits),
            forfeits=forfeits,
            faults=tuple(self.faults),
            holes=len(self.match.scores),
            output=tuple(self.output),
        )


def play_answers(asked: deque[Seat], answers: list[Answer]) -> None:
    """The answers are those of the first seats, which leave the queue."""
    next_seat = asked.popleft
    for first in range(0, len(answers), _LOADED_AT_ONCE):
        some = answers[first : first + _LOADED_AT_ONCE]
        seats = [next_seat() for _ in some]
        _load_into_cache(seats)
        for at in range(len(seats)):
            seat = seats[at]
            seat.table.play(some[at])


def _load_into_cache(seats: list[Seat]) -> int:
    """Read a little of each part that a move needs. The sum that is returned has no meaning.

    Waiting for memory takes longer than a move. In a loop as short as this one, the processor
    waits for many tables at once.
    """
    total = 0
    for seat in seats:
        match = seat.table.match
        data = match.hole.cards._data
        total += data[0] + data[len(data) // 2] + data[-1] + len(match.moves)
        for other in seat.table.seats:
            total += other.faults
    return total


def unannounced(seats: list[Seat]) -> list[Seat]:
    return [seat for seat in seats if not seat.number]


def requests_for(seats: list[Seat], first_id: int) -> pb.PlayResponse:
    numbers, views, legal_actions, events = [], [], [], []
    for seat in seats:
        numbers.append(seat.number)
        views.append(seat.take_view())
        legal_actions.append(seat.legal_actions)
        events.append(seat.take_events())
    ids = list(range(first_id, first_id + len(seats)))
    # Given as a dict, the requests are built in place. A message would be copied.
    columns = {"tables": numbers, "views": views, "legal_actions": legal_actions, "events": events}
    return pb.PlayResponse(requests={"ids": ids, **columns})
