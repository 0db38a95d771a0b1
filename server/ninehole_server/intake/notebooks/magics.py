"""IPython's own syntax. IPython turns it into calls, and those that run Python become Python."""

import ast
import getopt
import warnings
from dataclasses import dataclass
from pathlib import PurePosixPath

from ninehole._sources import parse

# The magics that run the code which follows them, each with its options as getopt takes them.
_RUN_CODE = {"time": "", "capture": "", "prun": "D:l:rs:T:q", "timeit": "n:r:tcp:qov:"}
_LONG_CELL = 100_000  # IPython is slow to read a pasted table, which needs nothing from it.
# A magic that is alone in its cell needs no percent sign. Any other is left out as a syntax error.
_USED_WITHOUT_SIGN = {*_RUN_CODE, "cat", "cd", "conda", "env", "ls", "matplotlib", "pip", "run"}
_PLAIN_BARS = {"tqdm_notebook": "tqdm", "tnrange": "trange"}
_RUN_OPTIONS = "nidtN:b:pD:l:rs:T:em:G"


@dataclass(frozen=True)
class Magic:
    """A shell command has no `name`, and only a cell magic has a `body`."""

    first_line: str
    name: str = ""
    arguments: str = ""
    body: str | None = None


def parse_cell(source: str) -> tuple[ast.Module | None, str]:
    """Its tree, which is `None` after a syntax error, and the Python that the tree is of."""
    if len(source) > _LONG_CELL and (tree := parse(source.encode(errors="replace"))):
        return tree, source
    from IPython.core.inputtransformer2 import TransformerManager  # It is slow to import.

    try:
        with warnings.catch_warnings(action="ignore"):
            code = TransformerManager().transform_cell(_without_title(source))
    except Exception:  # IPython also takes any error here as a fault of the cell.
        return None, source
    tree, line = parse(code.encode(errors="replace")), code.strip()
    if tree is None and "\n" not in line and line.partition(" ")[0] in _USED_WITHOUT_SIGN:
        return parse_cell(f"%{line}")
    return tree, code


def _without_title(source: str) -> str:
    """Colab allows comments above a cell magic."""
    lines = source.split("\n")
    start = next((n for n, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), 0)
    return "\n".join(lines[start:]) if lines[start].startswith("%%") else source


def magic_in(node: ast.AST) -> Magic | None:
    """What was typed, if the node is a call of a method of `get_ipython()`."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
        case _:
            return None
    match method, texts:
        case "run_line_magic", [name, line]:
            return Magic(f"%{name} {line}", name, line)
        case "run_cell_magic", [name, line, body]:
            return Magic(f"%%{name} {line}", name, line, body)
        case "magic", [typed]:
            name, _, line = typed.lstrip("%").partition(" ")
            return Magic(f"%{name} {line}", name, line)
        case "system" | "getoutput", [command]:
            return Magic(f"!{command}")
    return Magic(ast.unparse(node))


def python_for(magic: Magic) -> str | None:
    """Code that does to the bot what the magic would. Most magics have none."""
    try:
        if magic.name in _RUN_CODE:
            return _code_run_by(magic)
        if magic.name == "run":
            return _import_for(magic.arguments)
    except getopt.GetoptError:
        return None
    if magic.name in ("env", "set_env"):
        name, _, value = magic.arguments.partition("=" if "=" in magic.arguments else " ")
        if value and not {"$", "{"} & set(value):
            return f"__import__('os').environ[{name.strip()!r}] = {value.strip()!r}"
    return None


def _code_run_by(magic: Magic) -> str | None:
    if magic.name == "capture":
        return magic.body
    words = magic.arguments.split()
    _, rest = getopt.getopt(words, _RUN_CODE[magic.name], ["no-raise-error"])
    line = magic.arguments.split(maxsplit=len(words) - len(rest))[-1] if rest else ""
    code = "\n".join(filter(None, [line, magic.body]))
    if magic.name != "timeit":
        return code
    # It runs the code in a function, and how often depends on the clock. Here it runs once.
    tree, _ = parse_cell(code)
    if tree is None or not tree.body:
        return None
    module = ast.parse("def _timed(): pass\n_timed()")
    function = module.body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body = tree.body
    return ast.unparse(module)


def _import_for(arguments: str) -> str | None:
    """`%run helpers.py` gives the notebook the names that the file defines."""
    _, words = getopt.getopt(arguments.split(), _RUN_OPTIONS)
    path = PurePosixPath(words[0].strip("'\"") if words else "")
    parts = [*path.parent.parts, path.stem]
    if path.suffix in ("", ".py") and all(part.isidentifier() for part in parts):
        return f"from {'.'.join(parts)} import *"
    return None


class MagicRemover(ast.NodeTransformer):
    """Leaves a statement that runs without IPython."""

    def __init__(self) -> None:
        self.removed: list[str] = []
        self.changed = False

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        if (magic := magic_in(node.value)) is None:
            return self.generic_visit(node)
        self.changed = True
        if magic.name != "run" and (statements := self._statements_for(magic)):
            return statements
        self.removed.append(magic.first_line)
        return ast.Pass()

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        if (magic := magic_in(node.value)) is None:
            return self.generic_visit(node)
        self.changed = True
        match self._statements_for(magic) if magic.name == "time" else []:
            case [*before, ast.Expr(value)]:
                node.value = value
                return [*before, node]
        message = f"The bot needs the result of {magic.first_line}, which only a notebook can run"
        node.value = ast.parse(f"__import__('sys').exit({message!r})", mode="eval").body
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        """tqdm's bars for notebooks need Jupyter's widgets, so its plain ones take their place."""
        if node.module == "tqdm.notebook":
            node.module, self.changed = "tqdm", True
        for alias in node.names if node.module == "tqdm" else ():
            if plain := _PLAIN_BARS.get(alias.name):
                alias.name, alias.asname, self.changed = plain, alias.asname or alias.name, True
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id == "get_ipython":
            self.changed = True
            return ast.Constant(None)  # That is what it returns outside a notebook.
        return self.generic_visit(node)

    def _statements_for(self, magic: Magic) -> list[ast.stmt]:
        if (code := python_for(magic)) is None or (tree := parse_cell(code)[0]) is None:
            return []
        self.generic_visit(tree)
        return tree.body
