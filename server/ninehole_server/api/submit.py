"""Sending any BOT to an arena. The SDK does the work, and it knows only files."""

import os
import tempfile
from pathlib import Path

from ninehole import _submit
from ninehole._join import JoinError
from ninehole_server.util.errors import InputError, RunError


def submit(bot: str, to: str, name: str | None, key: str | None, db: Path, as_json: bool) -> int:
    """Prints the result, and returns the exit code."""
    try:
        with tempfile.TemporaryDirectory(prefix="ninehole-") as folder:
            path = Path(bot) if os.path.exists(bot) else _written_out(bot, db, Path(folder))
            return _submit.submit(path, to, name, key, as_json)
    except JoinError as error:
        raise (InputError if error.exit_code == 2 else RunError)(str(error)) from None


def _written_out(typed: str, db: Path, parent: Path) -> Path:
    from ninehole_server.intake.reader import EntrantReader  # Not at the top: seldom needed.
    from ninehole_server.workbench.files import restore, safe_name

    entrant, *others = EntrantReader(db).named([typed])
    if others:
        raise InputError(f"{typed} is more than one bot")
    restore(entrant.bot, folder := parent / safe_name(entrant.bot.name))
    return folder
