"""The list of what a notebook's bot plays without. It is stored as comments above the code."""

import ast
from collections import defaultdict
from itertools import takewhile
from pathlib import PurePosixPath

from ninehole_server.intake.notebooks.cells import CODE_FILE, Notebook, Statement
from ninehole_server.model.bots import BotVersion
from ninehole_server.util.text import count, one_line

# Python looks for an encoding in a file's first two lines, so those hold no text of the author's.
_HEADING = "# The code that this bot needs from its notebook.\n#\n"
_MARK = "# Left out: "
_LONGEST_LINE = 60


def left_out_of(bot: BotVersion) -> list[str]:
    """Lines such as `cell 4: plt.show()`. A bot that was not a notebook has none."""
    marked = takewhile(lambda line: line.startswith(_MARK), _lines_of(bot))
    return [line.removeprefix(_MARK) for line in marked]


def loops_of(bot: BotVersion) -> list[str]:
    """Those of its notebook's loops that run when it starts, in the same form."""
    cell, loops = "", []
    for line in _lines_of(bot):
        if line.startswith("# Cell "):
            cell = line.removeprefix("# Cell ")
        elif line.startswith(("for ", "while ")):
            loops.append(f"cell {cell}: {_short(line)}")
    return loops


def _lines_of(bot: BotVersion) -> list[str]:
    for name, file in bot.files.items():
        if PurePosixPath(name).name == CODE_FILE and file.content.startswith(_HEADING.encode()):
            return file.content.decode(errors="replace").removeprefix(_HEADING).split("\n")
    return []


def as_comments(notebook: Notebook, kept: list[Statement]) -> str:
    """A line for each cell that lost something, and one for each problem."""
    lost: defaultdict[int, list[str]] = defaultdict(list)
    kept_nodes = {statement.node for statement in kept}
    for statement in sorted(notebook.statements, key=_is_import):  # An import says the least.
        is_kept = statement.node in kept_nodes
        lost[statement.cell] += statement.removed if is_kept else [statement.first_line]
    entries = [(cell, f"{_short(line)} ({why})") for cell, line, why in notebook.problems]
    for cell, lines in lost.items():
        if lines:
            first, *others = dict.fromkeys(lines)
            more = f" (and {count(len(others), 'more statement')})" if others else ""
            entries.append((cell, _short(first) + more))
    return _HEADING + "".join(f"{_MARK}cell {cell}: {text}\n" for cell, text in sorted(entries))


def _is_import(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Import | ast.ImportFrom)


def _short(line: str) -> str:
    line = line.strip()
    return one_line(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}...")
