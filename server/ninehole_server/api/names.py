"""Finds the bot or the seat that a user means."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ninehole.rules.spelling import unknown
from ninehole_server.util.errors import InputError


def find_bot(typed: str, names: Iterable[str], where: str = "") -> str:
    known = list(dict.fromkeys(names))
    for name in spellings(typed):
        if name in known:
            return name
    raise InputError(where + unknown("bot", typed, known))


def spellings(typed: str) -> list[str]:
    """A bot may be named by its file, as it was when it was entered."""
    return [typed, typed.removesuffix(".py"), Path(typed).name, Path(typed).stem]


def find_seat(typed: str, names: Sequence[str]) -> int:
    numbers = list(map(str, range(len(names))))
    if typed.isdecimal() and typed not in (*numbers, *names):
        raise InputError(f"--seat: the seats are 0 to {len(names) - 1}")
    return int(typed) if typed in numbers else names.index(find_bot(typed, names, "--seat: "))
