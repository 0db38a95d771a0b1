"""Follows one statement, and the notebook's functions that it calls, to see what it may change.

Every branch is taken, in no order, and nothing is run.
"""

import ast
from collections.abc import Iterable
from functools import partial

from ninehole_server.intake.notebooks.calls import Arguments, Calls
from ninehole_server.intake.notebooks.names import (
    Comprehension,
    Function,
    body_of,
    bound_by,
    hidden_reads,
    names_in,
    nodes_run_by,
    parameters_of,
    read_when_called,
    variables_of,
)
from ninehole_server.intake.notebooks.values import (
    Kind,
    TooHardToFollow,
    Value,
    Values,
    World,
    of_kind,
)

_QUESTIONS = "act", "act_many", "action_values", "action_values_many"
_RESULT = "return"  # No variable can have this name.
_CLASS_BODY = "<class>"
_MOST_CONSTANTS = 50
Scope = Value | None
"""It is `None` at the top of the notebook."""


class Effects(Calls):
    def __init__(self, world: World, statement: ast.stmt, reached: Values) -> None:
        """`reached` is all that the statement can see."""
        super().__init__(world)
        self.bound: set[str] = set()
        self.read: set[str] = set()
        """Like `bound`, these are names at the top of the notebook."""
        self._followed: set[tuple[Value, bool]] = set()
        try:
            self._follow_until_settled(statement)
        except (TooHardToFollow, RecursionError):
            self._change_all(statement, reached)
        for value in self._lazy:
            value.delayed_changes = self.changed | {value}

    def _follow_until_settled(self, statement: ast.stmt) -> None:
        self._grew = True
        while self._grew:
            self._grew = False
            self._followed.clear()
            self._follow(statement, None)

    def _change_all(self, statement: ast.stmt, reached: Values) -> None:
        """Assume the worst, for code that is too tangled to follow."""
        self.changed |= reached - of_kind(reached, Kind.TEXT) - {self.world.process}
        self.bound |= bound_by(statement)
        for code in filter(None, [statement, *(value.code for value in reached)]):
            for node in ast.walk(code):
                self.bound.update(node.names if isinstance(node, ast.Global) else ())
        for name in self.bound:
            self.world.variables[name].add(Value(Kind.UNKNOWN, parts=set(reached)))

    def _follow_all(self, nodes: Iterable[ast.AST], scope: Scope) -> Values:
        return set().union(*(self._follow(node, scope) for node in nodes))

    def _follow(self, node: ast.AST, scope: Scope) -> Values:
        """Returns what an expression may be."""
        self._spend(1)
        if isinstance(node, ast.expr):
            return self._evaluate(node, scope)
        follow = partial(self._follow, scope=scope)
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                self._set(name, self._decorate(node, self._function(node, scope), scope), scope)
            case ast.ClassDef(name):
                self._set(name, self._decorate(node, self._class(node, scope), scope), scope)
            case ast.Import() | ast.ImportFrom():
                self._import(node, scope)
            case ast.Assign(targets, value):
                values = follow(value)
                for target in targets:
                    self._assign(target, values, scope)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, follow(value), scope)
            case ast.AnnAssign():
                pass
            case ast.AugAssign(target, _, value):
                before, operand = follow(target), follow(value)
                if isinstance(target, ast.Subscript):  # The item is most often a number.
                    self.changed_in_passing |= of_kind(before, Kind.DATA, Kind.UNKNOWN)
                else:
                    self._change(before - of_kind(before, Kind.LIBRARY, Kind.CLASS))
                self._items(before, node, operand, stores=True)
                for each in of_kind(before, Kind.DATA):
                    self._add(each.parts, self._items(operand, node) - operand)
                self._assign(target, self._combine(node, before | operand), scope)
            case ast.Delete(targets):
                for target in targets:
                    self._assign(target, set(), scope)
            case ast.Return(ast.expr() as value):
                self._set(_RESULT, follow(value), scope)
            case ast.For(target, items, body, orelse) | ast.AsyncFor(target, items, body, orelse):
                self._assign(target, self._items(follow(items), node), scope)
                self._follow_all(body + orelse, scope)
            case ast.withitem(manager, target):
                entered = self._items(managers := follow(manager), node) | managers
                if target:
                    self._assign(target, entered, scope)
            case ast.Match(subject, cases):
                parts = self._within(follow(subject))
                for name in set[str]().union(*(bound_by(case.pattern) for case in cases)):
                    self._set(name, parts, scope)
                self._follow_all(cases, scope)
            case _:
                self._follow_all(ast.iter_child_nodes(node), scope)
        return set()

    def _evaluate(self, node: ast.expr, scope: Scope) -> Values:
        follow = partial(self._follow, scope=scope)
        match node:
            case ast.Constant(value):
                return self.world.text(value)
            case ast.Name(name):
                owner = _owner_of(name, scope)
                return set(owner.attributes[name]) if owner else self._look_up(name)
            case ast.Attribute(value, name):
                return set().union(*(self._attribute(each, name, node) for each in follow(value)))
            case ast.Subscript(value, ast.Slice() as index):
                items = self._items(follow(value), node, follow(index))
                return items | {self._make(node, Kind.DATA, items)}
            case ast.Subscript(value, index):
                return self._items(follow(value), node, follow(index))
            case ast.Call():
                return self._evaluate_call(node, scope)
            case ast.Lambda():
                return {self._function(node, scope)}
            case ast.NamedExpr(target, value):
                self._assign(target, values := follow(value), scope)
                return values
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return {self._comprehension(node, scope)}
            case ast.List() | ast.Tuple() | ast.Set() | ast.Dict():
                parts = list(ast.iter_child_nodes(node))
                if len(parts) > _MOST_CONSTANTS:  # It is a table, and not a list of files.
                    parts = [part for part in parts if names_in(part)]
                held = self._follow_all(parts, scope)
                if isinstance(node, ast.Dict) and None in node.keys:
                    held |= self._items(held, node)
                made = self._make(node, Kind.DATA, held)
                made.has_known_items = True
                return {made}
            case ast.Starred(value):
                return self._items(follow(value), node)
            case ast.Yield(ast.expr() as value) | ast.YieldFrom(value):
                values = follow(value)
                self._set(_RESULT, values | self._items(values, node), scope)
                return set()
            case ast.IfExp(test, body, orelse):
                follow(test)
                return follow(body) | follow(orelse)
        operands = self._follow_all(ast.iter_child_nodes(node), scope)
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare):
            return self._combine(node, operands)
        if isinstance(node, ast.JoinedStr):
            return of_kind(operands, Kind.TEXT)
        return operands

    def _look_up(self, name: str) -> Values:
        self.read.add(name)
        values = self.world.look_up(name)
        for value in values:
            self.changed_in_passing |= value.delayed_changes
        return values

    def _combine(self, site: ast.AST, operands: Values) -> Values:
        """The result of an operator. A tensor remembers what it was computed from."""
        held = self._items(operands, site, operands) - of_kind(operands, Kind.DATA, Kind.LIBRARY)
        result = {self._make(site, Kind.DATA, held)} | of_kind(operands, Kind.TEXT)
        return result | of_kind(operands, Kind.UNKNOWN, Kind.INSTANCE)

    def _evaluate_call(self, node: ast.Call, scope: Scope) -> Values:
        arguments = Arguments(node)
        for argument in node.args:
            values = self._follow(argument, scope)
            if isinstance(argument, ast.Starred) or arguments.anywhere:
                arguments.anywhere |= values
            else:
                arguments.positional.append(values)
        for keyword in node.keywords:
            values = self._follow(keyword.value, scope)
            if keyword.arg:
                arguments.keywords[keyword.arg] = values
            else:
                arguments.anywhere |= self._items(values, node)
        match node.func:
            case ast.Name("super") if scope:
                return self._super(node, scope)
            case ast.Attribute(value, name):
                owners, was_asking = self._follow(value, scope), self._asking_a_bot
                self._asking_a_bot |= name in _QUESTIONS
                results = [self._call_method(owner, name, arguments) for owner in owners]
                self._asking_a_bot = was_asking
            case _:
                results = [self._call(each, arguments) for each in self._follow(node.func, scope)]
        return set().union(*results)

    def _super(self, site: ast.Call, scope: Value) -> Values:
        """An object's attribute stands for that of every base class, so `self` will do."""
        first = parameters_of(scope.code)[:1] if scope.code else []
        owners = set(scope.attributes[first[0]]) if first else set()
        if unknown := {owner for owner in owners if owner.has_unknown_methods()}:
            owners.add(self._make(site, Kind.UNKNOWN, unknown))
        return owners

    def _set(self, name: str, values: Values, scope: Scope) -> None:
        if owner := _owner_of(name, scope):
            self._add(owner.attributes[name], values)
            self._change({owner})
        else:
            self._add(self.world.variables[name], values)
            self.bound.add(name)

    def _assign(self, target: ast.expr, values: Values, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                self._set(name, values, scope)
            case ast.Tuple(targets) | ast.List(targets):
                for each in targets:
                    self._assign(each, self._items(values, target), scope)
            case ast.Starred(inner):
                self._assign(inner, {self._make(target, Kind.DATA, values)}, scope)
            case ast.Attribute(value, name):
                self._change(owners := self._follow(value, scope))
                for owner in owners - of_kind(owners, Kind.TEXT):
                    for setter in _setters_of(owner, name):
                        self._run_function(setter, Arguments(target, [{owner}, values]))
                    self._add(self._holder(owner).attributes.setdefault(name, set()), values)
            case ast.Subscript(value, index):
                self._change(owners := self._follow(value, scope))
                keys = self._follow(index, scope)
                self._items(owners, target, values | keys, stores=True)
                stored = values | of_kind(keys, Kind.INSTANCE)
                if isinstance(index, ast.Slice):
                    stored = self._items(values, target)
                for owner in owners - of_kind(owners, Kind.TEXT):
                    self._add(self._holder(owner).parts, stored)

    def _holder(self, owner: Value) -> Value:
        return self.world.package_of(owner) if owner.kind is Kind.LIBRARY else owner

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                path = alias.name if alias.asname else alias.name.partition(".")[0]
            else:
                path = ".".join(filter(None, [node.module, alias.name]))
            if alias.name == "*":
                self.world.star_imports.add(self.world.library(path.removesuffix(".*")))
            else:
                (name,) = bound_by(alias)
                self._set(name, {self.world.library(path)}, scope)

    def _new_scope(self, site: object, names: Iterable[str], around: Scope) -> Value:
        scope = self._make((site, around), Kind.SCOPE)
        for name in names:
            scope.attributes.setdefault(name, set())
        scope.parents.update([around] if around else [])
        return scope

    def _comprehension(self, node: Comprehension, around: Scope) -> Value:
        names = set[str]().union(*(bound_by(loop.target) for loop in node.generators))
        scope = self._new_scope(node, names, around)
        for loop in node.generators:
            items = self._follow(loop.iter, around if loop is node.generators[0] else scope)
            self._assign(loop.target, self._items(items, loop), scope)
            self._follow_all(loop.ifs, scope)
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        result = self._make(node, Kind.DATA, self._follow_all(parts, scope))
        result.has_known_items = True
        if isinstance(node, ast.GeneratorExp):
            self._make_lazy(result)
        return result

    def _function(self, node: Function, scope: Scope) -> Value:
        function = self._make((node, scope), Kind.FUNCTION)
        if function.code is None:
            around = scope
            while around and around.name == _CLASS_BODY:  # A method does not see its class's names.
                around = _around(around)
            function.code = node
            function.parents.update([around] if around else [])
            function.reads = {n for n in read_when_called(node) if not _owner_of(n, around)}
            function.reads |= hidden_reads(node)
            function.parts |= self.world.named_in(node)
        given = node.args
        positional = reversed(given.posonlyargs + given.args)
        defaults: list[tuple[ast.arg, ast.expr | None]]
        defaults = [*zip(positional, reversed(given.defaults), strict=False)]
        defaults += zip(given.kwonlyargs, given.kw_defaults, strict=True)
        for parameter, default in defaults:
            if default:
                values = self._follow(default, scope)
                self._add(function.attributes.setdefault(parameter.arg, set()), values)
        return function

    def _class(self, node: ast.ClassDef, around: Scope) -> Value:
        kind = self._make((node, around), Kind.CLASS)
        scope = self._new_scope(node, set[str]().union(*map(bound_by, node.body)), around)
        scope.name = _CLASS_BODY
        for name, values in scope.attributes.items():  # As in `TABLE = TABLE`.
            if not _owner_of(name, around):
                self._add(values, self.world.variables.get(name, set()))
        self._add(kind.parents, self._follow_all(node.bases, around))
        self._follow_all(node.body, scope)
        for name, values in scope.attributes.items():
            self._add(kind.attributes.setdefault(name, set()), values)
        metaclasses = self._follow_all((keyword.value for keyword in node.keywords), around)
        hooks = [base.attributes.get("__init_subclass__", ()) for base in kind.ancestors()[1:]]
        self._call_back(metaclasses.union(*hooks), node, {kind})
        return kind

    def _decorate(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, made: Value, scope: Scope
    ) -> Values:
        """A library's decorator is taken to return something that behaves as the original does."""
        values = {made}
        for decorator in reversed(node.decorator_list):
            for callee in self._follow(decorator, scope):
                if callee.kind is Kind.UNKNOWN:
                    self._change({callee})
                    self._add(callee.parts, values)
                elif callee.kind is not Kind.LIBRARY:
                    self._change({callee} if isinstance(decorator, ast.Attribute) else set())
                    values = values | self._call(callee, Arguments(decorator, [values]))
        return values

    def _run_function(self, function: Value, arguments: Arguments) -> Values:
        """All of this statement's calls of a function share its variables."""
        node = function.code
        assert node
        scope = self._new_scope(function, [_RESULT], _around(function))
        if scope.code is None:
            scope.code = node
            scope.attributes |= {name: set() for name in variables_of(node)}
            if _runs_later(node):
                self._make_lazy(self._make(function, Kind.DATA))
        self._give_arguments(function, scope, arguments)
        if (function, self._asking_a_bot) not in self._followed:
            self._followed.add((function, self._asking_a_bot))
            self._follow_all(body_of(node), scope)
        results = set(scope.attributes[_RESULT])
        if (function, Kind.DATA) in self._made:  # It is a generator or a coroutine.
            results.add(self._make(function, Kind.DATA, results))
        return results

    def _give_arguments(self, function: Value, scope: Value, arguments: Arguments) -> None:
        assert function.code
        wanted = function.code.args
        positional = [parameter.arg for parameter in wanted.posonlyargs + wanted.args]
        given = dict(zip(positional, arguments.positional, strict=False)) | arguments.keywords
        for name in positional + [parameter.arg for parameter in wanted.kwonlyargs]:
            otherwise = arguments.anywhere | function.attributes.get(name, set())
            self._add(scope.attributes[name], given.get(name, otherwise))
        for rest in filter(None, [wanted.vararg, wanted.kwarg]):
            self._add(scope.attributes[rest.arg], {self._make(rest, Kind.DATA, arguments.all())})


def _around(code: Value) -> Scope:
    return next(iter(code.parents), None)


def _owner_of(name: str, scope: Scope) -> Scope:
    """The scope that has this variable."""
    while scope and name not in scope.attributes:
        scope = _around(scope)
    return scope


def _setters_of(owner: Value, name: str) -> Values:
    if owner.kind is not Kind.INSTANCE:
        return set()
    members = (kind.attributes.get(name, ()) for kind in owner.ancestors()[1:])
    return of_kind(set().union(*members), Kind.FUNCTION)


def _runs_later(function: Function) -> bool:
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes_run_by(function))
    return yields or isinstance(function, ast.AsyncFunctionDef)
