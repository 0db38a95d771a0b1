"""Which encoding a user's file was saved in."""

from collections.abc import Sequence

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_EAST_ASIAN = ("gb18030", "cp932", "cp949")
# A code page with the same ASCII letters and other accents, such as 1250, cannot be told from 1252
# in a list of names. With it, one Western roster in four would be misread.
WESTERN = ("cp1252",)
FROM_SPREADSHEETS = ("cp1252", "cp1251", *_EAST_ASIAN)
FROM_ZIPS = ("cp850", "cp852", "cp866", *_EAST_ASIAN)


def encoding_of(data: bytes, code_pages: Sequence[str] = WESTERN) -> str:
    """Unicode, or the likeliest of the `code_pages`. Raises `UnicodeError` if it is not text."""
    import chardet  # Not at the top: most commands read no file.

    found = chardet.detect(
        data,
        include_encodings=[*_UNICODE, *code_pages],
        no_match_encoding=code_pages[0],
        max_bytes=len(data) + 1,
    )
    if found["encoding"] is None:
        raise UnicodeError("it is not text")
    return found["encoding"]


def is_a_guess(encoding: str, text: str) -> bool:
    """Whether the bytes that gave this text could as well have meant other letters."""
    return not (text.isascii() or encoding.lower().startswith("utf"))
