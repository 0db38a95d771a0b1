"""Grids as people type them, such as `5 Q 3 / A K 3`."""

import re

UNKNOWN = "?"


def grid_words(text: str, rows: int, columns: int) -> list[str]:
    """A word for each slot."""
    lines = [words for line in re.split(r"[/;|\n]", text) if (words := words_in(line))]
    words, shape = [word for line in lines for word in line], f"{rows}x{columns}"
    if len(words) != rows * columns:
        raise ValueError(
            f"a {shape} grid has {rows * columns} cards, but this one has {len(words)}"
        )
    for number, line in enumerate(lines, start=1):
        if len(lines) > 1 and len(line) != columns:
            raise ValueError(
                f"a {shape} grid has rows of {columns} cards, but row {number} has {len(line)}"
            )
    return words


def words_in(text: str) -> list[str]:
    """The commands draw a face-down card as two dots, so that is read too."""
    return [UNKNOWN if word == ".." else word for word in text.replace(",", " ").split()]
