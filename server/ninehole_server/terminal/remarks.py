"""What a replay says of a move, beside the move itself: its cost, and what its bot printed."""

from collections import defaultdict
from collections.abc import Iterable

from ninehole_server.judge.costs import WORTH_SHOWING, Mistake
from ninehole_server.judge.wording import cost_line, worth_a_line
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.replay import Frame, Viewer


class Remarks:
    def __init__(
        self, record: MatchRecord, judge: str = "", mistakes: Iterable[Mistake] = ()
    ) -> None:
        """With no `judge`, no costs are known."""
        self.judge, self.show_costs = judge, True
        self._mistakes = worth_a_line(mistakes)
        self._printed: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        for _, hole, move, text in record.output:
            self._printed[hole, move] += (f"Printed: {line}" for line in text.splitlines())

    def on_frame(self, frame: Frame, viewer: Viewer) -> list[str]:
        """A seat is shown only its own, as a rival's could tell of cards that it did not see."""
        if frame.move is None or viewer not in ("all", frame.mover):
            return []
        place = frame.hole.number, frame.move
        mistake = self._mistakes.get(place) if self.show_costs else None
        return [*self._printed.get(place, ()), *([cost_line(mistake)] if mistake else [])]

    def is_mistake(self, frame: Frame, viewer: Viewer) -> bool:
        if frame.move is None or viewer not in ("all", frame.mover):
            return False
        mistake = self._mistakes.get((frame.hole.number, frame.move))
        return mistake is not None and mistake.cost >= WORTH_SHOWING
