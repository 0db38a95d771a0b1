"""Plain text for people."""

import json
import re
import shlex
import sys
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

# Control codes, line separators, overrides of text direction and lone surrogates.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COMMAND = re.compile(r"(?:^ *|(?<=:) )((?:\S*ninehole|\S*python[\d.]*(?:exe)? -m|pip install) .*)")


def escape_controls(text: str) -> str:
    """Escape the characters that would control a terminal. Newlines and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return escape_controls(text).replace("\n", "\\n").replace("\t", "\\t")


def folded(text: str, width: int) -> str:
    """Break lines between words. A command that ends a line stays whole, so it can be copied."""
    return "\n".join(
        line if len(line) <= width else _folded_line(line, width) for line in text.split("\n")
    )


def _folded_line(line: str, width: int) -> str:
    command = _COMMAND.search(line)
    if command and not command.start():
        return line
    lines = textwrap.wrap(
        line[: command.start()] if command else line,
        width,
        subsequent_indent=" " * min(width // 2, len(line) - len(line.lstrip(" "))),
        break_long_words=False,
        break_on_hyphens=False,
    )
    if command and lines and len(lines[-1] + command[0]) <= width:
        lines[-1] += command[0]
    elif command:
        lines.append(f"  {command[1]}")
    return "\n".join(lines)


def shell_line(words: Iterable[str]) -> str:
    """The words, quoted for this system's shell."""
    return " ".join(map(_quoted_for_windows if sys.platform == "win32" else shlex.quote, words))


def _quoted_for_windows(word: str) -> str:
    """cmd.exe knows only double quotes. Backslashes are doubled only in front of one."""
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("ch", "sh", "s")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def elo_text(elo: float) -> str:
    """From the two decimals that JSON and CSV have, so that every report rounds it alike."""
    return f"{round(elo, 2):.0f}"


def signed(number: float | None) -> str:
    return "-" if number is None else f"{number:+z.2f}"


def listed(words: list[str], joiner: str = "and") -> str:
    if len(words) < 2:
        return "".join(words)
    if any(", " in word for word in words):  # As in the name "Doe, Jane".
        return f"{'; '.join(words[:-1])}; {joiner} {words[-1]}"
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}"


def listed_at_most(most: int, words: list[str], joiner: str = "and") -> str:
    """The rest are only counted."""
    if (more := len(words) - most) > 0:
        words = [*words[:most], f"{more:,} more"]
    return listed(words, joiner)


def toml_value(value: Any) -> str:
    if isinstance(value, Mapping):
        keys = (key if re.fullmatch(r"[\w-]+", key, re.ASCII) else toml_value(key) for key in value)
        pairs = zip(keys, map(toml_value, value.values()), strict=True)
        return "{" + ", ".join(f"{key} = {item}" for key, item in pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value).lower()


def params_text(params: Mapping[str, Any]) -> str:
    """As they are typed after a bot's name and a colon."""
    return ",".join(f"{name}={toml_value(value)}" for name, value in params.items())
