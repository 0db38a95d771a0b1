"""Play in this process, with no referee and no clock."""

import contextlib
import copy
import secrets
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from weakref import WeakValueDictionary

from ninehole._bot import Bot, MatchInfo, MatchResult, create, missing_class_methods
from ninehole.rules import events
from ninehole.rules.dealing import Deal, secret_from_seed, shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.scoring import find_places

# By `id`: the environments, and the environment's match in which a bot object last took a seat.
_ENVS: WeakValueDictionary[int, object] = WeakValueDictionary()
_MATCH_OF: WeakValueDictionary[int, "LocalMatch"] = WeakValueDictionary()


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
    match = local.match
    while not match.over:
        answer = local.catch_up(match.hole.seat).act(match.view())
        match.play(match.hole.menu.find(answer))
    return local.tell_result()


class LocalMatch:
    """A bot object has one seat at a time. If it has one in an environment's unfinished match,
    a copy takes that seat. So a program whose matches do not overlap sees only its own object.
    """

    def __init__(
        self, bots: Sequence[Bot | type[Bot]], rules: Rules, secret: bytes, env: object = None
    ) -> None:
        """`env` is the environment that will keep this match, if any."""
        deal = Deal.of(secret, 0, 0, map(str, range(len(bots))))
        self.match = match = Match(rules, len(bots), shuffle_by(deal.key))
        objects = [bot for bot in bots if isinstance(bot, Bot)]
        if env is None and len(set(map(id, objects))) < len(objects):
            raise ValueError("one Bot object cannot take two seats: make one for each")
        self._players: list[Bot] = []
        self._abandoned = False
        if env is not None:
            _ENVS[id(env)] = env
        for seat, bot in enumerate(bots):
            if isinstance(bot, Bot):
                if other := _MATCH_OF.pop(id(bot), None):
                    other._go_on_with_a_copy_of(bot)
                if env is not None:
                    _MATCH_OF[id(bot)] = self
            self._players.append(_seat(bot, deal.rng_seed(str(seat), 0)))
        for seat, player in enumerate(self._players):
            _require_class_methods(type(player))
            player.on_match_start(MatchInfo(seat=seat, seats=match.seats, rules=match.rules))
        if not any(map(_listens, self._players)):
            match.logs.clear()  # The engine then makes no events, which is quicker.

    def abandon(self) -> None:
        """It will not be played on, so it needs no copies."""
        self._abandoned = True

    def catch_up(self, seat: int) -> Bot:
        """The seat's bot, once it has been told what has happened."""
        if self.match.logs:
            news = bytes(self.match.logs[seat])
            self.match.logs[seat].clear()
            for event in events.decode(news) if _listens(self._players[seat]) else ():
                self._players[seat].on_event(event)
        return self._players[seat]

    def tell_result(self) -> MatchResult:
        result = MatchResult(totals=self.match.totals, places=find_places(self.match.totals))
        for seat in range(self.match.seats):
            self.catch_up(seat).on_match_end(result)
        return result

    def _go_on_with_a_copy_of(self, bot: Bot) -> None:
        for seat, player in enumerate(self._players):
            if player is bot and not (self.match.over or self._abandoned):
                self._players[seat] = _copy_of(bot)


@lru_cache
def _require_class_methods(kind: type[Bot]) -> None:
    if problems := missing_class_methods(kind):
        raise TypeError(problems[0])


def _listens(bot: Bot) -> bool:
    return getattr(bot.on_event, "__func__", None) is not Bot.on_event


def _copy_of(bot: Bot) -> Bot:
    """A deep copy. An attribute that cannot be copied, such as an open file, is shared."""
    # A bot may hold a trainer, which holds the environments, which hold the earlier copies.
    copied: dict[int, object] = dict(_ENVS)
    with contextlib.suppress(Exception):
        return copy.deepcopy(bot, copied.copy())
    twin = copied[id(bot)] = copy.copy(bot)
    for name, value in vars(bot).items():
        attempt = copied.copy()  # A failure leaves half-made objects in it.
        with contextlib.suppress(Exception):
            vars(twin)[name] = copy.deepcopy(value, attempt)
            copied = attempt
    return twin


def _seat(bot: Bot | type[Bot], seed: bytes) -> Bot:
    if isinstance(bot, Bot):
        bot.rng = Random(seed)
        return bot
    if isinstance(bot, type) and issubclass(bot, Bot):
        return create(bot, {}, seed)
    raise TypeError(f"{bot!r} is not a Bot, or a class that extends Bot")
