"""The names that a piece of code reads and binds, by Python's rules of scope."""

import ast
import re
from collections.abc import Iterable, Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
LOADS = "<loads>"
"""Stands for the classes of what the code loads from a file."""


def outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    """The node and all that is in it, except for the bodies of functions."""
    yield node
    for child in heading_of(node) if isinstance(node, Function) else ast.iter_child_nodes(node):
        yield from outside_functions(child)


def heading_of(function: Function) -> list[ast.AST]:
    """The parts that are evaluated when it is defined."""
    if isinstance(function, ast.Lambda):
        return [function.args]
    return [*function.decorator_list, function.args, *filter(None, [function.returns])]


def body_of(function: Function) -> list[ast.stmt]:
    return [ast.Return(function.body)] if isinstance(function, ast.Lambda) else function.body


def nodes_run_by(function: Function) -> Iterator[ast.AST]:
    for statement in body_of(function):
        yield from outside_functions(statement)


def bound_by(node: ast.AST) -> set[str]:
    """The names that it may bind or delete, in the scope that it stands in."""
    names = set()
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Lambda() | ast.comprehension() | ast.AnnAssign(value=None):
            return set()
        case ast.Name(name, ast.Store() | ast.Del()):
            return {name}
        case ast.alias(name, asname):
            return {asname or name.partition(".")[0]}
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
            names.add(name)
        case ast.MatchStar(str(name)) | ast.MatchMapping(rest=str(name)):
            names.add(name)
    return names.union(*map(bound_by, ast.iter_child_nodes(node)))


def always_bound_by(node: ast.AST) -> set[str]:
    """The names whose earlier values are surely gone once it has run."""
    match node:
        case ast.With(items, body):
            targets = [item.optional_vars for item in items if item.optional_vars]
            return set().union(*map(bound_by, targets), *map(always_bound_by, body))
        case ast.If(_, body, orelse):
            first = set[str]().union(*map(always_bound_by, body))
            return first & set[str]().union(*map(always_bound_by, orelse))
        case ast.Import(aliases):  # `import a.b` adds to what `import a.c` gave.
            return {alias.asname for alias in aliases if alias.asname}
        case ast.Assign(targets):
            return set().union(*map(bound_by, targets))
        case ast.AnnAssign() | ast.ImportFrom() | ast.FunctionDef() | ast.ClassDef():
            return bound_by(node)
    return set()


def parameters_of(function: Function) -> list[str]:
    given = function.args
    every = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    return [parameter.arg for parameter in every if parameter]


def variables_of(function: Function) -> set[str]:
    names = set(parameters_of(function)).union(*map(bound_by, body_of(function)))
    for node in nodes_run_by(function):
        if isinstance(node, ast.Global | ast.Nonlocal):
            names -= set(node.names)
    return names


def read_when_called(function: Function) -> set[str]:
    """The names from outside it that it may read, or that a function inside it may."""
    names = _read_in_turn(body_of(function))
    for node in nodes_run_by(function):
        if isinstance(node, Function):
            names |= read_when_called(node)
    return names - variables_of(function)


def read_by(node: ast.AST) -> set[str]:
    """The names that it may read before it has bound them. Functions in it are not called."""
    match node:
        case ast.Name(name, ast.Load() | ast.Del()):
            return {name}
        case ast.AugAssign(ast.Name(name), _, value):
            return {name} | read_by(value)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
            return _read_in_turn(heading_of(node))
        case ast.For(target, items, body, orelse) | ast.AsyncFor(target, items, body, orelse):
            inside = _read_in_turn(body) - bound_by(target)
            return read_by(target) | read_by(items) | inside | _read_in_turn(orelse)
        case ast.With(items, body) | ast.AsyncWith(items, body):
            return _read_in_turn(items) | (_read_in_turn(body) - set().union(*map(bound_by, items)))
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            own = set[str]().union(*(bound_by(loop.target) for loop in node.generators))
            inside = _read_in_turn(ast.iter_child_nodes(node)) - own
            return read_by(node.generators[0].iter) | inside
    names: set[str] = set()
    for _, child in ast.iter_fields(node):
        names |= _read_in_turn(child if isinstance(child, list) else [child])
    return names


def _read_in_turn(nodes: Iterable[object]) -> set[str]:
    read: set[str] = set()
    bound: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.AST):
            read |= read_by(node) - bound
            bound |= always_bound_by(node)
    return read


def hidden_reads(node: ast.AST) -> set[str]:
    """The names that it may read through a text, as `eval` does, or through a saved object."""
    nodes = list(ast.walk(node))
    called = {getattr(each, "attr", None) or getattr(each, "id", None) for each in nodes}
    names = {LOADS} if called & {"load", "loads"} else set()
    if names_in(node) & {"eval", "exec", "globals"}:
        texts = (str(each.value) for each in nodes if isinstance(each, ast.Constant))
        names.update(*(re.findall(r"\w+", text) for text in texts))
    return names


def names_in(node: ast.AST) -> set[str]:
    """Every name that it mentions, in any scope."""
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
