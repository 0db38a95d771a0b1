"""Writing text so that a spreadsheet reads it as text."""

import re

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# In many languages, Excel splits a line at each `;`, and ignores quotes in the middle of a cell.
# LibreOffice can trim spaces too, but its formulas start only with `=`.
_SEPARATOR_BEFORE_FORMULA = re.compile(r'[;\t\r\n](?="*[+\-@]|[\s"]*=)')
_LONGEST_PIECE = 120  # A string in a formula may have 255 UTF-16 units, and an emoji takes two.


def not_a_formula(text: str) -> str:
    """Put a `'` wherever a formula could start."""
    return "'" * text.startswith(_FORMULA_STARTS) + _safe_to_split(text)


def excel_text(text: str) -> str:
    """A formula that gives the text. Left bare, `007`, `1-2` or `TRUE` would be converted."""
    text = _safe_to_split(text)
    pieces = (text[at : at + _LONGEST_PIECE] for at in range(0, len(text), _LONGEST_PIECE))
    return "=" + "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


def _safe_to_split(text: str) -> str:
    return _SEPARATOR_BEFORE_FORMULA.sub(r"\g<0>'", text)
