"""Slows play down for an audience."""

from typing import Literal

SLOWEST = 60.0  # Seconds a move.
_FASTEST = 0.01
_PAUSES_AFTER_A_HOLE = 4


class Pacer:
    """With `seconds`, that long passes between one answer and the next request."""

    def __init__(self, seconds: float = 0.0) -> None:
        self.seconds = seconds
        self.paused = False
        self.skipping: Literal["match", "step"] | None = None
        """Play goes at full speed until the present match, or step of the schedule, is over."""
        self._next_move_at = 0.0

    @property
    def one_table(self) -> bool:
        """Spectators can follow only one at a time."""
        return bool(self.seconds) and self.skipping != "step"

    def holds_back(self, now: float) -> bool:
        return self.paused or (self.skipping is None and now < self._next_move_at)

    def speed_up(self, times: float) -> None:
        self.seconds = max(_FASTEST, min(SLOWEST, self.seconds / times))
        self._next_move_at = 0.0

    def note_answer(self, now: float, hole_ended: bool) -> None:
        self._next_move_at = now + self.seconds * (_PAUSES_AFTER_A_HOLE if hole_ended else 1)

    def note_result(self) -> None:
        if self.skipping == "match":
            self.skipping = None

    def note_new_step(self) -> None:
        self.skipping = None
