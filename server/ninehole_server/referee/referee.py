"""Seats players at tables, and decides who may think."""

import hashlib
import secrets
from collections.abc import Callable, Sequence

import anyio

from ninehole.rules.options import Rules
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.records import Fixture, Limits, MatchRecord
from ninehole_server.referee.clock import TICK, Clock
from ninehole_server.referee.player import Player
from ninehole_server.referee.table import Table


class Referee:
    def __init__(self, rules: Rules, limits: Limits, thinkers: int) -> None:
        """Clocks are wall time, so no more than `thinkers` players have requests at once."""
        self._rules, self._limits, self._thinkers = rules, limits, thinkers
        self.clock = Clock()
        self._players: dict[Player, bytes] = {}  # In the order of their next turn to think.
        self._by_token: dict[bytes, Player] = {}
        self._tables: dict[Table, Sequence[Player]] = {}

    def invite(self, player: Player) -> str:
        """A new token for the player. Any earlier one stops working."""
        self.dismiss(player)
        token = secrets.token_urlsafe(24)
        self._players[player] = digest = _digest(token)
        self._by_token[digest] = player
        return token

    def dismiss(self, player: Player) -> None:
        self._by_token.pop(self._players.pop(player, b""), None)

    def player_for(self, token: str) -> Player | None:
        return self._by_token.get(_digest(token))

    def open_table(
        self, fixture: Fixture, players: Sequence[Player], on_record: Callable[[MatchRecord], None]
    ) -> None:
        def on_over(table: Table) -> None:
            record = table.record()
            self._clear(table, record)
            on_record(record)

        table = Table(fixture, self._rules, self._limits, on_over)
        self._tables[table] = players
        for seat, player in zip(table.seats, players, strict=True):
            player.sit(seat)
        table.prompt()

    def abandon_tables(self, player: Player) -> list[Fixture]:
        """End the player's matches with no record."""
        tables = [seat.table for seat in player.seats]
        for table in tables:
            table.abandoned = True
            self._clear(table, None)
        return [table.fixture for table in tables]

    def receive(self, player: Player, answers: pb.Answers) -> None:
        player.receive(answers, self.clock.now())
        self.dispatch()

    def dispatch(self) -> None:
        """Send waiting requests, to those first who have gone longest without."""
        free = self._thinkers - sum(player.thinking for player in self._players)
        for player in list(self._players):
            player.pay_debt()
            if free > 0 and player.has_work:
                player.ask(self.clock.now())
                self._players[player] = self._players.pop(player)
                free -= 1
            player.send_results()

    async def keep_time(self) -> None:
        while True:
            await anyio.sleep(TICK)
            now = self.clock.now()
            for player in self._players:
                player.check_clock(now)
            self.dispatch()

    def _clear(self, table: Table, record: MatchRecord | None) -> None:
        for seat, player in zip(table.seats, self._tables.pop(table), strict=True):
            player.leave(seat, record)


def _digest(token: str) -> bytes:
    # The time of a look-up by digest tells nothing about the token.
    return hashlib.sha256(token.encode()).digest()
