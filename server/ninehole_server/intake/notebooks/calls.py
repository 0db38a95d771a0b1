"""What a call, an attribute or an item may return, and what it may change."""

import ast
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from ninehole_server.intake.notebooks import libraries
from ninehole_server.intake.notebooks.libraries import is_from
from ninehole_server.intake.notebooks.values import (
    Kind,
    TooHardToFollow,
    Value,
    Values,
    World,
    of_kind,
)

_CONSTRUCTORS = "__new__", "__init__", "__post_init__"
_NOT_FOR_READING = "__call__", "__delitem__", "__iadd__", "__isub__", "__setattr__", "__setitem__"
_MOST_STEPS = 300_000
_MOST_NAMES_AT_ONE_PLACE = 4
_OPEN_FILE = "<open file>"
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
        """By what is seldom meant to train a bot, such as asking it for a move."""
        self.draws_from: Values = set()
        self.plays = False
        """Whether it has the host play matches."""
        self.writes_files = False
        self._lazy: Values = set()
        self._made: dict[tuple[object, Kind], Value] = {}
        self._names_at: defaultdict[ast.AST, Values] = defaultdict(set)
        self._steps = 0
        self._grew = False
        self._asking_a_bot = False

    @abstractmethod
    def _run_function(self, function: Value, arguments: Arguments) -> Values: ...

    def _spend(self, steps: int) -> None:
        self.world.spend(steps)
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise TooHardToFollow

    def _make(self, site: object, kind: Kind, parts: Values | None = None) -> Value:
        if (site, kind) not in self._made:
            self._made[site, kind] = Value(kind)
        self._add(self._made[site, kind].parts, parts or set())
        return self._made[site, kind]

    def _make_lazy(self, value: Value) -> None:
        """For a generator, whose work is done by the statement that uses it."""
        value.has_known_items = True
        self._lazy.add(value)

    def _add(self, values: Values, more: Values) -> None:
        self._spend(1 + len(more) // 20)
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
                held = value.held()
                for kind in of_kind(value.ancestors()[1:], Kind.CLASS):
                    held |= kind.held() - of_kind(kind.held(), Kind.FUNCTION)
                self._spend(1 + len(held) // 20)
                new = held - found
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

    def _items(
        self, values: Values, site: ast.AST, given: Values | None = None, stores: bool = False
    ) -> Values:
        """What an index, a loop or an operator may get. It may call special methods."""

        def is_called(name: str) -> bool:
            return name.startswith("__") and (stores or name not in _NOT_FOR_READING)

        found = {value for value in values if not value.has_known_items}
        self._spend(len(values) // 5)
        for value in values - of_kind(values, Kind.LIBRARY, Kind.FUNCTION, Kind.METHOD):
            if value.kind is not Kind.UNKNOWN:
                found |= value.held()
            if value.kind is Kind.INSTANCE:
                found |= self._call_methods(value, site, given or set(), is_called)
        return found

    def _attribute(self, owner: Value, name: str, site: ast.AST) -> Values:
        if owner.kind is Kind.LIBRARY:
            names = self._names_at[site]  # Or `node = node.next` would make new ones for ever.
            if len(names) < _MOST_NAMES_AT_ONE_PLACE:
                names.add(owner)
            return {self.world.library(f"{owner.name}.{name}") if owner in names else owner}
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
        method = self._make(function, Kind.METHOD, owners)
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
            case Kind.DATA:  # Such as the class that `namedtuple` returns.
                return {self._make(arguments.site, Kind.DATA, arguments.all())}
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
            self.changed_in_passing.add(owner)
            return self._call_plain(name, arguments)
        if owner.kind is Kind.UNKNOWN:
            return self._call_unknown_method(owner, name, arguments)
        found: Values = set()
        for callee in self._attribute(owner, name, arguments.site):
            if callee.kind is Kind.UNKNOWN:
                found |= self._call_method(callee, name, arguments)
            elif callee.kind is not Kind.INSTANCE or name != "__call__":
                found |= self._call(callee, arguments)
        return found

    def _call_unknown_method(self, owner: Value, name: str, arguments: Arguments) -> Values:
        self._note_files(name, arguments)
        if name in libraries.SHARING:
            return {self._make(arguments.site, Kind.UNKNOWN, {owner})}
        if name in libraries.SENDING:
            self._change({owner})
        elif name not in libraries.ONLY_LOOKING and not name.startswith("save"):
            return self._call_unknown(arguments.after({owner}))
        return {self._make(arguments.site, Kind.DATA)}

    def _call_methods(
        self, owner: Value, site: ast.AST, given: Values, is_called: Callable[[str], bool]
    ) -> Values:
        """Call each one, as code that cannot be seen might."""
        found: Values = set()
        for kind in of_kind(owner.ancestors(), Kind.CLASS):
            for name, members in list(kind.attributes.items()):
                if name not in _CONSTRUCTORS and is_called(name):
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
            found |= self._call_methods(instance, site, given, lambda _: True)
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
        if handle := self._note_files("copyfile" if path == "shutil.copy" else name, arguments):
            return handle
        if not is_from(path, libraries.STATELESS):
            arguments = self._share_with(callee, arguments)
        elif name in libraries.WRITING:
            return set()
        (made,) = self._call_unknown(arguments)
        self._add(made.parts, {callee})
        return {made}

    def _share_with(self, callee: Value, arguments: Arguments) -> Arguments:
        """An unknown library may keep what it is given, and may write any file that is named."""
        given = arguments.all()
        if not any(word in callee.name for word in ("load", "read")):
            for text in of_kind(given, Kind.TEXT):
                given |= self.world.files_written_as(text.name) if "." in text.name else set()
        self._add(self.world.package_of(callee).parts, given)
        return Arguments(arguments.site, arguments.positional, anywhere=given | {callee})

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
        if not (is_numeric and name in libraries.COPYING_IN_NUMPY):
            self._note_plain_changes(name, arguments)
        for keyword in ("out", "file"):
            self._change(arguments.keywords.get(keyword, set()))
        held = self._items(given, site) | (given - first)
        result = self._make(site, Kind.DATA)
        if name == "deepcopy":
            return self._deep_copy(given, result)
        if name in libraries.NEW_DATA:
            return {result} | (of_kind(given, Kind.TEXT) if name == "format" else set())
        for callee in of_kind(given, *_CALLABLE):
            held |= self._call(callee, Arguments(site, anywhere=held - {callee}))
        if not is_numeric:
            self._add(result.parts, held)
        if name in libraries.LAZY:
            self._make_lazy(result)
        if name in libraries.SAME_DATA:
            is_one_of_them = not is_method and len(arguments.positional) > 1  # As in `max(a, b)`.
            return held | {result} | (first if is_one_of_them else set())
        is_text = is_method and of_kind(first, Kind.TEXT)
        return {result} | (of_kind(given, Kind.TEXT) if is_text else set())

    def _note_plain_changes(self, name: str, arguments: Arguments) -> None:
        if name in libraries.CHANGING or "inplace" in arguments.keywords:
            self._change(first := arguments.first())
            stored = arguments.all() - first
            if name in ("extend", "extendleft", "update"):
                stored = self._items(stored, arguments.site).union(*arguments.keywords.values())
            for value in of_kind(first, Kind.DATA):
                self._add(value.parts, stored)

    def _deep_copy(self, given: Values, result: Value) -> Values:
        """A deep copy holds nothing of its original, but has the same methods."""
        within = self._within(given)
        copies = {self._make(result, Kind.UNKNOWN)} if of_kind(within, Kind.UNKNOWN) else set()
        for instance in of_kind(within, Kind.INSTANCE):
            copy = self._make(result, Kind.INSTANCE, {result})
            copy.parents |= instance.parents
            copies.add(copy)
        self._add(result.parts, copies)
        return {result} | copies

    def _note_files(self, name: str, arguments: Arguments, is_method: bool = False) -> Values:
        """Note what it writes. If it opens a file for writing, returns the open file."""
        named = [each for key, each in arguments.keywords.items() if key in libraries.PATH_KEYWORDS]
        paths, modes = set[Value]().union(*arguments.positional, *named), set[str]()
        if name in ("open", "File", "GzipFile", "ZipFile"):
            modes = {text.name for text in of_kind(paths, Kind.TEXT) if _is_mode(text.name)}
            paths = {path for path in paths if path.name not in modes}
        opens = any(set(mode) & set("wax+") for mode in modes)
        if not opens and name not in libraries.WRITING:
            return set()
        self.writes_files = True
        if is_method and name.startswith("write_"):
            paths = arguments.first()  # The other argument is what it writes.
        texts = of_kind(paths, Kind.TEXT)
        files = set[Value]().union(*(self.world.files_written_as(text.name) for text in texts))
        self._change(files | {value for value in paths if value.name == _OPEN_FILE})
        if not opens:
            return set()
        handle = self._make(arguments.site, Kind.UNKNOWN, files)
        handle.name = _OPEN_FILE
        return {handle}


def _is_mode(text: str) -> bool:
    return len(text) <= 3 and set(text) <= set("rwaxbt+")
