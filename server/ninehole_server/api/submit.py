"""Sending any BOT to an arena. The SDK does the work, and it knows only files."""

import os
import tempfile
from pathlib import Path

from ninehole import _submit
from ninehole._join import JoinError
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.text import toml_value


def submit(
    bot: str, to: str, name: str | None, key: str | None, db: Path, as_json: bool, wait: bool
) -> int:
    """Prints the result, and returns the exit code."""
    try:
        with tempfile.TemporaryDirectory(prefix="ninehole-") as folder:
            path, params = _on_disk(bot, db, Path(folder))
            return _submit.submit(path, to, name, key, as_json, params, wait)
    except JoinError as error:
        raise (InputError if error.exit_code == 2 else RunError)(str(error)) from None


def _on_disk(typed: str, db: Path, scratch: Path) -> tuple[Path, str]:
    """The path to send, and any params for it as a table in TOML."""
    if os.path.exists(typed):
        return Path(typed), "{}"
    # Not at the top: these are slow to load, and seldom needed.
    from ninehole_server.config.toml_files import find_path
    from ninehole_server.intake.archives import is_zip
    from ninehole_server.intake.arguments import read_bot, split_params
    from ninehole_server.intake.reader import EntrantReader, is_pattern
    from ninehole_server.workbench.files import restore, safe_name

    if not is_pattern(split_params(typed)[0], Path()):
        entry = read_bot(typed).entry
        if entry.path and not is_zip(path := find_path(Path(), entry.path)):
            return path, toml_value(entry.params)
    entrant, *others = EntrantReader(db).named([typed])
    if others:
        raise InputError(f"{typed} is more than one bot")
    return restore(entrant.bot, scratch / safe_name(entrant.bot.name)), "{}"
