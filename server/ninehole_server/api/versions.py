"""A bot's stored versions."""

import re
from collections.abc import Sequence
from pathlib import Path

from ninehole_server.model.bots import BotVersion
from ninehole_server.store.database import reading
from ninehole_server.store.histories import VersionHistory, version_histories
from ninehole_server.store.names import find_bot
from ninehole_server.store.versions import load_version
from ninehole_server.util.errors import InputError
from ninehole_server.workbench import files


def histories(db: Path, name: str | None) -> list[VersionHistory]:
    """Of one bot, or of all."""
    with reading(db) as session:
        found = version_histories(session)
    names = [history.name for history in found]
    name = name and find_bot(name if name in names else re.sub(r"@\d+$", "", name), names)
    return [history for history in found if name in (None, history.name)]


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
    name = histories(db, name)[0].name
    with reading(db) as session:
        return [(load_version(session, name, number), f"{name}@{number}") for number in numbers]


def _version_number(typed: str) -> int:
    digits = typed.rpartition("@")[2]
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
        raise InputError(f'"{typed}" is not the number of a version, such as 3')
    return int(digits)
