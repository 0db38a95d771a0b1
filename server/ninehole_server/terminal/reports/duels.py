"""A duel as it is played, and its verdict."""

from collections.abc import Callable
from contextlib import ExitStack

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from ninehole_server.export.duels import habits_of
from ninehole_server.ratings.duel import Duel, Swing
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.terminal.live.progress import Quiet
from ninehole_server.terminal.wording import margin_line
from ninehole_server.util.text import listed

_TRAIL = 6
_HABITS = {
    "points": "Points",
    "finished": "Finished the hole",
    "lines_matched": "Pairs and lines made",
    "points_cancelled": "  points that they cancelled",
    "discards_taken": "Discards that a rival took",
    "face_down": "Cards still face down",
    "points_face_down": "  points on them",
    "points_from_knocks": "Knock penalties less bonuses",
}


def margin_so_far(duel: Duel) -> str:
    return margin_line(duel.matches, duel.margin.value, *duel.interval)


class DuelDisplay(Quiet):
    """On a terminal, a funnel: a bar for the interval each time that the matches double."""

    def __init__(self, console: Console, duel: Duel, stack: ExitStack) -> None:
        super().__init__(console)
        self._duel, self._stack = duel, stack
        self._live = Live(console=console, auto_refresh=False, transient=True)
        self._trail: list[tuple[int, tuple[float, float, float]]] = []
        self._shown = 0
        self._next_line = 0

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        super().started(live, endpoints)
        first, second, *rivals = live.tournament.entries
        among = f", each in turn with {listed(rivals)}" if rivals else ""
        say(self.console, f"{first} against {second}{among}. A margin above 0 is for {first}.")
        if self.console.is_interactive:
            self._stack.enter_context(self._live)

    def saved(self, news: Unsaved) -> None:
        super().saved(news)
        duel = self._duel
        if duel.margin.count < 2 or duel.matches == self._shown:
            return
        if self.console.is_interactive:
            self._draw()
        elif duel.matches >= self._next_line:  # On a pipe, a line each time that they double.
            self._next_line = 2 * duel.matches
            say(self.console, margin_so_far(duel))
        self._shown = duel.matches

    def _draw(self) -> None:
        duel, (low, high) = self._duel, self._duel.interval
        now = duel.matches, (low, duel.margin.value, high)
        rows = [*self._trail[-_TRAIL:], now]
        if not self._trail or duel.matches >= 2 * self._trail[-1][0]:
            self._trail.append(now)
        reach = max(abs(value) for _, values in rows[-4:] for value in values)
        width = max(11, min(61, self.console.width - 10)) // 2 * 2 + 1
        bars = [Text.assemble(f"{n:>7,} ", self._bar(values, reach, width)) for n, values in rows]
        ends = f"{-reach:+.2f}".ljust(width // 2) + "0" + f"{reach:+.2f}".rjust(width // 2)
        axis = plain(f"matches {ends}", "dim")
        self._live.update(Group("", axis, *bars, "", plain(margin_so_far(duel))), refresh=True)

    def _bar(self, values: tuple[float, float, float], reach: float, width: int) -> Text:
        half = width // 2
        low, middle, high = (half + round(half * max(-1, min(1, v / reach))) for v in values)
        line, dot, zero = "=o|" if self.console.options.ascii_only else "━●│"
        cells = [line if low <= at <= high else zero if at == half else " " for at in range(width)]
        cells[middle] = dot
        return Text(
            "".join(cells), "green" if values[0] > 0 else "red" if values[2] < 0 else "cyan"
        )


def show_verdict(console: Console, duel: Duel, see: Callable[[str, int], str]) -> None:
    """`see` gives the command that shows a hole of a match."""
    first, second = duel.names
    say(console)
    _show_habits(console, duel)
    if duel.swings:
        say(console, "\nThe deals on which they differed most, from each side:", "bold")
    for swing in duel.swings:
        _show_swing(console, duel, swing, see)
    say(console, f"\n{_verdict(duel)}", "bold")
    say(console, f"{margin_so_far(duel)}, with 95% confidence.")
    if abs(duel.raw_margin.value - duel.margin.value) >= 0.005:
        say(console, f"That is with the luck taken out. As played, {duel.raw_margin.value:+.2f}.")
    rates = f"{first} won {duel.win_rate(first):.1%} of its matches"
    rates += "" if duel.head_to_head else f", and {second} {duel.win_rate(second):.1%}"
    if gap := duel.elo_gap():
        say(
            console,
            f"{rates}, ties shared: {gap.elo:+.0f} Elo ({gap.low:+.0f} to {gap.high:+.0f}).",
        )
        if duel.wins_disagree():
            doubt = "" if gap.low > 0 or gap.high < 0 else ", though that may be chance"
            leader = first if gap.elo > 0 else second
            say(console, f"Points and wins disagree: {leader} won more{doubt}.", "yellow")
    if savings := duel.savings():
        say(console, _savings(*savings), "dim")
    elif not duel.swings:
        say(console, "The two scored alike on every deal.", "dim")


def _verdict(duel: Duel) -> str:
    within = f"{duel.equal_within:g} points a hole"
    if duel.verdict == "equal":
        return f"They are equal, to within {within}."
    if duel.verdict == "undecided":
        more = "--matches" if duel.fixed else "--max-matches"
        return f"Undecided: neither is shown to be better, nor both within {within}. Raise {more}."
    better, worse = duel.names if duel.verdict == "first" else duel.names[::-1]
    return f"{better} is better than {worse}, by about {abs(duel.margin.value):.2f} points a hole."


def _savings(in_all: float, by_luck: float) -> str:
    if by_luck <= 1:
        return "Luck explains nothing between these bots, so taking it out saved no matches."
    return f"Independent deals, with their luck left in, would need {in_all:.1f} times the matches."


def _show_habits(console: Console, duel: Duel) -> None:
    habits = [habits_of(duel, name) for name in duel.names]
    rows = [
        [label, *(f"{own[key]:{'.0%' if key == 'finished' else '.2f'}}" for own in habits)]
        for key, label in _HABITS.items()
        if key != "points_from_knocks" or duel.rules.knock
    ]
    console.print(make_table(["In an average hole", *(f">{name}" for name in duel.names)], rows))


def _show_swing(console: Console, duel: Duel, swing: Swing, see: Callable[[str, int], str]) -> None:
    winner = duel.names[swing.margin < 0]
    points = abs(swing.margin) * duel.rules.holes
    say(
        console,
        f"{winner} did {points:.0f} points a match better, most of all in hole {swing.hole + 1}:",
    )
    for match in swing.matches:
        say(console, f"  {see(match, swing.hole)}")
