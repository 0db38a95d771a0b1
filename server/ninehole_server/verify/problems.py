"""Saying what is wrong with one match of an export."""

import json


class Invalid(Exception):
    """The message continues a sentence that names the line and the match."""


def check_same(where: str, what: str, stated: object, actual: object, source: str) -> None:
    if stated != actual:
        shown, expected = json.dumps(stated), json.dumps(actual)
        raise Invalid(f"{where}: the {what} is {shown}, but by {source} it is {expected}")
