"""The readable side of a saved class: its code and plain values, for tracebacks and for diffs."""

import contextlib
import inspect
import json
import linecache
import warnings
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType

SOURCE_FILE = "saved_bot.txt"
_LONGEST_VALUE = 200


class SourceListing:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._noted: set[str] = set()
        self._outdated: set[CodeType] = set()
        self._code_in_files: dict[str, set[CodeType]] = {}

    def add_values(self, values: Mapping[str, object], prefix: str = "") -> None:
        """Only plain data is shown, as other objects may print differently each time."""
        for name, value in values.items():
            if not name.startswith("__") and prefix + name not in self._noted:
                self._noted.add(prefix + name)
                with contextlib.suppress(TypeError, ValueError, RecursionError):
                    self.lines.append(f"{prefix}{name} = {json.dumps(value)[:_LONGEST_VALUE]}\n")

    def check_file_of(self, function: FunctionType) -> None:
        """A module may have been edited and not reloaded. Its text is then not what would play."""
        code, file = function.__code__, function.__code__.co_filename
        if file != function.__globals__.get("__file__"):
            return
        if file not in self._code_in_files:
            linecache.checkcache(file)
            self._code_in_files[file] = set()
            with contextlib.suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
                module = compile("".join(linecache.getlines(file)), file, "exec", dont_inherit=True)
                self._code_in_files[file] = set(code_within(module))
        if code not in self._code_in_files[file]:
            self._outdated.add(code)

    def add_code(self, code: CodeType) -> CodeType:
        """Returns the code with this listing as its file, so that tracebacks show its lines."""
        if code in self._outdated:
            self.lines.append(f"# {code.co_qualname} differs from its file. Is it reloaded?\n")
            return code
        try:
            lines, first = inspect.getsourcelines(code)
        except (OSError, SyntaxError):  # Python keeps no text for `exec`, or for its own prompt.
            return code
        self.lines.append(f"# {code.co_qualname}\n")
        shift = len(self.lines) + 1 - first
        self.lines += [line.rstrip("\n") + "\n" for line in (*lines, "")]
        return _moved(code, shift)


def code_within(code: CodeType) -> Iterator[CodeType]:
    """The code itself, and that of every function, lambda and comprehension inside it."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from code_within(inner)


def _moved(code: CodeType, shift: int) -> CodeType:
    inner = tuple(_moved(c, shift) if isinstance(c, CodeType) else c for c in code.co_consts)
    line = code.co_firstlineno + shift
    return code.replace(co_filename=SOURCE_FILE, co_firstlineno=line, co_consts=inner)
