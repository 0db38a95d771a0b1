"""Comparing names, and finding one that is free."""

import itertools
import re
import unicodedata
from collections.abc import Callable


def squashed(text: str) -> str:
    """Only its letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def spellings(typed: str) -> list[str]:
    """A bot may be named by its file, as it was when it was entered."""
    file = re.split(r"[/\\]", typed.rstrip("/\\"))[-1]
    return [typed, typed.removesuffix(".py"), file, file.rpartition(".")[0] or file]


def first_free(name: str, ending: str, is_taken: Callable[[str], bool]) -> str:
    """The name itself, or else with an `ending` such as "-{}", numbered from 2."""
    numbered = (name + ending.format(number) for number in itertools.count(2))
    return next(itertools.filterfalse(is_taken, itertools.chain([name], numbered)))
