"""A knockout's bracket, and a swiss's table of stages."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from ninehole_server.model.stages import Stage, explanations, result_word, tie_line
from ninehole_server.terminal.board.renderer import name_in, shortened
from ninehole_server.terminal.console import make_table, plain, say

_SHORTEST_NAME = 7
_AS_ASCII = str.maketrans("─│┐┘├", "-|+++")
_RESULTS = {"won": ("W", "green"), "lost": ("L", ""), "level": ("=", ""), "": (" ", "dim")}


def show_stages(console: Console, format: str, stages: list[Stage], order: Sequence[str]) -> None:
    """`order` has the bots' names, as in the standings."""
    say(console)
    if format == "swiss":
        headings = [">#", "Bot", *(stage.title for stage in stages)]
        rows = (
            [n, plain(bot), *_swiss_cells(bot, stages, order)] for n, bot in enumerate(order, 1)
        )
        console.print(make_table(headings, rows))
        say(console, "W 6-4 #3 is a win by 6 matches to 4 against the bot in row 3.", "dim")
    else:
        tree = bracket(stages, console.width, console.options.ascii_only)
        for line in tree or [line for stage in stages for line in _listed(stage, console.width)]:
            line.rstrip()
            console.print(line, soft_wrap=True)
    for explanation in explanations(stages):
        say(console, explanation)


def live_lines(format: str, stages: list[Stage], width: int, room: int, ascii: bool) -> list[Text]:
    """The whole bracket if there is room for it, or else the stage in play."""
    if not stages or room < 2:
        return []
    if format == "knockout" and 0 < len(tree := bracket(stages, width, ascii)) <= room:
        return tree
    begun = [stage for stage in stages if any(any(tie.bots) for tie in stage.ties)]
    lines = _listed((begun or stages)[-1], width)
    if len(lines) > room:
        lines[room - 1 :] = [Text(f"  and {len(lines) - room + 1} more", "dim")]
    return lines


def bracket(stages: list[Stage], width: int, ascii: bool) -> list[Text]:
    """Each stage is a column. It is empty if the names would have to be too short."""
    names = [plain(name).cell_len for tie in stages[0].ties for name in tie.bots]
    digits = max(len(str(wins)) for stage in stages for tie in stage.ties for wins in tie.wins)
    around = digits + 5  # What a column holds beside the name.
    room = (width - len(stages) * around) // (len(stages) + 1) - 1
    if room < _SHORTEST_NAME:
        return []
    size = min(room, max(_SHORTEST_NAME, *names))
    lines = [Text() for _ in range(4 * len(stages[0].ties) - 1)]
    heading = Text(style="dim")
    for number, stage in enumerate(stages):
        heading += shortened(stage.title, size + around).append(" ")
        cells = [Text(" " * (size + around + 1))] * len(lines)
        for at, tie in enumerate(stage.ties):
            middle, reach = (2 * at + 1) * (2 << number) - 1, 1 << number
            for row in range(middle - reach + 1, middle + reach):
                joint = "├─ " if row == middle else "│  "
                cells[row] = Text(" " * (size + around - 2) + _drawn(joint, ascii))
            for name, wins, side in zip(tie.bots, tie.wins, (-1, 1), strict=True):
                style = "bold" if name == tie.winner else "dim" * bool(tie.decided_by)
                empty = "(bye)" if any(tie.bots) else "?" * (not tie.decided_by)
                score = f" {wins if all(tie.bots) else '':>{digits}} "
                corner = _drawn("─┐  " if side < 0 else "─┘  ", ascii)
                label = name_in(name, size, style) if name else name_in(empty, size, "dim")
                cells[middle + side * reach] = Text.assemble(label, (score, style), corner)
        lines = [line + cell for line, cell in zip(lines, cells, strict=True)]
    lines[len(lines) // 2] += name_in(stages[-1].ties[0].winner or "?", size, "bold green")
    return [heading, *lines]


def _drawn(text: str, ascii: bool) -> str:
    return text.translate(_AS_ASCII) if ascii else text


def _listed(stage: Stage, width: int) -> list[Text]:
    ties = (shortened(f"  {tie_line(tie)}", width) for tie in stage.ties if any(tie.bots))
    return [Text(stage.title, "bold"), *ties]


def _swiss_cells(bot: str, stages: list[Stage], order: Sequence[str]) -> list[Text]:
    cells = []
    for tie in (stage.tie_of(bot) for stage in stages):
        if tie and (rival := tie.bots[1]):
            letter, style = _RESULTS[result_word(tie)]
            row = f" #{order.index(rival) + 1}" if rival in order else ""
            cells.append(Text(f"{letter} {tie.score}{row}", style))
        else:
            cells.append(Text("bye" if tie else "-", "dim"))
    return cells
