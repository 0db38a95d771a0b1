"""Takes plots and duels out of statements that also do other work, such as a training loop."""

import ast
import copy
from collections.abc import Iterator

from ninehole_server.intake.notebooks import libraries
from ninehole_server.intake.notebooks.cells import Statement
from ninehole_server.intake.notebooks.names import Comprehension, Function, bound_by, names_in

_PLOT_METHODS = {"plot", "hist"}  # As pandas has.
_PLOTS = {"area", "bar", "barh", "box", "line", "pie", "scatter"}
_NOT_TAKEN_APART = ast.NamedExpr | Comprehension | ast.IfExp | ast.BoolOp | ast.Await


class Reports:
    """It must see the statements in order, to know what each name stands for."""

    def __init__(self, statements: list[Statement]) -> None:
        nodes = (node for statement in statements for node in ast.walk(statement.node))
        own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        self._plot_methods = _PLOT_METHODS - own
        self._drawing = {"display"} - own
        """The names of modules that draw, and of their figures."""
        self._playing: set[str] = set()

    def remove_from(self, statement: Statement) -> None:
        """Remove each plot or duel whose result is not used. Its arguments may still do work."""
        node = statement.node
        if isinstance(node, ast.Expr) or hasattr(node, "body"):
            drawing, playing = self._names_within(node)
            remover = _Remover(drawing | playing, self._plot_methods)
            remover.visit(module := ast.Module([node], []))
            if remover.removed:
                statement.node = _as_one(module.body)
                statement.typed = None
                statement.removed += remover.removed
        drawing, playing = self._names_within(statement.node)
        bound = bound_by(statement.node)
        self._drawing = (self._drawing - bound) | (drawing & bound)
        self._playing = (self._playing - bound) | (playing & bound)

    def split(self, statement: Statement) -> tuple[Statement, ast.stmt] | None:
        """A loop without the steps that use a duel or a figure, and those steps on their own."""
        if not isinstance(statement.node, ast.For | ast.While | ast.If | ast.With | ast.Try):
            return None
        names = self._drawing | self._playing
        if not names & names_in(statement.node):
            return None
        splitter = _Splitter(names)
        splitter.visit(rest := copy.deepcopy(statement.node))
        if not splitter.steps or splitter.names & names_in(rest):
            return None
        removed = statement.removed + list(map(_first_line, splitter.steps))
        shorter = Statement(statement.cell, rest, statement.first_line, removed=removed)
        return shorter, _as_one(splitter.steps)

    def _names_within(self, statement: ast.stmt) -> tuple[set[str], set[str]]:
        """A name that the statement also binds to something else is not among them."""
        drawing, playing, others = set(self._drawing), set(self._playing), set[str]()
        waiting: list[ast.AST] = [statement]
        while waiting:
            match node := waiting.pop():
                case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                    for alias in aliases:
                        path = _path_of(node, alias)
                        if libraries.is_from(path, libraries.DISPLAY):
                            drawing |= bound_by(alias)
                        else:
                            is_host = path.startswith(libraries.HOST)
                            (playing if is_host else others).update(bound_by(alias))
                    continue
                case ast.Assign(targets, value) if _root_of(value) in drawing:
                    drawing.update(*map(bound_by, targets))
                    continue
                case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
                    others.add(name)
            waiting += reversed(list(ast.iter_child_nodes(node)))
        return drawing - others, playing - others


class _Remover(ast.NodeTransformer):
    def __init__(self, names: set[str], plot_methods: set[str]) -> None:
        self.removed: list[str] = []
        self._names, self._plot_methods = names, plot_methods

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        prints = _root_of(node.value) == "print" and self._names & names_in(node)
        if not (prints or self._is_report(node.value)):
            return node
        return self._replace(node, node.value)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """Its own figures and imports go too, if nothing else in it uses them."""
        self.generic_visit(node)
        shared = {n for each in ast.walk(node) if isinstance(each, ast.Global) for n in each.names}
        for step in reversed(list(node.body)):
            names, place = bound_by(step), node.body.index(step)
            if not names or not names <= self._names - shared:
                continue
            if any(names & names_in(other) for other in node.body if other is not step):
                continue
            if isinstance(step, ast.Assign):
                node.body[place : place + 1] = self._replace(step, step.value)
            elif isinstance(step, ast.Import | ast.ImportFrom):
                node.body[place : place + 1] = self._replace(step, ast.Constant(None))
        return node

    def _replace(self, statement: ast.stmt, value: ast.expr) -> list[ast.stmt]:
        self.removed.append(_first_line(statement))
        return [ast.Expr(part) for part in self._other_work(value)] or [ast.Pass()]

    def _is_report(self, node: ast.AST) -> bool:
        while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
            match node:
                case ast.Call(ast.Attribute(attr=name)) if name in self._plot_methods:
                    return True
                case ast.Call(ast.Attribute(ast.Attribute(attr="plot"), kind)) if kind in _PLOTS:
                    return True
            node = node.func if isinstance(node, ast.Call) else node.value
        return isinstance(node, ast.Name) and node.id in self._names

    def _other_work(self, node: ast.AST) -> Iterator[ast.expr]:
        """The calls in it that are not part of the report, as in `plt.plot(train(table))`."""
        if isinstance(node, ast.Lambda):
            return
        is_other_call = isinstance(node, ast.Call) and not self._has_report(node)
        if isinstance(node, ast.expr) and (is_other_call or isinstance(node, _NOT_TAKEN_APART)):
            yield node
        else:
            for child in ast.iter_child_nodes(node):
                yield from self._other_work(child)

    def _has_report(self, call: ast.Call) -> bool:
        return self._is_report(call) or bool(self._names & names_in(call))


class _Splitter(ast.NodeTransformer):
    """Removes the simple statements that use these names, or use what such a statement binds."""

    def __init__(self, names: set[str]) -> None:
        self.names = set(names)
        self.steps: list[ast.stmt] = []

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, Function | ast.ClassDef):
            return node
        if not isinstance(node, ast.Expr | ast.Assign | ast.AugAssign):
            return self.generic_visit(node)
        if not self.names & names_in(node):
            return node
        self.names |= bound_by(node)
        self.steps.append(node)
        return ast.Pass()


def _as_one(statements: list[ast.stmt]) -> ast.stmt:
    return statements[0] if len(statements) == 1 else ast.If(ast.Constant(True), statements, [])


def _first_line(node: ast.stmt) -> str:
    return ast.unparse(node).partition("\n")[0]


def _path_of(node: ast.AST, alias: ast.alias) -> str:
    return f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name


def _root_of(node: ast.AST) -> str:
    """For `axes[0].plot(x)`, it is `axes`."""
    while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
