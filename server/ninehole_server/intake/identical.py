"""Finds submissions that are the same, but for file names, comments and layout."""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from ninehole._sources import parse
from ninehole_server.model.bots import BotVersion, Entrant, File, is_a_real_sample, params_as_json

_DOCUMENTS = (".md", ".pdf", ".doc", ".docx", ".html", ".png", ".jpg", "readme.txt", "readme")


def identical_groups(entrants: Iterable[Entrant]) -> tuple[tuple[str, ...], ...]:
    """Two entrants of one bot make no group."""
    groups: defaultdict[object, dict[str, str]] = defaultdict(dict)
    for entrant in entrants:
        bot = entrant.bot
        if bot.files and not is_a_real_sample(bot.name, bot.origin):
            groups[_fingerprint(bot)][bot.name] = entrant.name
    return tuple(tuple(group.values()) for group in groups.values() if len(group) > 1)


def _fingerprint(bot: BotVersion) -> object:
    files = {
        name: _digest(name, file)
        for name, file in bot.files.items()
        if name == bot.entry or (file.content and not name.lower().endswith(_DOCUMENTS))
    }
    launch = bot.command or files[bot.entry or ""]
    return frozenset(files.values()), launch, params_as_json(bot.params)


def _digest(name: str, file: File) -> str:
    with suppress(RecursionError):
        if name.endswith(".py") and (tree := parse(file.content)):
            return hashlib.sha256(ast.dump(tree).encode(errors="replace")).hexdigest()
    return file.hash
