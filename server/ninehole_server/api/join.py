"""Playing in someone else's tournament."""

import os
import tempfile
from pathlib import Path

from ninehole._join import Joiner, JoinError
from ninehole_server.config.contest import is_trusted
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.model.bots import BotVersion, File, is_folder
from ninehole_server.model.matches import Limits
from ninehole_server.runner.building import built
from ninehole_server.runner.launching import command_for, copy_into, environment_for
from ninehole_server.spectate.connection import read_invitation
from ninehole_server.util.errors import InputError, RunError, prefix_errors
from ninehole_server.util.text import one_line


def join(bot: str, server: str, wait: float, db: Path, trust: bool) -> None:
    """Returns when the tournament is over. The SDK prints each result as it comes."""
    invitation, version = read_invitation(server), EntrantReader(db).named([bot])[0].bot
    version.require_trust(is_trusted(trust), "join")
    with prefix_errors(version.name):
        version = built(version, Limits(trusted=True))
    with tempfile.TemporaryDirectory(prefix="ninehole-") as scratch:
        home = Path(version.origin) if _is_on_disk(version) else copy_into(Path(scratch), version)
        command = command_for(version, home) + ["--warn"] * bool(version.entry)
        try:
            Joiner(command, str(home), environment_for(version), invitation, wait).play()
        except JoinError as error:
            raise (InputError if error.exit_code == 2 else RunError)(one_line(str(error))) from None


def _is_on_disk(bot: BotVersion) -> bool:
    paths = ((Path(bot.origin, name), name, file) for name, file in bot.files.items())
    return all(
        path.is_dir() if is_folder(name) else _holds(path, file) for path, name, file in paths
    )


def _holds(path: Path, file: File) -> bool:
    access = os.X_OK if file.executable else os.R_OK
    return path.is_file() and os.access(path, access) and path.read_bytes() == file.content
