"""Failures that a user can act on. The command prints the message, with no traceback."""


class UserError(Exception):
    exit_code = 1


class InputError(UserError):
    """What was asked for makes no sense, and nothing was done."""

    exit_code = 2


class RunError(UserError):
    """What was asked for was begun, and could not be finished."""
