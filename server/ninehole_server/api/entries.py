"""The ways in which Python code can name a bot."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from ninehole import Bot
from ninehole.rules.checks import shown
from ninehole_server.api.keywords import as_plain_data
from ninehole_server.config.schema import BotEntry, validate
from ninehole_server.intake.arguments import BotWithKeys, GivenBot
from ninehole_server.intake.locating import is_sample
from ninehole_server.util.errors import InputError


@dataclass(frozen=True)
class Entry:
    """A bot with a name or params of its own, or with data `files` to be copied with it."""

    bot: type[Bot] | str | os.PathLike[str]
    _: KW_ONLY
    name: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    files: Sequence[str | os.PathLike[str]] = ()


AnyBot = type[Bot] | str | os.PathLike[str] | Entry


def read_bots(bots: AnyBot | Iterable[AnyBot], database: Path) -> list[GivenBot]:
    """One bot may stand in place of a list."""
    several = isinstance(bots, Iterable) and not isinstance(bots, str | bytes | Mapping)
    return [read_bot(bot, database) for bot in (bots if several else [bots])]  # type: ignore[union-attr]


def read_bot(bot: object, database: Path) -> GivenBot:
    if not isinstance(bot, Entry):
        source = _source_of(bot)
        return source if isinstance(source, str) else read_bot(Entry(source), database)
    source = _source_of(bot.bot)
    label = source if isinstance(source, str) else source.__name__
    given = {"name": bot.name, "params": bot.params or {}, "files": bot.files}
    keys = as_plain_data(given)
    files = validate(BotEntry, keys, lambda at: f"{label}: {at}").files
    if isinstance(source, str):
        return BotWithKeys(source, keys)
    # Not at the top: no command needs it.
    from ninehole_server.notebook.classes import snapshot_class

    return BotWithKeys(snapshot_class(source, files, database), keys)


def _source_of(bot: object) -> type[Bot] | str:
    """A class, or text as it would be typed on the command line."""
    if isinstance(bot, str):
        return bot
    if isinstance(bot, os.PathLike):
        path = os.fsdecode(bot)
        return os.path.join(".", path) if is_sample(path) else path
    if isinstance(bot, Bot):
        name = type(bot).__name__
        raise InputError(
            f"give the class {name}, and not an object of it, as each match makes its own. "
            f"For params, write Entry({name}, params={{...}})"
        )
    if not isinstance(bot, type):
        raise InputError(f"a bot is a Bot class, text, a Path or an Entry, not {shown(bot)}")
    if not issubclass(bot, Bot) or bot is Bot:
        raise InputError(f'{bot.__name__} does not extend Bot. Write "class MyBot(Bot):"')
    is_a_sample = bot.__module__.startswith("sample_bots.") and is_sample(bot.__name__)
    return bot.__name__.lower() if is_a_sample else bot
