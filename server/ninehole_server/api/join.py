"""Playing in someone else's tournament."""

import os
import tempfile
from pathlib import Path

from ninehole._join import Joiner, JoinError
from ninehole_server.config.entrants import EntrantReader
from ninehole_server.runner.launching import command_for, environment_for, unpack
from ninehole_server.spectate.connection import read_invitation
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.text import one_line


def join(bot: str, server: str, wait: float, db: Path) -> None:
    """Returns when the tournament is over. The SDK prints each result as it comes."""
    invitation, version = read_invitation(server), EntrantReader(db).named([bot])[0].bot
    with tempfile.TemporaryDirectory(prefix="ninehole-") as copy:
        as_on_disk = all(
            os.path.isfile(path := Path(version.origin, name)) and path.read_bytes() == file.content
            for name, file in version.files.items()
        )
        home = Path(version.origin if as_on_disk else copy)
        if not as_on_disk:
            unpack(version, home)
        try:
            Joiner(
                command_for(version, home), str(home), environment_for(version), invitation, wait
            ).play()
        except JoinError as error:
            raise (InputError if error.exit_code == 2 else RunError)(one_line(str(error))) from None
