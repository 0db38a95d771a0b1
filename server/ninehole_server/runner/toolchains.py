"""Where the host's compilers and interpreters are, so that the sandbox can show them."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ninehole_server.model.bots import BotVersion

COMMANDS = {
    "C": ("cc", "gcc", "clang"),
    "C++": ("c++", "g++", "clang++"),
    "C#": ("dotnet",),
    "Go": ("go",),
    "Haskell": ("ghc",),
    "Java": ("java", "javac"),
    "JavaScript": ("node", "deno", "bun"),
    "Julia": ("julia",),
    "Lua": ("lua",),
    "Perl": ("perl",),
    "PHP": ("php",),
    "Ruby": ("ruby",),
    "Rust": ("rustc", "cargo"),
    "Zig": ("zig",),
    "Make": ("make", "cmake"),
}
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_USUAL_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "*-linux-gnu")
# An installation that has one of these files also needs the parts beside it.
_PARTS_BY_FILE = {
    "lib/modules": ("conf", "release"),  # Java
    "pkg/tool": ("pkg", "src", "go.env", "VERSION"),  # Go
}


def is_available(program: str) -> bool:
    """A path is taken to be one of the bot's own files."""
    return bool(os.path.dirname(program) or shutil.which(program))


def programs_for(bot: BotVersion) -> list[str]:
    """The paths of those that it names, and of the usual ones, which a script may call."""
    named = [words[0] for words in (bot.command, bot.build) if words]
    usual = [command for commands in COMMANDS.values() for command in commands] if named else []
    found = (shutil.which(name) for name in (*named, *usual) if not os.path.dirname(name))
    return [os.path.abspath(path) for path in found if path]


def search_path(programs: list[str]) -> str:
    """A PATH with the folders of these programs, in the order that the host's has them."""
    needed = dict.fromkeys(map(os.path.dirname, programs))
    in_order = [folder for folder in map(os.path.abspath, os.get_exec_path()) if folder in needed]
    return os.pathsep.join(dict.fromkeys([*in_order, *needed, *_SYSTEM_PATH]))


def runtime_of(program: str) -> Iterator[Path]:
    """The folders that a program needs, and those of any that it links to.

    An entrant may have made these files. So nothing is run, and a folder is left out if it is a
    link to somewhere outside its own installation.
    """
    path = Path(program)
    for _ in range(10):
        prefix = path.parent.parent
        if path.parent.name == "bin" and path.is_file():
            parts = _parts_of(prefix)
            yield from (part for part in parts if part.resolve().is_relative_to(prefix.resolve()))
        if not path.is_symlink():
            return
        path = Path(os.path.normpath(path.parent / os.readlink(path)))


def rustup_files() -> list[Path]:
    """rustup's `rustc` only starts the real one, which is here."""
    parts = "settings.toml", "toolchains", "update-hashes", "downloads", "tmp"
    return [_rustup_home() / part for part in parts]


def rustup_variables() -> dict[str, str]:
    if not _rustup_home().is_dir():
        return {}
    chosen = {name: os.environ[name] for name in ["RUSTUP_TOOLCHAIN"] if name in os.environ}
    return {"RUSTUP_HOME": str(_rustup_home()), **chosen}


def _rustup_home() -> Path:
    return Path(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")).absolute()


def _parts_of(prefix: Path) -> list[Path]:
    more = [parts for file, parts in _PARTS_BY_FILE.items() if (prefix / file).exists()]
    return [path for parts in (_USUAL_PARTS, *more) for part in parts for path in prefix.glob(part)]
