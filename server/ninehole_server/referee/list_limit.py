"""How many requests a player may have in one list."""

from ninehole._wire import MAX_TABLES

_SHRINK_BY = 4
_LISTS_FOR_A_MOVE_TIME = 100


class ListLimit:
    """A late list of several moves costs no fault, so its player gets shorter lists for a while.

    That while is long enough for lateness to gain at most a hundredth of the time allowed.
    """

    def __init__(self) -> None:
        self.most = MAX_TABLES
        self._lists_to_wait = 0.0

    def note_late(self, length: int, move_times: float) -> None:
        self.most = max(1, length // _SHRINK_BY)
        self._lists_to_wait += _LISTS_FOR_A_MOVE_TIME * move_times

    def note_on_time(self) -> None:
        if self._lists_to_wait > 0:
            self._lists_to_wait -= 1
        else:
            self.most = min(MAX_TABLES, 2 * self.most)
