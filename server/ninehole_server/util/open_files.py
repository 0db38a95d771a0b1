"""The system's limit on a process's open files, which counts its connections too."""

import sys


def allow_open_files(wanted: int) -> int:
    """Raises the limit if it is lower. Returns how many of the wanted files are allowed."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:  # A negative limit means none.
        allowed = wanted if hard < 0 else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
        return allowed
    return wanted
