"""Takes a bot out of a Jupyter notebook, without running it.

A notebook also installs packages, plays duels and draws plots. So a statement is kept only if it
may change what the bot uses, and the file that is made lists the others.

    cells       the notebook as Python statements, and the files that its cells write
    magics      IPython's own syntax
    reports     takes plots and duels out of the statements that also do other work
    names       the names that a piece of code reads and binds
    values      the objects that a notebook makes, and which of them hold which
    libraries   what is known about other people's code
    effects     what one statement may change, and `calls` for what a call may
    selection   which statements the bot needs
    left_out    the list of the rest
"""

import ast
from itertools import groupby, islice
from pathlib import Path

from ninehole_server.intake.notebooks.cells import CODE_FILE, Notebook, Statement, read_notebook
from ninehole_server.intake.notebooks.left_out import as_comments
from ninehole_server.intake.notebooks.names import bound_by, outside_functions
from ninehole_server.intake.notebooks.selection import needed_statements
from ninehole_server.intake.notebooks.values import TooMuchCode
from ninehole_server.util.errors import InputError

_MOST_FILES = 10_000
_WRITABLE_FOLDER = """
# The notebook saves files, and in the sandbox a bot's own folder is read-only.
import os as _os, shutil as _shutil, tempfile as _tempfile
if not _os.access(".", _os.W_OK):
    _os.chdir(_shutil.copytree(".", _tempfile.mkdtemp(), dirs_exist_ok=True))"""


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def files_of_notebook(notebook: Path, with_folder: bool = False) -> dict[str, bytes]:
    """Its code as a Python file, which comes first, and the files that its cells would write.

    `with_folder` says that the files beside it are copied too, so no code need save those again.
    """
    beside = islice(notebook.parent.rglob("*"), _MOST_FILES) if with_folder else ()
    try:
        read = read_notebook(notebook)
        kept = needed_statements(read, {path.name for path in beside})
        files = {CODE_FILE: as_comments(read, kept) + _code(read, kept)} | read.files
    except (RecursionError, TooMuchCode):
        raise InputError(
            f"{notebook} has too much code, or code that is nested too deeply. "
            "Put the bot in a .py file"
        ) from None
    return {name: code.encode(errors="replace") for name, code in files.items()}


def _code(notebook: Notebook, kept: list[Statement]) -> str:
    """A bot's cell with a syntax error is kept whole, so that loading it shows the error."""
    future = [statement for statement in kept if statement.is_future_import]
    parts = [statement.code for statement in future]
    if any(statement.writes_files for statement in kept):
        parts.append(_WRITABLE_FOLDER)
    others = (statement for statement in kept if not statement.is_future_import)
    for cell, statements in groupby(others, lambda statement: statement.cell):
        parts += ["", f"# Cell {cell}", *map(_runnable, statements)]
    for cell, code in notebook.broken_bots.items():
        parts += ["", f"# Cell {cell}", code]
    return "".join(f"{part}\n" for part in parts)


def _runnable(statement: Statement) -> str:
    """A cell may use `await` outside a function, and a file may not."""
    waits = any(
        isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith) or getattr(node, "is_async", 0)
        for node in outside_functions(statement.node)
    )
    if not waits:
        return statement.code
    module = ast.parse("async def _cell(): pass\n__import__('asyncio').run(_cell())")
    function = module.body[0]
    assert isinstance(function, ast.AsyncFunctionDef)
    function.body = [statement.node]
    if names := sorted(bound_by(statement.node)):
        function.body.insert(0, ast.Global(names))
    return ast.unparse(module)
