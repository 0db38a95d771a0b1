"""`ninehole serve`"""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from ninehole_server.cli.flags import DEFAULT_DB, Db, RealNames, Trust, Workers
from ninehole_server.util.text import one_line


def serve(
    file: Annotated[
        Path | None, typer.Argument(metavar="[ARENA_FILE]", help="Also run this standing ladder.")
    ] = None,
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="[HOST:]PORT", help="By default 127.0.0.1:8009, for this machine only."
        ),
    ] = None,
    advertise: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its public name, if it is behind a proxy.")
    ] = None,
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Serve HTTPS, with this certificate.")
    ] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    real_names: RealNames = False,
    trust: Trust = False,
    reopen: Annotated[
        bool,
        typer.Option(
            "--reopen", help="Go by the file, even if entries are frozen or the final is over."
        ),
    ] = False,
    *,
    workers: Workers,
    db: Db = DEFAULT_DB,
) -> None:
    """Show results and play in a browser, or run a standing ladder.

    With an arena's file, or those keys in ninehole.toml, people can submit bots at any hour. For
    a class, run: ninehole serve ninehole.toml. Otherwise, the least that it needs is:

    \b
      join_key = "a word that you tell them"

    Example: ninehole serve arena.toml --listen 0.0.0.0:8009
    """
    from ninehole_server.api.keywords import Keywords
    from ninehole_server.util.garbage import collect_garbage_rarely
    from ninehole_server.web import server
    from ninehole_server.web.site import SiteOptions

    def tell(text: str) -> None:
        with contextlib.suppress(OSError):  # It must outlive whatever was reading its output.
            print(one_line(text), flush=True)

    network = {"listen": listen, "advertise": advertise, "tls_cert": tls_cert, "tls_key": tls_key}
    options = Keywords.read(workers | network | {"db": db}).host_options()
    collect_garbage_rarely()
    server.serve(file, db, options, SiteOptions(trust, real_names), tell, reopen)
