"""Help with words that people mistype."""

from collections.abc import Iterable


def plain_choice(word: str) -> str:
    """`Round_Robin` and `round robin` both mean `round-robin`."""
    return "-".join(word.lower().replace("_", " ").split())


def nearest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches  # Not at the top: every bot process would load it.

    return next(iter(get_close_matches(word.lower(), known, n=1)), None)


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """A message that suggests the nearest known word, or else lists them all."""
    known = list(known)
    if close := nearest(word, known):
        return f'unknown {what} "{word}". Did you mean "{close}"?'
    return f'unknown {what} "{word}"' + (f". Choose from: {', '.join(known)}" if known else "")
