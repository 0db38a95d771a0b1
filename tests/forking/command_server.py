"""Forks the `ninehole` command."""

import atexit
import gc
import importlib
import os
import pkgutil
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from forking import children
from forking.bots import BotForker
from forking.server import fork_on_request

# A name that is out of date only costs time.
PACKAGES = ["ninehole_server.api", "ninehole_server.cli", "ninehole_server.ratings"]
MODULES = [
    "alembic.command",
    "anyio._backends._asyncio",
    "chardet",
    "ninehole_server.judge.luck",
    "ninehole_server.scheduler.scheduler",
    "ninehole_server.web.page",
    "ninehole_server.web.server",
    "sample_bots.champion",
    "typer._adapters",
]


def serve():
    gc.disable()
    _preload()
    _warm_up()
    fork_on_request()
    gc.enable()
    bots, sys.argv = sys.argv[0], ["__main__.py", *sys.argv[1:]]
    (forker := BotForker.from_json(bots)).install()
    children.install(forker.commands, forker)
    if sys.argv[1:2] == [children.AS_A_CHILD]:
        del sys.argv[1]
        children.children.main()
    _run_command()


def _preload():
    """A module that is broken is left for the commands that use it to report."""
    names = list(MODULES)
    for package in PACKAGES:
        with suppress(Exception):
            folders = importlib.import_module(package).__path__
            names += [module.name for module in pkgutil.iter_modules(folders, f"{package}.")]
    for name in names:
        with suppress(Exception):
            importlib.import_module(name)
    with suppress(Exception):
        importlib.import_module("sqlalchemy.orm").configure_mappers()


def _warm_up():
    """The first page that a process writes compiles templates and validators, and loads weights."""
    kept = Path(__file__).parents[1] / "promises/releases/227d17f/class.db"
    with suppress(Exception), tempfile.TemporaryDirectory() as folder:
        from ninehole_server.api.export import export
        from ninehole_server.model.people import Audience

        store = Path(shutil.copy(kept, folder))
        export(store, "1", Path(folder, "page.html"), None, True, False, Audience(public=True))


def _run_command():
    """It ends as Python does, but without taking the time to free every module."""
    code = 1

    @atexit.register
    def end():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)

    try:
        from ninehole_server.cli import main

        main()
        code = 0
    except SystemExit as ending:
        if not isinstance(ending.code, str):
            code = ending.code or 0
        raise
