"""Failures that a user can act on. The command prints the message, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    exit_code = 1


class InputError(UserError):
    """The request is invalid, and nothing was done."""

    exit_code = 2


class Unreadable(InputError):
    """The database's file is damaged, or is no database."""


class RunError(UserError):
    """The work was begun, but could not be finished."""


@contextmanager
def ungroup_errors() -> Iterator[None]:
    """Raise the first error itself, and not the groups that tasks wrap it in."""
    try:
        yield
    except BaseExceptionGroup as group:
        error: BaseException = group.subgroup((UserError, OSError, KeyboardInterrupt)) or group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from error.__cause__


@contextmanager
def prefix_errors(place: str) -> Iterator[None]:
    """Put `place` at the start of the message of any `InputError` or `OSError` in the block."""
    try:
        yield
    except (InputError, OSError) as error:
        raise InputError(f"{place}: {describe(error)}" if place else describe(error)) from None


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
