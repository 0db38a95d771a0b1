"""Run the command in a new process that is forked with its imports done, which saves a second."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        "alembic.command",
        "anyio._backends._asyncio",
        "chardet",
        "ninehole_server.api.functions",
        "ninehole_server.api.queries",
        "ninehole_server.api.results",
        "ninehole_server.api.reviewing",
        "ninehole_server.cli",
        "ninehole_server.cli.hosting",
        "ninehole_server.judge.luck",
        "ninehole_server.ratings.duel",
        "ninehole_server.ratings.optimiser",
        "ninehole_server.scheduler.scheduler",
        "ninehole_server.web.page",
    ]
)


def run_forked(arguments, folder):
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = _context.Process(target=_main, args=(arguments, folder, dict(os.environ), files))
        process.start()
        try:
            process.join()
        finally:
            process.kill()
        printed = (file.read_text(encoding="utf-8") for file in files)
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _main(arguments, folder, environment, files):
    from ninehole_server.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, file in enumerate(files, start=1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["__main__.py", *arguments]
    main()
