"""A duel as it is played."""

from rich.console import Console
from rich.text import Text

from ninehole_server.formats.duel import matches_a_deal
from ninehole_server.judge.use import when_to_judge
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.terminal.console import plain, say
from ninehole_server.terminal.live.progress import Quiet
from ninehole_server.terminal.reports.duels import Document, margin_line
from ninehole_server.util.text import listed

_EARLIER_BARS = 6


class DuelDisplay(Quiet):
    """On a terminal, it adds a bar for the margin's interval each time that the matches double."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._earlier: list[tuple[int, tuple[float, float, float]]] = []
        self._shown = 0
        self._next_line = 0

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        super().started(live, endpoints)
        first, second, *rivals = live.tournament.entries
        among = f", each in turn with {listed(rivals)}" if rivals else ""
        say(self.console, f"{first} against {second}{among}. A margin above 0 is for {first}.")
        if when_to_judge(live.tournament) == "always":
            say(self.console, "With --matches, a judge takes out more luck, and more time.", "dim")

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        super().saved(live, batch)
        duel = live.outcome
        assert duel
        two_deals = 2 * matches_a_deal(len(live.tournament.names))
        if duel["matches"] < two_deals or duel["matches"] == self._shown:
            return
        if self.console.is_interactive:
            self._redraw(duel)
        elif duel["matches"] >= self._next_line:  # On a pipe, a line each time that they double.
            self._next_line = 2 * duel["matches"]
            say(self.console, margin_line(duel))
        self._shown = duel["matches"]

    def _redraw(self, duel: Document) -> None:
        now = duel["matches"], (duel["margin_low"], duel["margin"], duel["margin_high"])
        rows = [*self._earlier[-_EARLIER_BARS:], now]
        if not self._earlier or duel["matches"] >= 2 * self._earlier[-1][0]:
            self._earlier.append(now)
        reach = max(abs(value) for _, values in rows[-4:] for value in values)
        width = max(11, min(61, self.console.width - 10)) // 2 * 2 + 1
        bars = [Text.assemble(f"{n:>7,} ", self._bar(values, reach, width)) for n, values in rows]
        ends = f"{-reach:+.2f}".ljust(width // 2) + "0" + f"{reach:+.2f}".rjust(width // 2)
        axis = plain(f"matches {ends}", "dim")
        self.draw("", axis, *bars, "", plain(margin_line(duel)))

    def _bar(self, values: tuple[float, float, float], reach: float, width: int) -> Text:
        half = width // 2
        low, middle, high = (half + round(half * max(-1, min(1, v / reach))) for v in values)
        line, dot, zero = "=o|" if self.console.options.ascii_only else "━●│"
        cells = [line if low <= at <= high else zero if at == half else " " for at in range(width)]
        cells[middle] = dot
        colour = "green" if values[0] > 0 else "red" if values[2] < 0 else "cyan"
        return Text("".join(cells), colour)
