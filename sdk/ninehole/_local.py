"""Play in this process, with no referee and no clock."""

import secrets
from collections.abc import Sequence
from random import Random

from ninehole._bot import Bot, MatchInfo, MatchResult, create
from ninehole.rules import events
from ninehole.rules.dealing import Deal, secret_from_seed, shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.scoring import find_places


def play_match(
    bots: Sequence[Bot | type[Bot]],
    *,
    rules: Rules | str = "six",
    seed: int | str | None = None,
) -> MatchResult:
    """Play one match, with the bots seated in the order given. Made for unit tests.

    A bot is a class or an object. `rules` may name a preset. One `seed` always gives the same cards
    to each seat. A bot's exception is not caught, and a wrong move raises `IllegalMove`.
    """
    secret = secrets.token_bytes(32) if seed is None else secret_from_seed(seed)
    local = LocalMatch(bots, Rules.preset(rules) if isinstance(rules, str) else rules, secret)
    local.play_on()
    return local.result()


class LocalMatch:
    def __init__(self, bots: Sequence[Bot | type[Bot]], rules: Rules, secret: bytes) -> None:
        deal = Deal.of(secret, 0, 0, map(str, range(len(bots))))
        self.match = match = Match(rules, len(bots), shuffle_by(deal.key))
        objects = [bot for bot in bots if isinstance(bot, Bot)]
        if len(set(map(id, objects))) < len(objects):
            raise ValueError("one Bot object cannot take two seats: make one for each")
        self._players = [_seat(bot, deal.rng_seed(str(seat), 0)) for seat, bot in enumerate(bots)]
        for seat, player in enumerate(self._players):
            player.on_match_start(MatchInfo(seat=seat, seats=match.seats, rules=match.rules))

    def play_on(self, until_seat: int | None = None) -> None:
        """Let the bots play to the end, or until that seat is to move."""
        match = self.match
        while not match.over and match.hole.seat != until_seat:
            answer = self._catch_up(match.hole.seat).act(match.view())
            match.play(match.hole.menu.find(answer))
        for seat in range(match.seats) if match.over else ():
            self._catch_up(seat).on_match_end(self.result())

    def result(self) -> MatchResult:
        return MatchResult(totals=self.match.totals, places=find_places(self.match.totals))

    def _catch_up(self, seat: int) -> Bot:
        news = bytes(self.match.logs[seat])
        self.match.logs[seat].clear()
        for event in events.decode(news):
            self._players[seat].on_event(event)
        return self._players[seat]


def _seat(bot: Bot | type[Bot], seed: bytes) -> Bot:
    if isinstance(bot, Bot):
        bot.rng = Random(seed)
        return bot
    if isinstance(bot, type) and issubclass(bot, Bot):
        return create(bot, {}, seed)
    raise TypeError(f"{bot!r} is not a Bot, or a class that extends Bot")
