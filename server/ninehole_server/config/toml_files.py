"""Reads TOML files, accepting the encodings and Windows paths that people's editors save."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ninehole_server.util.encodings import WESTERN, encoding_of
from ninehole_server.util.errors import InputError

MAX_FILE_SIZE = 1 << 20
MAX_DEPTH = 32

_PATH_KEY = r"""\b(?:path|files|command)["']?\s*=\s*"""
# A string with no end is matched too, or the search would start over at each of its quotes.
_STRING_OR_COMMENT = re.compile(
    r"""(?P<other>\"\"\"(?:\\.?|[^\\])*?(?:"{3,5}|\Z)"""
    r"""|\'\'\'.*?(?:'{3,5}|\Z)|'[^'\n]*'?|\#[^\n]*)"""
    rf"""|(?P<key>{_PATH_KEY})(?P<folder>"[^"\n]*\\"(?=[ \t]*(?:\n|\#|$)))"""
    r"""|"(?:\\.|[^"\\\n])*"?""",
    re.DOTALL,
)
_ESCAPE = re.compile(r'\\(?:[btnfr"\\]|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})|(\\)')
# In "bots\new.py", TOML has read a newline where a path was meant.
_SEPARATORS = str.maketrans({"\\": "/", "\b": "/b", "\t": "/t", "\n": "/n", "\f": "/f", "\r": "/r"})


def read_text(path: Path, code_pages: Sequence[str] = WESTERN) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_SIZE + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_SIZE:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_SIZE >> 20} MiB")
    try:
        encoding = encoding_of(data, code_pages)
        return re.sub(r"\r+\n?", "\n", data.decode(encoding)), encoding
    except UnicodeError:
        raise InputError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252") from None


def read_toml(path: Path) -> dict[str, Any]:
    text, _ = read_text(path)
    try:
        escaped = _STRING_OR_COMMENT.sub(_keep_backslashes, text)
        _check_depth(_STRING_OR_COMMENT.sub("", escaped), path)
        document = tomllib.loads(escaped)
    except ValueError as error:
        raise InputError(f"{path}: not valid TOML: {error}{_quote_line(text, error)}") from None
    _check_values(document, path, depth=0)
    return document


def find_path(folder: Path, written: str) -> Path:
    """The path that was meant, whichever slashes and form of accents it was written with."""
    plain = os.path.expanduser(written.translate(_SEPARATORS))
    share = Path("/" + plain)  # In "\\server\share", TOML has read two backslashes as one.
    if written.startswith("\\") and share.drive and os.path.isdir(share.anchor):
        plain = share.as_posix()
    forms = [written, plain, *(unicodedata.normalize(form, plain) for form in ("NFC", "NFD"))]
    return folder / next((form for form in forms if os.path.exists(folder / form)), plain)


def _check_depth(skeleton: str, path: Path) -> None:
    """Run this first: the parser recurses on brackets, and takes quadratic time on dotted keys."""
    depth = dots = 0
    for sign in re.findall(r"[][{}.,=\n]", skeleton):
        depth += (sign in "[{") - (sign in "]}")
        dots = dots + 1 if sign == "." else 0
        if max(depth, dots) > MAX_DEPTH:
            raise _too_deep(path)


def _check_values(value: object, path: Path, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth > MAX_DEPTH:
            raise _too_deep(path)
        for item in value.values() if isinstance(value, dict) else value:
            _check_values(item, path, depth + 1)
    elif isinstance(value, int) and value.bit_length() > 256:
        raise InputError(f"{path}: a whole number is longer than the limit of 256 bits")


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path}: lists or tables are nested deeper than the limit of {MAX_DEPTH}")


def _keep_backslashes(found: re.Match[str]) -> str:
    """Double each backslash that TOML would refuse: it belongs to a Windows path."""
    if found["other"]:
        return found[0]
    if found["folder"]:  # Its last backslash would escape the closing quote.
        return found["key"] + _double_backslashes(found["folder"][:-1]) + '"'
    return _double_backslashes(found[0])


def _double_backslashes(string: str) -> str:
    return _ESCAPE.sub(lambda escape: "\\\\" if escape[1] else escape[0], string)


def _quote_line(text: str, error: ValueError) -> str:
    found = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]
    hint = '\nUse straight quotes: "' if re.search("[\u201c\u201d\u2018\u2019]", line) else ""
    return f"\n    {line.strip()[:200]}{hint}"
