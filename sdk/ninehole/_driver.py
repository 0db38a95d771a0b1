"""One match's `Bot` object, and its hooks."""

import copy
from collections.abc import Mapping
from typing import Any

from ninehole._bot import Bot, MatchInfo, create
from ninehole.rules import events


def listens(kind: type[Bot]) -> bool:
    return kind.on_event is not Bot.on_event


class Driver:
    def __init__(
        self, kind: type[Bot], params: Mapping[str, Any], seed: bytes, info: MatchInfo
    ) -> None:
        self._kind, self._params, self._seed, self._info = kind, params, seed, info
        self.listens = listens(kind)
        self._bot: Bot | None = None

    def catch_up(self, news: bytes) -> Bot:
        """Make the bot if need be, and give it every event even if one of its hooks fails."""
        errors = []
        if self._bot is None:
            self._bot = create(self._kind, copy.deepcopy(self._params), self._seed)
            try:
                self._bot.on_match_start(self._info)
            except Exception as error:
                errors.append(error)
        for event in events.decode(news) if self.listens else ():
            try:
                self._bot.on_event(event)
            except Exception as error:
                errors.append(error)
        if errors:
            raise errors[0]
        return self._bot
