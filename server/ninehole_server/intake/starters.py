"""A kit has the starter as a file and as a notebook, so an unused one may lie beside a bot."""

import ast
from pathlib import Path

import sample_bots
from ninehole._kit_files import NOTEBOOK, STARTER
from ninehole._sources import parse
from ninehole_server.intake.notebooks import files_of_notebook
from ninehole_server.util.errors import InputError

STARTERS = Path(sample_bots.__file__).with_name("starters")


def starter_code(name: str = "bot.py") -> str:
    return (STARTERS / name).read_text(encoding="utf-8")


def is_untouched_starter(path: Path) -> bool:
    """Comments, layout and a notebook's outputs may differ."""
    if path.name not in (STARTER, NOTEBOOK) or not path.is_file():
        return False
    try:
        files = files_of_notebook(path).values() if path.name == NOTEBOOK else [path.read_bytes()]
    except InputError:
        return False
    return list(map(_statements, files)) == [_statements(starter_code().encode())]


def _statements(code: bytes) -> list[str]:
    if (tree := parse(code)) is None:
        return []
    return list(map(ast.dump, tree.body[1:] if ast.get_docstring(tree) else tree.body))
