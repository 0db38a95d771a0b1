"""Finds submissions that have the same code, apart from names, comments and layout."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath

from ninehole_server.intake.bare_code import digests_of
from ninehole_server.intake.starters import STARTERS
from ninehole_server.model.bots import BotVersion, Entrant, File, is_a_real_sample, params_as_json

_NOT_CODE = (
    *(".md", ".pdf", ".doc", ".docx", ".html", ".png", ".jpg", "readme.txt", "readme"),
    "bot.toml",  # What it says is compared, as the command and the params.
)


def identical_groups(entrants: Iterable[Entrant]) -> tuple[tuple[str, ...], ...]:
    """Two entrants of one bot make no group, and nor do untouched starters."""
    own = [e for e in entrants if e.bot.files and not is_a_real_sample(e.bot.name, e.bot.origin)]
    if len(own) < 2:
        return ()
    groups: defaultdict[object, dict[str, str]] = defaultdict(dict)
    for entrant in own:
        bot, digests = entrant.bot, digests_of(_code_of(entrant.bot))
        if bot.params or not all(_is_starter(name, digest) for name, digest in digests.items()):
            groups[_fingerprint(bot, digests)][bot.name] = entrant.name
    return tuple(tuple(group.values()) for group in groups.values() if len(group) > 1)


def _code_of(bot: BotVersion) -> dict[str, File]:
    return {
        name: file
        for name, file in bot.files.items()
        if name == bot.entry or (file.content and not name.lower().endswith(_NOT_CODE))
    }


def _fingerprint(bot: BotVersion, digests: dict[str, str]) -> object:
    """A command names a Java file without its ending."""
    by_word = {
        PurePosixPath(name).stem: digests[name] for name in digests if name.endswith(".java")
    }
    by_word |= digests
    launch = tuple(by_word.get(word, word) for word in bot.command or [bot.entry or ""])
    return frozenset(digests.values()), launch, params_as_json(bot.params)


def _is_starter(name: str, digest: str) -> bool:
    return digest in _digests_of_starters(PurePosixPath(name).suffix)


@cache
def _digests_of_starters(ending: str) -> set[str]:
    files = (file for file in STARTERS.iterdir() if file.is_file() and file.suffix == ending)
    return {digests_of({file.name: File(file.read_bytes())})[file.name] for file in files}
