"""Runs a bot's `build`, unless that has been done before."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

from ninehole import _wire
from ninehole_server.model.bots import BotVersion, File
from ninehole_server.model.matches import Limits
from ninehole_server.runner import build_script, launching, sandbox, toolchains
from ninehole_server.runner.build_cache import MAX_BYTES_MADE, BadArchive, CachedBuild, files_in
from ninehole_server.runner.compiled_code import for_build
from ninehole_server.runner.output import Output
from ninehole_server.runner.process_trees import TREE_ID_VARIABLE
from ninehole_server.runner.workspace import Workspace, open_workspace
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.text import shell_line

MAX_SECONDS = 120
MAX_MEBIBYTES = 2048
_ROOM_TO_WORK = 512 << 20  # Bytes on the sandbox's disk, beyond the bot's own files.
_OUTPUT_AT_EACH_END = 3000
_CHECK_EVERY = 0.05  # Seconds.
_DRAIN_TIME = 0.5


def built(
    bot: BotVersion,
    limits: Limits,
    private: Sequence[Path] = (),
    check_stop: Callable[[], None] = lambda: None,
) -> BotVersion:
    """The bot with the files that its build makes. `check_stop` may raise, to end the build.

    If the build fails, the `InputError` is for the bot's author.
    """
    if not bot.build:
        return bot
    cached = CachedBuild(bot, limits.sandboxes(bot))
    if (made := cached.read()) is None:
        with cached.locked(check_stop):
            if (made := cached.read()) is None:
                own_limits = replace(limits, memory_limit=max(limits.memory_limit, MAX_MEBIBYTES))
                with open_workspace([bot], own_limits, private) as workspace:
                    made = _build(bot, workspace, cached, check_stop)
    bot = replace(bot, files={**bot.files, **made})
    _require_program(bot)
    return bot


def _build(
    bot: BotVersion, workspace: Workspace, cached: CachedBuild, check_stop: Callable[[], None]
) -> dict[str, File]:
    assert bot.build
    archive, output = workspace.folder / "made", Output(_OUTPUT_AT_EACH_END)
    problem = _run_script(bot, workspace, archive, output, check_stop)
    if not problem:
        try:
            made = files_in(archive)
            cached.save(archive)
            return made
        except BadArchive as error:
            problem = str(error)
    printed = _in_own_paths(output.text().strip(), workspace)
    if "No space left on device" in printed and _is_full(workspace.folder):
        raise RunError(f"{workspace.folder} is full, so {bot.name} cannot be built")
    lines = f"its build failed: {problem}", f"$ {shell_line(bot.build)}", printed
    raise InputError("\n".join(filter(None, [*lines, for_build(printed, bot)])))


def _run_script(
    bot: BotVersion,
    workspace: Workspace,
    archive: Path,
    output: Output,
    check_stop: Callable[[], None],
) -> str:
    """Returns what went wrong, if anything did."""
    assert bot.build
    sandboxed, tree_id = workspace.limits.sandboxes(bot), workspace.new_tree_id()
    source = launching.copy_into(workspace.new_folder(), bot)
    command = [sys.executable, "-I", "-S", build_script.__file__, str(source), *bot.build]
    environment = launching.environment_for(replace(bot, params={}, entry=None), sandboxed)
    environment["MAKEFLAGS"] = "B"  # Make all. The files' times in a copy do not show what is old.
    if sandboxed:
        room = _ROOM_TO_WORK + sum(len(file.content) for file in bot.files.values())
        visible = launching.visible_to(bot)
        command = sandbox.wrap(command, source, visible, workspace.private, room)
    else:
        environment["TMPDIR"] = str(workspace.folder)
    with archive.open("wb") as to_archive:
        process = subprocess.Popen(
            command,
            env=environment | {TREE_ID_VARIABLE: tree_id},
            stdin=subprocess.DEVNULL,
            stdout=to_archive,
            stderr=subprocess.PIPE,
            **_wire.DETACHED,
        )
    reader = threading.Thread(target=_read_all, args=[process.stderr, output], daemon=True)
    try:
        workspace.watchdog.watch(tree_id, process.pid, sandbox.MAX_PROCESSES if sandboxed else 0)
        reader.start()
        code = _wait_for(process, check_stop)
    finally:
        workspace.watchdog.kill(tree_id)
        process.wait()
    reader.join(_DRAIN_TIME)
    if code is None:
        return f"it took over the limit of {MAX_SECONDS} s"
    if limit := workspace.exceeded_limit(tree_id):
        return f"it went over {limit.replace('memory_limit', 'memory limit')}"
    if code == build_script.NO_SUCH_PROGRAM and not toolchains.is_available(bot.build[0]):
        return f'the host has no such program: "{bot.build[0]}". Use another, or ask for it'
    return f"it {_wire.describe_exit(128 - code if code > 128 else code)}" if code else ""


def _wait_for(process: "subprocess.Popen[bytes]", check_stop: Callable[[], None]) -> int | None:
    """Its exit code, or `None` if its time runs out."""
    deadline = time.monotonic() + MAX_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        check_stop()
        time.sleep(_CHECK_EVERY)
    return process.returncode


def _read_all(stream: IO[bytes], output: Output) -> None:
    with stream:
        while text := os.read(stream.fileno(), 1 << 16):
            output.write(text)


def _in_own_paths(text: str, workspace: Workspace) -> str:
    """The build's folder is a new one each time, so name its files from there."""
    return re.sub(rf"(?:{re.escape(str(workspace.folder))}|/tmp)/tmp\w{{8}}/[^/\s]+/", "", text)


def _is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < MAX_BYTES_MADE


def _require_program(bot: BotVersion) -> None:
    program = bot.command[0] if bot.command else ""
    if program.startswith("./") and not {program[2:], f"{program[2:]}.exe"} & bot.files.keys():
        raise InputError(
            f'no such program: "{program[2:]}". The build did not make it, and the host lacks it'
        )
