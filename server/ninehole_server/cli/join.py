"""`ninehole join`"""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.common import read_invitation
from ninehole_server.cli.flags import BOT_HELP, DEFAULT_DB, Db
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.text import one_line


def join(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=BOT_HELP)],
    server: Annotated[str, typer.Option(metavar="INVITATION", help="What the host sent you.")],
    wait: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, help="For a host that has gone. By default, 600."),
    ] = 600.0,
    db: Db = DEFAULT_DB,
) -> None:
    """Play in someone else's tournament.

    Example: ninehole join mine.py --server ninehole://TOKEN@HOST:PORT/PIN
    """
    from ninehole._join import Joiner, JoinError
    from ninehole_server.config.entrants import EntrantReader
    from ninehole_server.runner.launching import command_for, environment_for, unpack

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
