"""What a call, an attribute or an item may return, and what it may change."""

import ast
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from ninehole_server.intake.notebooks import libraries
from ninehole_server.intake.notebooks.libraries import is_from
from ninehole_server.intake.notebooks.values import Kind, Value, Values, World, of_kind

_CONSTRUCTORS = "__new__", "__init__", "__post_init__"
_CALLABLE = Kind.FUNCTION, Kind.METHOD, Kind.CLASS


@dataclass
class Arguments:
    site: ast.AST
    """The call. What it makes is the same `Value` each time."""
    positional: list[Values] = field(default_factory=list)
    keywords: dict[str, Values] = field(default_factory=dict)
    anywhere: Values = field(default_factory=set)
    """Those that may be given for any parameter, as by `*items`."""

    def all(self) -> Values:
        return self.anywhere.union(*self.positional, *self.keywords.values())

    def first(self) -> Values:
        return self.positional[0] if self.positional else self.all()

    def after(self, first: Values) -> "Arguments":
        return Arguments(self.site, [first, *self.positional], self.keywords, self.anywhere)


class Calls(ABC):
    """For one statement. The sets only grow, so it can be followed again until none does."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.changed: Values = set()
        self.changed_in_passing: Values = set()
        """By drawing a random number, or by asking a bot for a move."""
        self.draws_from: Values = set()
        self.plays = False
        """Whether it has the host play matches."""
        self._lazy: Values = set()
        self._made: dict[tuple[object, Kind], Value] = {}
        self._grew = False
        self._asking_a_bot = False

    @abstractmethod
    def _run_function(self, function: Value, arguments: Arguments) -> Values: ...

    def _make(self, site: object, kind: Kind, parts: Values | None = None) -> Value:
        if (site, kind) not in self._made:
            self._made[site, kind] = Value(kind)
        self._add(self._made[site, kind].parts, parts or set())
        return self._made[site, kind]

    def _add(self, values: Values, more: Values) -> None:
        self.world.spend(1 + len(more) // 20)
        if not more <= values:
            values |= more
            self._grew = True

    def _change(self, values: Values) -> None:
        changed = self.changed_in_passing if self._asking_a_bot else self.changed
        for value in values:
            if value.kind is Kind.UNKNOWN:
                changed |= self._data_within({value})
            elif value.kind is Kind.LIBRARY:
                changed.add(self.world.package_of(value))
            elif value.kind is not Kind.TEXT:
                changed.add(value)

    def _within(self, values: Values) -> Values:
        """The values, what they hold, and so on. An object also holds its class's attributes."""
        found, waiting = set(values), list(values)
        while waiting:
            value = waiting.pop()
            if value.kind is not Kind.FUNCTION:
                new = set().union(*(each.held() for each in value.ancestors())) - found
                self.world.spend(1 + len(new))
                found |= new
                waiting += new
        return found

    def _data_within(self, values: Values) -> Values:
        """What unknown code could change, if it were given these."""
        found = self._within(values)
        modules = of_kind(found, Kind.LIBRARY)
        data = of_kind(found, Kind.DATA, Kind.UNKNOWN, Kind.RANDOM, Kind.INSTANCE, Kind.FILE)
        stateful = {module for module in modules if not is_from(module.name, libraries.STATELESS)}
        return (data | stateful | of_kind(values, Kind.CLASS)) - {self.world.process}

    def _items(self, values: Values, site: ast.AST, given: Values | None = None) -> Values:
        """What an index, a loop or an operator may get. A row of an array is that array."""
        found = set(values)
        for value in values - of_kind(values, Kind.LIBRARY, Kind.FUNCTION, Kind.METHOD):
            if value.kind is not Kind.UNKNOWN:
                found |= value.held()
            if value.kind is Kind.INSTANCE:
                found |= self._call_methods(value, site, given or set(), only_special=True)
        return found

    def _attribute(self, owner: Value, name: str, site: ast.AST) -> Values:
        if owner.kind is Kind.LIBRARY:
            return {self.world.library(f"{owner.name}.{name}")}
        if name == "__class__":
            return set(owner.parents)
        if name == "__dict__" or (owner.kind is Kind.DATA and name in libraries.CHANGING):
            return {self._make(site, Kind.UNKNOWN, {owner})}
        if owner.kind not in (Kind.INSTANCE, Kind.CLASS):
            return self._items({owner}, site) | owner.attributes.get(name, set())
        found: Values = set()
        for place in of_kind(owner.ancestors(), Kind.INSTANCE, Kind.CLASS):
            found |= place.parts
            for member in list(place.attributes.get(name, ())):
                is_method = member.kind is Kind.FUNCTION and place.kind is Kind.CLASS
                found |= self._bind(member, owner, site) if is_method else {member}
        defined = any(name in place.attributes for place in owner.ancestors())
        if not defined and owner.has_unknown_methods():
            found.add(self._make(site, Kind.UNKNOWN, {owner}))
        return found

    def _bind(self, function: Value, owner: Value, site: ast.AST) -> Values:
        decorators = " ".join(map(ast.unparse, getattr(function.code, "decorator_list", ())))
        if "classmethod" in decorators:
            owners = of_kind(owner.ancestors()[:2], Kind.CLASS)
        elif "staticmethod" in decorators or owner.kind is Kind.CLASS:
            return {function}
        elif "property" in decorators:
            return self._run_function(function, Arguments(site, [{owner}]))
        else:
            owners = {owner}
        method = self._make((function, owner), Kind.METHOD, owners)
        method.parents.add(function)
        return {method}

    def _call(self, callee: Value, arguments: Arguments) -> Values:
        match callee.kind:
            case Kind.FUNCTION:
                return self._run_function(callee, arguments)
            case Kind.METHOD:
                (function,) = callee.parents
                return self._run_function(function, arguments.after(callee.parts))
            case Kind.CLASS:
                return {self._construct(callee, arguments)}
            case Kind.LIBRARY:
                return self._call_library(callee, arguments)
            case Kind.INSTANCE:
                return self._call_method(callee, "__call__", arguments)
            case Kind.UNKNOWN | Kind.RANDOM:
                return self._call_method(callee, "", arguments)
        return set()

    def _construct(self, kind: Value, arguments: Arguments) -> Value:
        instance = self._make((arguments.site, kind), Kind.INSTANCE)
        instance.parents.add(kind)
        defined = {name for base in kind.ancestors() for name in base.attributes}
        if "__init__" not in defined or kind.has_unknown_methods():
            self._add(instance.parts, arguments.all())
        for name in defined.intersection(_CONSTRUCTORS):
            self._call_method(instance, name, arguments)
        return instance

    def _call_method(self, owner: Value, name: str, arguments: Arguments) -> Values:
        if owner.kind in (Kind.DATA, Kind.TEXT):
            return self._call_plain(name, arguments.after({owner}), is_method=True)
        if owner.kind is Kind.RANDOM:
            self._change({owner})
            return self._call_plain(name, arguments)
        if owner.kind is Kind.UNKNOWN:
            if name in libraries.ONLY_LOOKING:
                return {self._make(arguments.site, Kind.DATA)}
            self._note_files(name, arguments)
            return self._call_unknown(arguments.after({owner}))
        found: Values = set()
        for callee in self._attribute(owner, name, arguments.site):
            if callee.kind is Kind.UNKNOWN:
                found |= self._call_method(callee, name, arguments)
            elif callee.kind is not Kind.INSTANCE or name != "__call__":
                found |= self._call(callee, arguments)
        return found

    def _call_methods(
        self, owner: Value, site: ast.AST, given: Values, only_special: bool = False
    ) -> Values:
        """Call each one, as code that cannot be seen might."""
        found: Values = set()
        for kind in of_kind(owner.ancestors(), Kind.CLASS):
            for name, members in list(kind.attributes.items()):
                if name not in _CONSTRUCTORS and (name.startswith("__") or not only_special):
                    for function in of_kind(members, Kind.FUNCTION):
                        for method in of_kind(self._bind(function, owner, site), *_CALLABLE):
                            found |= self._call(method, Arguments(site, anywhere=given))
        return found

    def _call_back(self, values: Values, site: ast.AST, given: Values) -> Values:
        """Call the notebook's own functions and classes among the values, and all methods."""
        found: Values = set()
        for callee in of_kind(values, *_CALLABLE):
            found |= self._call(callee, Arguments(site, anywhere=given))
        for instance in of_kind(values | found, Kind.INSTANCE):
            found |= self._call_methods(instance, site, given)
        return found

    def _call_unknown(self, arguments: Arguments) -> Values:
        given, site = arguments.all(), arguments.site
        self._change(self._data_within(given))
        result = self._make(site, Kind.UNKNOWN, given)
        self._add(result.parts, self._call_back(self._within(given), site, {result}))
        for owner in of_kind(arguments.first(), Kind.UNKNOWN, Kind.INSTANCE, Kind.CLASS):
            self._add(owner.parts, given - {owner})
        return {result}

    def _call_library(self, callee: Value, arguments: Arguments) -> Values:
        path, name, site = callee.name, callee.name.rpartition(".")[2], arguments.site
        if path.startswith(libraries.HOST) or is_from(path, libraries.DISPLAY):
            self.plays |= path.startswith(libraries.HOST)
            return {self._make(site, Kind.DATA)}
        self._note_library_state(callee, name, arguments)
        if name in libraries.RANDOM_GENERATORS:
            return {self._make(site, Kind.RANDOM)}
        if name == "__import__" or path == "importlib.import_module":
            return {self.world.library(text.name) for text in of_kind(arguments.all(), Kind.TEXT)}
        if path == "builtins.type":
            return set().union(*(each.parents for each in of_kind(arguments.all(), Kind.INSTANCE)))
        if path == "ninehole.play_match":  # It plays in this process, so a bot may learn from it.
            self._call_back(self._within(arguments.all()), site, set())
            return {self._make(site, Kind.DATA)}
        if is_from(path, libraries.PLAIN) and not is_from(path, libraries.NOT_PLAIN):
            result = self._call_plain(name, arguments, is_numeric=is_from(path, libraries.NUMERIC))
            if path.startswith(("pathlib", "os.path", "builtins.str")):
                result |= of_kind(arguments.all(), Kind.TEXT)
            return result
        if handle := self._note_files(name, arguments):
            return handle
        if name in libraries.WRITING:
            return set()
        (result,) = self._call_unknown(arguments)
        self._add(result.parts, {callee})
        return {result}

    def _note_library_state(self, callee: Value, name: str, arguments: Arguments) -> None:
        path = callee.name
        draws = self.world.named(Kind.RANDOM, path.partition(".")[0])
        if "seed" in name:
            self._change({callee, draws})
        elif draws.changed_by and ("random" in path or is_from(path, libraries.LEARNING)):
            self.draws_from.add(draws)  # After a seed, each draw decides the next.
            self.changed_in_passing.add(draws)
        if path == "os.chdir":  # A bot has its own folder, wherever the notebook's was.
            texts = of_kind(arguments.all(), Kind.TEXT)
            if not any(text.name.startswith(("/", "~")) or ":" in text.name for text in texts):
                self._change({callee})
        elif path in ("builtins.exec", "builtins.globals"):
            self._change({self.world.process})
        elif (
            not is_from(path, libraries.STATELESS)
            or (name.startswith(("set", "register", "use_")) and not path.startswith("builtins"))
            or (path.startswith(("sys.path.", "os.environ.")) and name in libraries.CHANGING)
        ):
            self._change({callee})

    def _call_plain(
        self, name: str, arguments: Arguments, is_method: bool = False, is_numeric: bool = False
    ) -> Values:
        site, first, given = arguments.site, arguments.first(), arguments.all()
        if handle := self._note_files(name, arguments, is_method):
            return handle
        changes = name in libraries.CHANGING and (
            is_method or name not in libraries.ONLY_AS_METHODS
        )
        if changes or "inplace" in arguments.keywords:
            self._change(first)
            others = given - first
            stored = others if name == "append" else self._items(others, site)
            for value in of_kind(first, Kind.DATA):
                self._add(value.parts, stored)
        for keyword in ("out", "file"):
            self._change(arguments.keywords.get(keyword, set()))
        items = self._items(given, site)
        result = self._make(site, Kind.DATA)
        if name in libraries.NEW_DATA or name == "print":
            return given | {result} if name == "format" else self._copy(name, given, result)
        for callee in of_kind(given, *_CALLABLE):
            items |= self._call(callee, Arguments(site, anywhere=items - {callee}))
        if not is_numeric:
            self._add(result.parts, items)
        if name in libraries.LAZY:
            self._lazy.add(result)
        if name in libraries.SAME_DATA:
            return items | {result}
        is_text = is_method and of_kind(first, Kind.TEXT)
        return {result} | (of_kind(given, Kind.TEXT) if is_text else set())

    def _copy(self, name: str, given: Values, result: Value) -> Values:
        """A deep copy holds nothing of its original, but has the same methods."""
        if name != "deepcopy":
            return {result}
        within = self._within(given)
        copies = {self._make(result, Kind.UNKNOWN)} if of_kind(within, Kind.UNKNOWN) else set()
        for instance in of_kind(within, Kind.INSTANCE):
            copy = self._make((result, *instance.parents), Kind.INSTANCE, {result})
            copy.parents |= instance.parents
            copies.add(copy)
        self._add(result.parts, copies)
        return {result} | copies

    def _note_files(self, name: str, arguments: Arguments, is_method: bool = False) -> Values:
        """Note what it writes. If it opens a file for writing, returns the open file."""
        paths, modes = arguments.all(), set()
        if name in ("open", "File", "GzipFile", "ZipFile"):
            paths = arguments.first()
            modes = {text.name for text in of_kind(arguments.all() - paths, Kind.TEXT)}
        opens = any(len(mode) <= 3 and set(mode) & set("wax+") for mode in modes)
        if not opens and name not in libraries.WRITING:
            return set()
        if is_method and name.startswith("write_"):
            paths = arguments.first()  # The other argument is what it writes.
        texts = of_kind(paths, Kind.TEXT)
        files = set[Value]().union(*(self.world.files_written_as(text.name) for text in texts))
        self._change(files | {value for value in paths if value.name == "open file"})
        if not opens:
            return set()
        handle = self._make(arguments.site, Kind.UNKNOWN, files)
        handle.name = "open file"
        return {handle}
