"""Takes the host's folders out of the errors that an author is shown."""

import re

_FOLDERS = re.compile(
    r"""
    (?: (?<![\w.<])(?:~[\w-]*|\.\.?)?/+ | \b[A-Za-z]:[/\\]+ | \\{2,}(?=[\w.$-]+\\) )  # A root,
    (?=[^\s:'"])
    (?: [^/\\]+  # and folders, whose names may hold spaces and quotes,
        (?<![\s'"(=])(?<![\s'"][~.])(?<![\s'"]\.\.)  # but which stop short of a second path.
        [/\\]+(?=[^\s'"]) )*
    | (?<![\w.-])(?:[\w.-]+/)+(?=[\w.-]+\.[A-Za-z])  # Or the way to a file from somewhere else.
    """,
    re.VERBOSE,
)


def without_folders(text: str) -> str:
    """Each path is cut down to its last name. The lines of code in a traceback stay whole."""
    lines = text.split("\n")
    return "\n".join(line if line.startswith("    ") else _FOLDERS.sub("", line) for line in lines)
