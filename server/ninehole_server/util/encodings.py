"""Which encoding a user's file was saved in."""

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def encoding_of(data: bytes) -> str:
    """Raises `UnicodeError` if it is not text."""
    import chardet  # Not at the top: most commands read no file.

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    if found["encoding"] is None:
        raise UnicodeError("it is not text")
    return found["encoding"]
