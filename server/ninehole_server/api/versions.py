"""A bot's stored versions."""

from collections.abc import Sequence
from pathlib import Path

from ninehole_server.model.bots import BotVersion, split_version
from ninehole_server.store.authors import authors_in
from ninehole_server.store.database import reading
from ninehole_server.store.histories import VersionHistory, version_histories
from ninehole_server.store.versions import find_version, load_version
from ninehole_server.util.errors import InputError
from ninehole_server.workbench import files


def histories(db: Path, name: str | None) -> list[VersionHistory]:
    """Of one bot, or of all."""
    with reading(db) as session:
        found = version_histories(session)
        if name is None:
            return found
        name = authors_in(session).require(split_version(name)[0]).name
    if not (own := [history for history in found if history.name == name]):
        raise InputError(f"no version of {name} is stored")
    return own


def diff(db: Path, name: str | None, numbers: Sequence[str]) -> list[str]:
    (old, old_label), (new, new_label) = _load(db, name, numbers)
    return list(files.differences(old, new, [old_label, new_label]))


def restore(db: Path, name: str | None, number: str, folder: Path | None) -> tuple[str, Path]:
    """Returns the version's name, such as mine@3, and the folder that it was written to."""
    ((bot, label),) = _load(db, name, [number])
    folder = folder or Path(f"{files.safe_name(bot.name)}-{label.rpartition('@')[2]}")
    return label, files.restore(bot, folder)


def _load(db: Path, name: str | None, typed: Sequence[str]) -> list[tuple[BotVersion, str]]:
    """Each of these versions, with its name such as mine@3."""
    numbers = list(map(_version_number, typed))
    if not name:
        raise InputError("name the bot, as in: versions mine --diff 1 2")
    with reading(db) as session:
        found = [find_version(session, split_version(name)[0], number) for number in numbers]
        bots = [load_version(session, version.id) for version in found]
    return [(bot, f"{bot.name}@{number}") for bot, number in zip(bots, numbers, strict=True)]


def _version_number(typed: str) -> int:
    digits = typed.rpartition("@")[2]
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
        raise InputError(f'"{typed}" is not the number of a version, such as 3')
    return int(digits)
