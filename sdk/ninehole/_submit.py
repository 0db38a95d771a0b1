"""Sends a bot to an arena, and keeps the token that says whose it is."""

import contextlib
import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

from ninehole._arena_client import ArenaClient, Refused
from ninehole._join import JoinError, printable
from ninehole._packing import pack
from ninehole._verdicts import lines_about, wait_for_result

_TOKEN = re.compile("nh[0-9a-f]{48}")
_WAIT = 900  # Seconds. Other uploads may be ahead of this one.


def submit(
    bot: Path,
    to: str,
    name: str | None,
    key: str | None,
    as_json: bool,
    params: str = "{}",
    wait: bool = False,
) -> int:
    """Prints the result, and returns the exit code. `params` is a table in TOML."""
    client = ArenaClient(to)
    try:
        file_name, content = pack(bot, params)
        with _mentioning_plain_tokens(client):
            file = _token_file(client, name, Path(file_name).stem, key)
            token = file.read_text(encoding="utf-8").strip()
            path = f"submissions?{urlencode({'file': file_name})}"
            result = client.call(path, content, token, _WAIT)
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise JoinError(problem, 2) from None
    waits = wait and bool(result.get("accepted"))
    if not as_json:
        _print(_lines(result, client.address, file, waits))
    if waits:
        result |= wait_for_result(client, token, result["version"])
        if not as_json:
            _print(lines_about(result, client.address))
    if as_json:
        print(json.dumps(result, indent=2))
    return 0 if result.get("accepted") and not result.get("stopped") else 1


def _print(lines: Iterator[str]) -> None:
    print("\n".join(map(printable, lines)), flush=True)


def _lines(result: dict[str, Any], address: str, token_file: Path, waits: bool) -> Iterator[str]:
    if deadline := result.get("deadline"):
        yield f"Your deadline is {deadline[:10]} at {deadline[11:16]} UTC."
    if not result.get("accepted"):
        yield f"The bot of {result.get('name')} was not accepted. Any earlier version plays on."
        yield from str(result.get("problem")).splitlines()
        return
    yield from result.get("warnings", ())
    yield f"Accepted as {result.get('name')}@{result.get('version')}. See the ladder: {address}"
    if not waits:
        yield f"To wait for its verdict and its mistakes, add --wait. They will be at {address}/me"
    yield f"To sign in to the site, use the token in {token_file}"


def _token_folder(address: str) -> Path:
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return home / "ninehole" / "tokens" / quote(address, safe="")


def _kept_tokens(address: str) -> dict[str, Path]:
    """Their files, by name."""
    folder = _token_folder(address)
    kept = {unquote(file.stem): file for file in sorted(folder.glob("*.token"))}
    _make_private(folder.parent, folder, *kept.values())
    return kept


@contextlib.contextmanager
def _mentioning_plain_tokens(client: ArenaClient) -> Iterator[None]:
    """If no arena answers in HTTPS, someone who has joined one there in plain HTTP is told so."""
    try:
        yield
    except Refused:
        raise
    except JoinError as error:
        plain = client.plain_address
        if _kept_tokens(client.address) or not _kept_tokens(plain):
            raise
        advice = f"Your token is for {plain}. If the arena is still there, use: --to {plain}"
        raise JoinError(f"{error}. {advice}", error.exit_code) from None


def _token_file(client: ArenaClient, name: str | None, usual_name: str, key: str | None) -> Path:
    """If no token that works is kept, this joins with the key."""
    # An arena may move from plain HTTP to HTTPS. A token from HTTPS never goes the other way.
    kept = _kept_tokens(client.plain_address) | _kept_tokens(client.address)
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
    folder = _token_folder(client.address)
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
