"""Finds the statements that a notebook's bot needs.

A statement needs the earlier ones that bound a name which it reads, or that may have changed
something which it can reach from those names. The bot is like one more statement, at the end.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ninehole._sources import parse
from ninehole_server.intake.notebooks import libraries
from ninehole_server.intake.notebooks.cells import Notebook, Statement
from ninehole_server.intake.notebooks.effects import Effects
from ninehole_server.intake.notebooks.names import (
    LOADS,
    Function,
    always_bound_by,
    bound_by,
    hidden_reads,
    names_in,
    outside_functions,
    read_by,
    read_when_called,
)
from ninehole_server.intake.notebooks.reports import Reports
from ninehole_server.intake.notebooks.values import Kind, Value, Values, World, of_kind


@dataclass
class _Step:
    needs: set[int] = field(default_factory=set)
    reached: Values = field(default_factory=set)
    writes_files: bool = False
    plays: bool = False
    """Whether the host would play matches, for it or for a step that it needs."""


def needed_statements(notebook: Notebook, sent_files: Set[str]) -> list[Statement]:
    """`sent_files` are the names of the files that come with the notebook."""
    bots = _bot_classes(notebook.statements)
    if not bots:
        return []
    history, reports = _History(notebook, sent_files), Reports(notebook.statements)
    versions: list[list[tuple[int, Statement]]] = []  # Of each statement, the longest first.
    for statement in notebook.statements:
        reports.remove_from(statement)
        if split := reports.split(statement):
            shorter, removed = split
            first, second = history.add_parts(shorter.node, removed)
            versions.append([(second, statement), (first, shorter)])
        else:
            is_run = statement.first_line.startswith("%run")
            versions.append([(history.add(statement.node, is_run), statement)])
    needed, kept = history.needed_for(bots), []
    for place, choices in enumerate(versions):
        for step, statement in choices:
            if step in needed or statement.is_future_import:
                statement.writes_files = any(history.writes_files(each) for each, _ in choices)
                notebook.statements[place] = statement
                kept.append(statement)
                break
    return kept


def _bot_classes(statements: list[Statement]) -> set[str]:
    """With no bot, a class that only lacks its base is taken, so that loading it says so."""
    bases, bots, almost = {"Bot"}, set[str](), set[str]()
    for node in (node for statement in statements for node in outside_functions(statement.node)):
        if isinstance(node, ast.ImportFrom):
            of_samples = (node.module or "").startswith("sample_bots")
            for alias in node.names:
                if of_samples or alias.name.endswith("Bot"):
                    bases |= bound_by(alias)
        elif isinstance(node, ast.ClassDef):
            words = {word for base in node.bases for word in re.findall(r"\w+", ast.unparse(base))}
            if words & (bases | bots | {"sample_bots"}):
                bots.add(node.name)
            elif words <= almost and any("act" in bound_by(member) for member in node.body):
                almost.add(node.name)
    return bots or almost


class _History:
    def __init__(self, notebook: Notebook, sent_files: Set[str]) -> None:
        self._world = World(sent_files)
        self._steps: list[_Step] = []
        self._bound_by: defaultdict[str, set[int]] = defaultdict(set)
        self._star_imports: set[int] = set()
        for name, code in notebook.files.items():  # A module may read a file that a cell saves.
            if name.endswith(".py") and (tree := parse(code.encode(errors="replace"))):
                package = self._world.library(PurePosixPath(name).parts[0].removesuffix(".py"))
                package.parts |= self._world.named_in(tree)

    def add(self, node: ast.stmt, is_run: bool = False) -> int:
        """Returns its number. `is_run` marks the import that stands for a `%run`."""
        world, number = self._world, len(self._steps)
        step, names = self._reach(_names_read(node), world.named_in(node))
        self._steps.append(step)
        earlier = {name: world.variables.pop(name, set()) for name in bound_by(node) - names}
        effects = Effects(world, node, step.reached)
        replaced = always_bound_by(node)
        for name in earlier.keys() - replaced:
            world.variables[name] |= earlier[name]
        if more := effects.read - effects.bound - names:  # As by a function that a decorator calls.
            step.needs |= self._reach(more, set())[0].needs
        step.needs.update(*(draws.changed_by for draws in effects.draws_from))
        step.writes_files = effects.writes_files
        step.plays = effects.plays or any(self._steps[other].plays for other in step.needs)

        # To look at a duel, by asking the bot about one of its moves, is not to train the bot.
        changed = effects.changed | (set() if step.plays else effects.changed_in_passing)
        for value in changed:
            value.changed_by.add(number)
        for name in effects.bound | bound_by(node):
            self._bound_by[name] = {number} | (set() if name in replaced else self._bound_by[name])
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            self._star_imports.add(number)
            if not (is_run or libraries.is_from(node.module or "", libraries.DISPLAY)):
                world.process.changed_by.add(number)  # It may replace any name.
        return number

    def add_parts(self, rest: ast.stmt, removed: ast.stmt) -> tuple[int, int]:
        """Two parts of one loop. The second cannot run alone, and may affect the first."""
        first, second = self.add(rest), self.add(removed)
        self._steps[second].needs.add(first)
        again, _ = self._reach(names_in(rest), set())
        if second in again.needs:
            self._steps[first].needs.add(second)
        return first, second

    def writes_files(self, number: int) -> bool:
        return self._steps[number].writes_files

    def needed_for(self, bots: set[str]) -> set[int]:
        waiting, needed = list(self._reach(bots, set())[0].needs), set[int]()
        while waiting:
            if (number := waiting.pop()) not in needed:
                needed.add(number)
                waiting += self._steps[number].needs
        return needed

    def _reach(self, names: set[str], values: Values) -> tuple[_Step, set[str]]:
        """What code that starts from these can see now, and all the names that it may read."""
        world, step, seen = self._world, _Step(), set[str]()
        waiting: list[Value | str] = [*names, *values, world.process]
        while waiting:
            world.spend(1)
            item = waiting.pop()
            if isinstance(item, str) and item not in seen:
                seen.add(item)
                is_known = self._bound_by[item] or hasattr(builtins, item) or item == LOADS
                step.needs |= self._bound_by[item] if is_known else self._star_imports
                waiting += world.look_up(item)
            elif isinstance(item, Value) and item not in step.reached:
                step.reached.add(item)
                step.needs |= item.changed_by
                waiting += [*item.held(), *item.parents, *item.reads]
                if item.kind is Kind.TEXT:
                    waiting += world.files_read_as(item.name)
            if not waiting and LOADS in seen and _can_unpickle(step.reached):
                variables = world.variables.items()
                waiting += {name for name, each in variables if of_kind(each, Kind.CLASS)} - seen
        return step, seen


def _names_read(statement: ast.stmt) -> set[str]:
    """A function that is only defined reads nothing yet. Any other may be called at once."""
    names = read_by(statement) | hidden_reads(statement)
    if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        for node in outside_functions(statement):
            if isinstance(node, Function):
                names |= read_when_called(node)
    return names


def _can_unpickle(values: Values) -> bool:
    return any(value.name in libraries.PICKLING for value in of_kind(values, Kind.LIBRARY))
