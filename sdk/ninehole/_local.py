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
    deal = Deal.of(secret, 0, 0, map(str, range(len(bots))))
    rules = Rules.preset(rules) if isinstance(rules, str) else rules
    match = Match(rules, len(bots), shuffle_by(deal.key))
    if len({id(bot) for bot in bots if isinstance(bot, Bot)}) < sum(
        isinstance(b, Bot) for b in bots
    ):
        raise ValueError("one Bot object cannot take two seats: make one for each")
    players = [_seat(bot, deal.rng_seed(str(seat), 0)) for seat, bot in enumerate(bots)]
    for seat, player in enumerate(players):
        player.on_match_start(MatchInfo(seat=seat, seats=match.seats, rules=match.rules))

    def catch_up(seat: int) -> Bot:
        news = bytes(match.logs[seat])
        match.logs[seat].clear()
        for event in events.decode(news):
            players[seat].on_event(event)
        return players[seat]

    while not match.over:
        answer = catch_up(match.hole.seat).act(match.view())
        match.play(match.hole.menu.find(answer))

    result = MatchResult(totals=match.totals, places=find_places(match.totals))
    for seat in range(match.seats):
        catch_up(seat).on_match_end(result)
    return result


def _seat(bot: Bot | type[Bot], seed: bytes) -> Bot:
    if isinstance(bot, Bot):
        bot.rng = Random(seed)
        return bot
    if isinstance(bot, type) and issubclass(bot, Bot):
        return create(bot, {}, seed)
    raise TypeError(f"{bot!r} is not a Bot, or a class that extends Bot")
