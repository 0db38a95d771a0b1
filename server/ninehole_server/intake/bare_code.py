"""Digests of source files, which stay the same when names, comments or layout change.

A name that the author chose is replaced by a number, in the order of first use. Every other name
stays, as do all numbers and strings.
"""

import ast
import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePosixPath

from ninehole import Bot, Card, Rules, View
from ninehole._sources import parse
from ninehole_server.model.bots import File

_LEXERS = {".java": "java", ".js": "javascript", ".rs": "rust"}
_LEXERS |= dict.fromkeys([".c", ".cc", ".cpp", ".h", ".hpp"], "cpp")
_MOST_BYTES_LEXED = 100_000  # Of one bot. A lexer is slow, so more is compared as it is.
_SDK_NAMES = {name for kind in (Bot, Card, Rules, View, dict, list) for name in dir(kind)}
_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda


def digests_of(files: Mapping[str, File]) -> dict[str, str]:
    """By file, for all the files of one bot."""
    trees = {n: tree for n, f in files.items() if n.endswith(".py") and (tree := parse(f.content))}
    modules = {part for name in trees for part in PurePosixPath(name).with_suffix("").parts}
    own = {name for tree in trees.values() for name in _members_defined(tree)}
    bare = {}
    for name, tree in trees.items():
        with suppress(RecursionError):
            bare[name] = ast.dump(_Renamer(tree, own, modules).generic_visit(tree))
    lexers = {n: _LEXERS[end] for n in files if (end := PurePosixPath(n).suffix) in _LEXERS}
    if sum(len(files[name].content) for name in lexers) <= _MOST_BYTES_LEXED:
        bare |= {name: _bare_tokens(files[name].content, lexer) for name, lexer in lexers.items()}
    return {
        name: hashlib.sha256(bare.get(name, file.hash).encode(errors="replace")).hexdigest()
        for name, file in files.items()
    }


def _bare_tokens(code: bytes, lexer: str) -> str:
    """A name that only ever follows a dot or `::` is taken to be a library's."""
    from pygments.lexers import get_lexer_by_name  # Not at the top: it is slow.
    from pygments.token import Comment, Name, String

    tokens = [
        (kind, text if kind in String else text.strip())
        for kind, text in get_lexer_by_name(lexer).get_tokens(code.decode(errors="replace"))
        if kind in (Comment.Preproc, Comment.PreprocFile) or kind not in Comment
        if kind is not String.Doc and (text.strip() or kind in String)
    ]
    numbers: dict[str, str] = {}
    for (_, before), (kind, text) in pairwise([(None, ""), *tokens]):
        if kind in Name and kind not in Name.Builtin and before not in (".", ":", "::"):
            numbers.setdefault(text, f"<{len(numbers)}>")
    return "\0".join(numbers.get(text, text) if kind in Name else text for kind, text in tokens)


def _members_defined(tree: ast.Module) -> Iterator[str]:
    """The names that may follow a dot, or be a keyword in a call."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(_, name, ast.Store()) | ast.arg(name):
                yield name
            case ast.Module() | ast.ClassDef():
                yield from _names_bound(node)


def _names_bound(scope: ast.AST) -> Iterator[str]:
    """In it, but not in its inner functions and classes."""
    for node in ast.iter_child_nodes(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield name
            case _ if isinstance(defined := getattr(node, "name", None), str):
                yield from () if isinstance(node, ast.alias) else [defined]
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            yield from _names_bound(node)


class _Renamer(ast.NodeTransformer):
    """It also drops docstrings, annotations and imports. An imported name is written in full."""

    def __init__(self, tree: ast.Module, members: set[str], modules: set[str]) -> None:
        self._members, self._numbers = members - set(dir(Bot)), dict[object, str]()
        self._imported: dict[str, str] = {}
        self._scopes: list[tuple[ast.AST, set[str]]] = [(tree, set(_names_bound(tree)))]
        for node in ast.walk(tree):
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                whole = ".".join(filter(None, [getattr(node, "module", None), alias.name]))
                top = whole.split(".")[0]
                if top in modules and top not in ("ninehole", "sample_bots", "random"):
                    self._scopes[0][1].add(alias.asname or alias.name)
                elif top != "ninehole" or alias.asname:  # The SDK may be imported with a star.
                    self._imported[alias.asname or alias.name] = whole.removeprefix("ninehole.")

    def _number(self, thing: object) -> str:
        return self._numbers.setdefault(thing, f"<{len(self._numbers)}>")

    def _variable(self, name: str) -> str:
        for scope, names in reversed(self._scopes):
            if name in names and not isinstance(scope, ast.ClassDef):
                return self._number((scope, name))
            if name in names and scope is self._scopes[-1][0]:
                return self._member(name)
        return self._imported.get(name, name)

    def _member(self, name: str) -> str:
        return self._number(name) if name in self._members else name

    def visit(self, node: ast.AST) -> ast.AST | None:
        match node:
            case ast.Expr(ast.Constant(str())) | ast.Pass() | ast.Import():
                return None
            case ast.ImportFrom(module, [ast.alias(name), *_]) if (
                name != "*" or module == "ninehole"
            ):
                return None
            case ast.Name():
                node.id = self._variable(node.id)
            case ast.arg():
                node.arg, node.annotation = self._variable(node.arg), None
            case ast.keyword(str(name)):
                node.arg = self._member(name)
            case ast.Attribute(owner, name):
                is_own = isinstance(owner, ast.Name) and owner.id in ("self", "cls")
                node.attr = self._member(name) if is_own or name not in _SDK_NAMES else name
            case ast.Global() | ast.Nonlocal():
                self._scopes[-1][1].difference_update(node.names)
                return None
            case _ if isinstance(defined := getattr(node, "name", None), str):
                vars(node).update(name=self._variable(defined), returns=None)
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            self._scopes.append((node, set(_names_bound(node))))
            self.generic_visit(node)
            self._scopes.pop()
            return node
        return self.generic_visit(node)
