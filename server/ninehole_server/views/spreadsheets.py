"""Writing text so that a spreadsheet reads it as text."""

import csv
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# In many languages, Excel splits a line at each `;`, and ignores quotes in the middle of a cell.
# LibreOffice can trim spaces too, but its formulas start only with `=`.
_SEPARATOR_BEFORE_FORMULA = re.compile(r'[;\t\r\n](?="*[+\-@]|[\s"]*=)')
_LONGEST_PIECE = 120  # A string in a formula may have 255 UTF-16 units, and an emoji takes two.


def begin_csv(out: TextIO, excel: bool) -> Callable[[str], str]:
    """Returns what each cell of text must be passed through."""
    if excel:
        out.write("\N{BYTE ORDER MARK}")  # Without it, Excel does not take the file for UTF-8.
    return excel_text if excel else not_a_formula


def write_rows(
    out: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]], excel: bool
) -> None:
    as_text, writer = begin_csv(out, excel), csv.writer(out)
    writer.writerow(map(not_a_formula, columns))
    for row in rows:
        writer.writerow(as_text(c) if isinstance(c, str) else c for c in map(row.get, columns))


def not_a_formula(text: str) -> str:
    """Put a `'` wherever a formula could start."""
    return "'" * text.startswith(_FORMULA_STARTS) + _safe_to_split(text)


def excel_text(text: str) -> str:
    """A formula that gives the text. Left bare, `007`, `1-2` or `TRUE` would be converted."""
    text = _safe_to_split(text)
    pieces = (text[at : at + _LONGEST_PIECE] for at in range(0, len(text), _LONGEST_PIECE))
    return "=" * bool(text) + "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


def _safe_to_split(text: str) -> str:
    return _SEPARATOR_BEFORE_FORMULA.sub(r"\g<0>'", text)
