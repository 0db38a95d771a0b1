"""Takes a bot out of a Jupyter notebook, without running it.

A notebook also installs packages, plays duels and draws plots. So only the bot's classes are kept,
with the statements that define or change something which they use.
"""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ninehole._sources import parse
from ninehole_server.util.errors import InputError

MAX_NOTEBOOK = 32 << 20
_WRITEFILE = re.compile(r"%%(?:writefile|file) +(-a +)?(?:\./)?([\w -]+\.\w+) *\n")
_RUNS_ITS_CELL = re.compile(r"%%(?:time|capture)\b.*")
_MAGIC = re.compile(r"^([ \t]*)(?:[%!?]{1,2}[A-Za-z].*|\w+ *= *[%!].*|[\w.]+\?\??)$", re.MULTILINE)
_BOT_CLASS = re.compile(r"^class +\w+ *\(.*Bot\b", re.MULTILINE)


@dataclass(frozen=True)
class _Statement:
    cell: int
    node: ast.stmt
    lines: range


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def files_of_notebook(notebook: Path) -> dict[str, bytes]:
    """Its code as a Python file, which comes first, and the files that its cells would write."""
    cells, written = {}, dict[str, str]()
    for number, source in _code_cells(notebook):
        if found := _WRITEFILE.match(source):
            before = written.get(found[2], "") if found[1] else ""
            written[found[2]] = f"{before}{source[found.end() :]}\n"
        elif not source.startswith("%%") or _RUNS_ITS_CELL.match(source):
            code = source if _tree(source) else _MAGIC.sub(r"\1pass", source)
            cells[number] = code if _tree(code) or _BOT_CLASS.search(code) else ""
    own = re.sub(r"\W", "_", notebook.stem) + "_ipynb.py"
    try:
        files = {own: _needed_code(cells)} | written
    except RecursionError:
        raise InputError(f"{notebook} has code that is nested too deeply") from None
    return {name: code.encode(errors="replace") for name, code in files.items()}


def _code_cells(notebook: Path) -> list[tuple[int, str]]:
    if notebook.stat().st_size > MAX_NOTEBOOK:
        limit = f"the limit of {MAX_NOTEBOOK >> 20} MiB"
        raise InputError(f"{notebook} is larger than {limit}. Clear its outputs")
    try:
        return [
            (number, re.sub(r"\r\n?", "\n", "".join(cell["source"])).lstrip("\n"))
            for number, cell in enumerate(json.loads(notebook.read_bytes())["cells"], start=1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{notebook} is damaged, or is not a Jupyter notebook") from None


def _tree(code: str) -> ast.Module | None:
    return parse(code.encode(errors="replace"))


def _needed_code(cells: dict[int, str]) -> str:
    """A cell with a syntax error is kept whole, so that loading it shows the error."""
    trees = {cell: _tree(code) for cell, code in cells.items()}
    statements = [
        _Statement(cell, node, range(_first_line(node) - 1, node.end_lineno or 0))
        for cell, tree in trees.items()
        for node in (tree.body if tree else ())
    ]
    lines: dict[int, set[int]] = {cell: set() for cell in cells}
    future = []
    for statement in _needed(statements):
        if isinstance(statement.node, ast.ImportFrom) and statement.node.module == "__future__":
            future.append(f"{ast.unparse(statement.node)}\n")
        else:
            lines[statement.cell].update(statement.lines)
    parts = []
    for cell, code in cells.items():
        kept = [
            line for n, line in enumerate(code.split("\n")) if n in lines[cell] or not trees[cell]
        ]
        parts += [f"# Cell {cell}", *kept, ""] if kept else []
    return "".join(future) + "\n".join(parts)


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _needed(statements: list[_Statement]) -> list[_Statement]:
    nodes = [statement.node for statement in statements]
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    bots = {"Bot"}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("sample_bots"):
            bots |= {alias.asname or alias.name for alias in node.names}
    needed = {"*"}
    for kind in classes:
        bases = {name for base in kind.bases for name in re.findall(r"\w+", ast.unparse(base))}
        acts = any(isinstance(node, ast.FunctionDef) and node.name == "act" for node in kind.body)
        if bases & (bots | needed) or (acts and not bases):
            needed.add(kind.name)
    unchanging = {*functions, *(kind.name for kind in classes)}
    changes = {node: set(_changed_by(node, functions, unchanging)) for node in nodes}
    kept: set[ast.stmt] = set()
    while more := [node for node in nodes if node not in kept and changes[node] & needed]:
        kept.update(more)
        needed.update(name for node in more for name in _used_by(node))
    return [statement for statement in statements if statement.node in kept]


def _used_by(node: ast.AST) -> set[str]:
    """The names of the notebook that it uses. A function's own variables are not among them."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.FunctionDef):
        heading = (*node.decorator_list, node.args, *filter(None, [node.returns]))
        body = {name for statement in node.body for name in _used_by(statement)}
        return body - _variables_of(node) | {name for part in heading for name in _used_by(part)}
    return {name for child in ast.iter_child_nodes(node) for name in _used_by(child)}


def _variables_of(function: ast.FunctionDef) -> set[str]:
    parts = list(ast.walk(function))
    names = {part.arg for part in parts if isinstance(part, ast.arg)}
    names |= {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    return names - {name for part in parts if isinstance(part, ast.Global) for name in part.names}


def _changed_by(
    node: ast.AST, functions: dict[str, ast.FunctionDef], unchanging: set[str]
) -> Iterator[str]:
    """The names that a statement binds, or whose values it may change. `*` stands for any."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
            return
        case ast.ImportFrom("__future__"):
            yield "*"
        case ast.alias(name, asname):
            yield asname or name.partition(".")[0]
        case (
            ast.Name(ctx=ast.Store())
            | ast.Attribute(ctx=ast.Store())
            | ast.Subscript(ctx=ast.Store())
        ):
            yield _owner(node)
        case ast.Expr(ast.Call(ast.Attribute() as method)) if _owner(method) != "ninehole":
            yield _owner(method)
        case ast.Expr(ast.Call(ast.Name(name), arguments)) if name in functions:
            function, others = functions[name], {k: f for k, f in functions.items() if k != name}
            changed = {n for part in function.body for n in _changed_by(part, others, unchanging)}
            yield from changed - _variables_of(function)
            for parameter, argument in zip(function.args.args, arguments, strict=False):
                if parameter.arg in changed and _owner(argument) not in unchanging:
                    yield _owner(argument)
        case ast.comprehension():
            return
    for child in ast.iter_child_nodes(node):
        yield from _changed_by(child, functions, unchanging)


def _owner(node: ast.AST) -> str:
    """For `table[0].size`, it is `table`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
