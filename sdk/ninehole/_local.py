"""Play in this process, with no referee and no clock."""

import contextlib
import copy
import secrets
from collections.abc import Sequence
from random import Random
from weakref import WeakSet

from ninehole._bot import Bot, MatchInfo, MatchResult, create
from ninehole.rules import events
from ninehole.rules.dealing import Deal, secret_from_seed, shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.scoring import find_places

_KEPT: WeakSet["LocalMatch"] = WeakSet()  # The matches that environments keep between steps.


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
        self._env = env
        self._players: list[Bot] = []
        if env is not None:
            _KEPT.add(self)
        for seat, bot in enumerate(bots):
            if isinstance(bot, Bot):
                for other in list(_KEPT):
                    other._go_on_with_a_copy_of(bot)
            self._players.append(_seat(bot, deal.rng_seed(str(seat), 0)))
        for seat, player in enumerate(self._players):
            player.on_match_start(MatchInfo(seat=seat, seats=match.seats, rules=match.rules))

    def abandon(self) -> None:
        """It will not be played on, so it needs no copies."""
        _KEPT.discard(self)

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

    def _go_on_with_a_copy_of(self, bot: Bot) -> None:
        for seat, player in enumerate(self._players):
            if player is bot and not self.match.over:
                self._players[seat] = _copy_of(bot)

    def _catch_up(self, seat: int) -> Bot:
        news = bytes(self.match.logs[seat])
        self.match.logs[seat].clear()
        for event in events.decode(news):
            self._players[seat].on_event(event)
        return self._players[seat]


def _copy_of(bot: Bot) -> Bot:
    """A deep copy. An attribute that cannot be copied, such as an open file, is shared."""
    # A bot may hold a trainer, which holds the environments, which hold the earlier copies.
    copied: dict[int, object] = {id(match._env): match._env for match in list(_KEPT)}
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
