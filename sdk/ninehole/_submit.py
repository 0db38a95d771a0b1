"""Sends a bot to an arena, and keeps the token that says whose it is."""

import io
import json
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

from ninehole._arena_client import ArenaClient, Refused
from ninehole._databases import HEADER_SIZE, is_database_file
from ninehole._join import JoinError, printable
from ninehole._sources import NEVER_REPLACED, imports_in, module_files

MAX_UPLOAD = 10 << 20
MAX_FILES, MAX_UNPACKED = 1000, 50 << 20
_TOKEN = re.compile("nh[0-9a-f]{48}")
_WAIT = 900  # Seconds. Other uploads may be ahead of this one.


def submit(bot: Path, to: str, name: str | None, key: str | None, as_json: bool) -> int:
    """Prints the result, and returns the exit code."""
    client = ArenaClient(to)
    try:
        file_name, content = _packed(bot)
        file = _token_file(client, name, Path(file_name).stem, key)
        token = file.read_text(encoding="utf-8").strip()
    except OSError as error:
        raise JoinError(f"{error.filename}: {error.strerror}", 2) from None
    result = client.call(f"submissions?{urlencode({'file': file_name})}", content, token, _WAIT)
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        print("\n".join(map(printable, _lines(result, client.address, file))))
    return 0 if result.get("accepted") else 1


def _lines(result: dict[str, Any], address: str, token_file: Path) -> Iterator[str]:
    if not result.get("accepted"):
        yield f"The bot of {result.get('name')} was not accepted. Any earlier version plays on."
        yield from str(result.get("problem")).splitlines()
        return
    yield from result.get("warnings", ())
    yield f"Accepted as {result.get('name')}@{result.get('version')}. See the ladder: {address}"
    yield f"Its verdict and its mistakes will be at {address}/me"
    yield f"To sign in there, use the token in {token_file}"


def _token_file(client: ArenaClient, name: str | None, usual_name: str, key: str | None) -> Path:
    """If no token that works is kept, this joins with the key."""
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    folder = home / "ninehole" / "tokens" / quote(client.address, safe="")
    kept = {unquote(file.stem): file for file in sorted(folder.glob("*.token"))}
    _make_private(folder.parent, folder, *kept.values())
    if key and _TOKEN.fullmatch(key.strip()):  # It says who this is, whoever else uses this login.
        kept = {}
    if name is None and len(kept) > 1 and usual_name not in kept:
        raise JoinError(f"say who you are with --name: {', '.join(kept)}", 2)
    name = " ".join((name or (next(iter(kept)) if len(kept) == 1 else usual_name)).split())
    if name in kept and (key is None or _owner_of(client, kept[name])):
        return kept[name]
    for file in kept.values():
        if _owner_of(client, file) == name:  # The host has renamed them.
            return file
    if key is None:
        raise JoinError(f"to join as {name}, add --key with the join key or your token", 2)
    for place in (folder.parent, folder):  # First, as a token is given only once.
        place.mkdir(parents=True, exist_ok=True, mode=0o700)
    joined = client.call("join", urlencode({"name": name, "key": key}).encode())
    file = folder / f"{_as_file_name(str(joined['name']))}.token"
    handle, draft = tempfile.mkstemp(dir=folder)  # Only its owner can read it.
    with open(handle, "w", encoding="utf-8") as opened:
        opened.write(f"{joined['token']}\n")
    return Path(draft).replace(file)


def _make_private(*paths: Path) -> None:
    for path in paths:
        if path.exists() and (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


def _as_file_name(name: str) -> str:
    return "".join(char if char.isalnum() else quote(char, safe="") for char in name)


def _owner_of(client: ArenaClient, file: Path) -> str | None:
    token = file.read_text(encoding="utf-8").strip()
    try:
        return str(client.call("join", urlencode({"token": token}).encode())["name"])
    except Refused as refusal:
        if refusal.status != 401:
            raise
        return None


def _packed(bot: Path) -> tuple[str, bytes]:
    """A folder is sent whole, and a Python file with the modules beside it that it imports."""
    bot = Path(os.path.abspath(bot.parent if bot.name == "bot.toml" else bot))
    if not bot.exists():
        hint = ". With the SDK alone, put params in the bot's bot.toml" * ("=" in bot.name)
        raise JoinError(f"no such file or folder: {bot}{hint}", 2)
    if is_database_file(str(bot.resolve())):
        raise JoinError(f"{bot} is a Ninehole database, or part of one, and is never sent", 2)
    root, files = bot if bot.is_dir() else bot.parent, _files_of(bot)
    if len(files) > MAX_FILES or sum(file.stat().st_size for file in files) > MAX_UNPACKED:
        limit = f"{MAX_FILES:,} files and {MAX_UNPACKED >> 20} MiB"
        raise JoinError(f"{bot} is too large to submit: the limit is {limit}", 2)
    if files == [bot]:
        name = bot.name
        content = _without_databases(bot) if zipfile.is_zipfile(bot) else bot.read_bytes()
    else:
        options: dict[str, Any] = {"compression": zipfile.ZIP_DEFLATED, "strict_timestamps": False}
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", **options) as archive:
            for file in files:
                archive.write(file, file.relative_to(root))
            if bot != root:
                archive.writestr("bot.toml", f"path = {json.dumps(bot.name, ensure_ascii=False)}\n")
        name, content = f"{bot.name.removesuffix('.py')}.zip", buffer.getvalue()
    if len(content) > MAX_UPLOAD:
        raise JoinError(
            f"{bot} is too large to submit: the limit is {MAX_UPLOAD >> 20} MiB, zipped", 2
        )
    return name, content


def _without_databases(file: Path) -> bytes:
    """The zip as it is, or a new one if it holds a Ninehole database."""

    def header_of(name: str) -> bytes:
        if name not in items:
            return b""
        with archive.open(name) as opened:
            return opened.read(HEADER_SIZE)

    try:
        with zipfile.ZipFile(file) as archive:
            items = {item.filename: item for item in archive.infolist()}
            wanted = [name for name in items if not is_database_file(name, header_of)]
            if wanted == archive.namelist():
                return file.read_bytes()
            with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
                for name in wanted:
                    copy.writestr(items[name], archive.read(name))
            return buffer.getvalue()
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise JoinError(f"{file} is damaged, or needs a password. Zip it again", 2) from None


def _files_of(bot: Path) -> list[Path]:
    files = list(_walk(bot))
    for file in files if bot.suffix == ".py" and bot.is_file() else ():  # The list grows.
        imports = imports_in(file.read_bytes()) if file.suffix == ".py" else ()
        names = {names[0] for _, names in imports} - {*NEVER_REPLACED, "sample_bots"}
        modules = (module for name in sorted(names) for module in module_files(bot.parent, name))
        files += [each for module in modules for each in _walk(module) if each not in files]
    return files


def _walk(path: Path) -> Iterator[Path]:
    """Hidden files, virtual environments and Ninehole's databases are left out."""
    if _is_wanted(path):
        yield path
    for parent, folders, names in os.walk(path):
        skipped = "pyvenv.cfg" in names or Path(parent).name == "__pycache__"
        folders[:] = [] if skipped else sorted(name for name in folders if not name.startswith("."))
        wanted = (name for name in sorted(names) if not name.startswith("."))
        yield from () if skipped else filter(_is_wanted, (Path(parent, name) for name in wanted))


def _is_wanted(path: Path) -> bool:
    return path.is_file() and not is_database_file(str(path.resolve()))
