"""Tells a fault of the host's machine, such as a full disk, from a fault in somebody's files."""

import errno

from ninehole_server.util.errors import RunError

_OF_THE_MACHINE = {
    *(errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.ESTALE),
    *(errno.EMFILE, errno.ENFILE, errno.ENOMEM),
}


def host_fault(what: str, error: OSError) -> RunError:
    """The message has no path, as an arena shows it to the entrant."""
    cause = error.strerror if error.filename or error.errno != errno.ENOENT else "none can be used"
    return RunError(
        f"{what} could not be read or copied to a temporary folder: {cause}. The fault is with the "
        "host's machine. If that folder is full, make room, or set TMPDIR to another"
    )


def raise_if_host_fault(what: str, error: BaseException) -> None:
    """The error may have been raised in place of an `OSError`, so its causes are searched too."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, OSError) and cause.errno in _OF_THE_MACHINE:
            raise host_fault(what, cause) from None
        cause = cause.__context__
