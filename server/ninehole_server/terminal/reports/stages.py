"""A knockout's bracket, and a swiss's table of stages."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from ninehole_server.model.stages import Stage, Tie, explanations, result_word, tie_line
from ninehole_server.terminal.board.renderer import name_in, shortened
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.util.sequences import chunks

_SHORTEST_NAME = 7
_AS_ASCII = str.maketrans("─│┐┘├┬", "-|++++")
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
    """The bracket if there is room, at least from the stage in play. Or else that stage's ties."""
    if not stages or room < 2:
        return []
    begun = [stage for stage in stages if any(any(tie.bots) for tie in stage.ties)]
    for first in range(len(begun) if format == "knockout" else 0):
        for spacing in (2, 1):
            if 0 < len(tree := bracket(stages[first:], width, ascii, spacing)) <= room:
                return tree
    lines = _listed((begun or stages)[-1], width)
    if len(lines) > room:
        lines[room - 1 :] = [Text(f"  and {len(lines) - room + 1} more", "dim")]
    return lines


def bracket(stages: list[Stage], width: int, ascii: bool, spacing: int = 2) -> list[Text]:
    """Each stage is a column. In the first, there is a bot on every `spacing` lines.

    It is empty if the names would have to be too short.
    """
    longest = max(plain(name).cell_len for tie in stages[0].ties for name in tie.bots)
    digits = max(len(str(wins)) for stage in stages for tie in stage.ties for wins in tie.wins)
    around = digits + 6  # What a column holds beside the name.
    for size in range(max(_SHORTEST_NAME, longest), _SHORTEST_NAME - 1, -1):
        columns = [max(size + around, len(stage.title) + 1) for stage in stages]
        if sum(columns) + size <= width:
            break
    else:
        return []
    rows = [place * spacing for place in range(2 * len(stages[0].ties))]
    heading, lines = Text(style="dim"), [Text() for _ in range(rows[-1] + 1)]
    for stage, column in zip(stages, columns, strict=True):
        heading.append(stage.title.ljust(column))
        cells = [Text(" " * column)] * len(lines)
        spans = chunks(rows, 2)
        for tie, (top, bottom) in zip(stage.ties, spans, strict=True):
            labels = [_label(tie, side, column - around, digits) for side in (0, 1)]
            cells[top : bottom + 1] = _joined(labels, bottom - top, ascii)
        lines = [line + cell for line, cell in zip(lines, cells, strict=True)]
        rows = [(top + bottom) // 2 for top, bottom in spans]
    lines[rows[0]] += name_in(stages[-1].ties[0].winner or "?", size, "bold green")
    return [heading, *lines]


def _label(tie: Tie, side: int, size: int, digits: int) -> Text:
    name = tie.bots[side]
    if not name:
        empty = "(bye)" if any(tie.bots) else "" if tie.decided_by else "?"
        return name_in(empty, size + digits + 2, "dim")
    style = "bold" if name == tie.winner else "dim" if tie.decided_by else ""
    score = f" {tie.wins[side] if all(tie.bots) else '':>{digits}} "
    return Text.assemble(name_in(name, size, style), (score, style))


def _joined(labels: Sequence[Text], distance: int, ascii: bool) -> list[Text]:
    """The two bots of a tie, `distance` lines apart, with a line from them to the next stage."""
    joints = ["─┐  ", *[" │  "] * (distance - 1), "─┘  "]
    joints[distance // 2] = " ├─ " if distance > 1 else "─┬─ "
    texts = [labels[0], *[Text(" " * labels[0].cell_len)] * (distance - 1), labels[1]]
    return [Text.assemble(t, _drawn(joint, ascii)) for t, joint in zip(texts, joints, strict=True)]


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
