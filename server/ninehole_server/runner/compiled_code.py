"""What to do when a bot's compiled program or library does not fit the host's machine."""

import os
import platform
import posixpath
import re
from pathlib import Path, PurePosixPath

from ninehole_server.model.bots import BotVersion

_MISSING_LIBRARY = re.compile(
    r"(?<!\S)(\S+): cannot open shared object file|"
    r"(?:Library not loaded:|Error loading shared library) ([^\s:]+)"  # On macOS, and with musl.
)
_NEWER_LIBRARY = re.compile(r"version [`'](\w+_[\d.]+)' not found")
_OTHER_MACHINE = re.compile(
    "Exec format error|invalid ELF header|wrong ELF class|not a valid Win32 application|"
    "incompatible architecture|not a mach-o file|Bad CPU type"
)
_OTHER_LIBRARY = re.compile("undefined symbol: |Symbol not found: |DLL load failed")
_NEWER_JAVA = "UnsupportedClassVersionError"
# How a program starts on Linux, on Windows, and on macOS, for one processor or for several.
_PROGRAM_STARTS = b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"
_JAVA_PACKAGE = re.compile(r"\(wrong name: ([\w/]+)\)")
_FOR_A_SHELL = re.compile(r"&&|\|\|?|[<>;]|[^\s=]*\*\.\w+")
_MISSING_SOURCE = re.compile("undefined reference to|Undefined symbols")
_NOT_PLAIN_UTF8 = re.compile(r"illegal character: '\\ufeff'|unmappable character")  # From javac.
_ABOUT_SCRIPTS = (
    'A script must start with "#!" and a program that the host has, and must not have '
    'Windows line endings. Or put that program first in "{key}"'
)
_SEND_SOURCE = (
    'Send the source, with a "build" line in bot.toml, so that the host compiles it. '
    "See docs/other-languages.md"
)


def for_compiled_code(error: str, bot: BotVersion) -> str:
    if missing := _MISSING_LIBRARY.search(error):
        return _for_library(missing[1] or missing[2], bot)
    if newer := _NEWER_LIBRARY.search(error):
        return f"It was compiled for {newer[1]}, and the host's library is older. {_SEND_SOURCE}"
    if _NEWER_JAVA in error:
        return f"It was compiled for a newer Java than the host's. {_SEND_SOURCE}"
    if (wrong := _JAVA_PACKAGE.search(error)) and "/" in wrong[1]:
        return (
            'Remove its "package" line. Or, in bot.toml, build with javac -d . and name the class '
            f"as {wrong[1].replace('/', '.')}"
        )
    if _OTHER_LIBRARY.search(error):
        return f"It was compiled for libraries that the host does not have. {_SEND_SOURCE}"
    if _is_not_executed(error, bot) or _OTHER_MACHINE.search(error):
        return _for_program(bot)
    return ""


def for_build(printed: str, bot: BotVersion) -> str:
    assert bot.build
    program = bot.build[0]
    not_run = f"{program}: No such file or directory", f"{program}: Exec format error"
    if printed in not_run and "/" in program and posixpath.normpath(program) in bot.files:
        return _ABOUT_SCRIPTS.format(key="build")
    if " " in program or any(map(_FOR_A_SHELL.fullmatch, bot.build)):
        return (
            '"build" is a list of single words, and no shell reads them. For a whole line, or '
            'for * or &&, write build = ["sh", "-c", "THE LINE"]'
        )
    if _NOT_PLAIN_UTF8.search(printed):
        return "Save the source as UTF-8, with no byte order mark (BOM)"
    if _MISSING_SOURCE.search(printed) and "bot.toml" not in bot.files:
        return 'If it has several .cpp files, enter their folder, with a bot.toml and its "build"'
    return ""


def for_compiled_module(name: str, bot: BotVersion) -> str:
    """Python passes over a module whose file is named for another Python or system."""
    for path in map(PurePosixPath, bot.files):
        if path.suffix in (".so", ".pyd") and path.name.startswith(f"{name}."):
            return _for_another_machine(f'"{path}"', f"Python {platform.python_version()} on ")
    return ""


def _for_library(library: str, bot: BotVersion) -> str:
    name = posixpath.basename(library)
    is_sent = any(posixpath.basename(path) == name for path in bot.files)
    is_path = name != library
    if is_sent and not is_path:
        return (
            f'"{name}" is among the bot\'s files, but the system does not look for it there. '
            "Load it by its path, or link the program with -Wl,-rpath,'$ORIGIN'"
        )
    if is_sent and posixpath.normpath(library.removeprefix(f"{bot.origin}/")) in bot.files:
        return _for_another_machine(f'"{name}"')  # glibc says that such a file is not there.
    if is_sent or (is_path and os.path.exists(Path(bot.origin, name))):
        return ""  # It is a wrong path, or a file that was not copied.
    advice = f'It needs the shared library "{name}", which the host can install. The author can '
    if bot.entry:
        return advice + "do without it, or send it with the bot and load it by its path"
    return f"{advice}link it statically, or do without it. {_SEND_SOURCE}"


def _is_not_executed(error: str, bot: BotVersion) -> bool:
    """Whether the bot's own program is there, but the system cannot run it.

    If it lacks its loader, the system says that there is no such file. If it is for another
    machine, the sandbox gives it to a shell, which then complains of its first lines.
    """
    if not (bot.command and _program_of(bot)):
        return False
    program = re.escape(bot.command[0])
    if re.search(f"execute {program}: No such file|No such file or directory: '{program}'", error):
        return True
    from_shell = re.search(rf"{program}: (\d+: |line \d+: |cannot execute binary)", error)
    return bool(from_shell) and _program_of(bot).startswith(_PROGRAM_STARTS)


def _program_of(bot: BotVersion) -> bytes:
    file = bot.files.get(posixpath.normpath(bot.command[0])) if bot.command else None
    return file.content if file else b""


def _for_program(bot: BotVersion) -> str:
    program = _program_of(bot)
    if program and not program.startswith(_PROGRAM_STARTS):
        return _ABOUT_SCRIPTS.format(key="command")
    return _for_another_machine("It")


def _for_another_machine(what: str, python: str = "") -> str:
    host = f"{python}{platform.system()} ({platform.machine()})"
    return f"{what} was compiled for another kind of machine. The host has {host}. {_SEND_SOURCE}"
