"""Help with words that people mistype."""

from collections.abc import Iterable


def plain_choice(word: str) -> str:
    """`Round_Robin` and `round robin` both mean `round-robin`."""
    return "-".join(word.lower().replace("_", " ").split())


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """A message that suggests the nearest known word, or else lists them all."""
    from difflib import get_close_matches  # Not at the top: every bot process would load it.

    known = list(known)
    if close := get_close_matches(word.lower(), known, n=1):
        return f'unknown {what} "{word}". Did you mean "{close[0]}"?'
    return f'unknown {what} "{word}"' + (f". Choose from: {', '.join(known)}" if known else "")
