"""Seats players at tables, and decides which of them are sent requests next."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence

import anyio

from ninehole.rules.options import Rules
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import Limits, MatchRecord, MatchSpec
from ninehole_server.referee.clock import TICK, Clock
from ninehole_server.referee.pace import Pacer
from ninehole_server.referee.player import Player
from ninehole_server.referee.table import Table
from ninehole_server.util.tasks import Wakeup


class Referee:
    def __init__(self, rules: Rules, limits: Limits, cores: int, pace: float = 0.0) -> None:
        """Clocks are wall time, so no more than `cores` local players have requests at once."""
        self.cores, self.pace = cores, Pacer(pace)
        self._rules, self._limits = rules, limits
        self.clock = Clock()
        self._players: dict[Player, bytes] = {}  # The first is the next to get requests.
        self._by_token: dict[bytes, Player] = {}
        self._tables: dict[Table, Sequence[Player]] = {}
        self.finished: list[MatchRecord] = []
        """The matches that are over. Whoever opened the tables takes them from here."""
        self.changed = Wakeup()
        """Set when a match ends, or a player comes or goes, so that more tables may open."""
        self._error: Exception | None = None

    def register(self, player: Player, token: str | None = None) -> str:
        """Returns the player's new token. Any earlier one stops working."""
        self.unregister(player)
        token = token or new_token()
        self._players[player] = digest = digest_of(token)
        self._by_token[digest] = player
        return token

    def unregister(self, player: Player) -> None:
        self._by_token.pop(self._players.pop(player, b""), None)

    def player_for(self, token: str) -> Player | None:
        return self._by_token.get(digest_of(token))

    def tables(self) -> Iterator[Table]:
        """The tables in play, newest first."""
        return reversed(self._tables)

    @property
    def has_room(self) -> bool:
        return not (self.pace.one_table and self._tables)

    def open_table(self, spec: MatchSpec, players: Sequence[Player], order: int = 0) -> None:
        logged = any(player.listens for player in players)
        table = Table(spec, self._rules, self._limits, self._finish, order, logged)
        self._tables[table] = players
        for seat, player in zip(table.seats, players, strict=True):
            player.add_seat(seat)
        table.prompt()

    def abandon_tables(self, player: Player) -> None:
        """End the player's matches with no record."""
        for table in [seat.table for seat in player.seats]:
            table.abandoned = True
            self._clear(table, None)

    def receive(self, player: Player, answers: pb.Answers) -> None:
        player.receive(answers, now := self.clock.now())
        if self.pace.seconds:
            hole_ended = all(not table.match.moves_in_hole for table in self._tables)
            self.pace.note_answer(now, hole_ended)
        self.dispatch()

    def dispatch(self) -> None:
        """Send the waiting requests: by urgency, and then to the player asked longest ago."""
        for player in self._players:
            player.play_pending_fault()
        now = self.clock.now()
        if not (self.pace.seconds and self.pace.holds_back(now)):
            free = self.cores - sum(p.awaiting_answer and not p.external for p in self._players)
            ready = [player for player in self._players if player.has_work]
            for player in sorted(ready, key=lambda player: -player.urgency(now)):
                if free > 0 or player.external:
                    player.ask(self.clock.now())
                    self._players[player] = self._players.pop(player)
                    free -= not player.external
        for player in self._players:
            player.send_results()

    def fail(self, error: Exception) -> None:
        """Report a bug in the host's own code. No later match counts, and `run` raises it."""
        self._error = self._error or error

    async def run(self) -> None:
        """Check the clocks at every tick, until cancelled."""
        while True:
            await anyio.sleep(TICK)
            if self._error:
                raise self._error
            now = self.clock.now()
            for player in self._players:
                player.check_clock(now)
            self.dispatch()

    def _finish(self, table: Table) -> None:
        self._clear(table, record := table.record())
        self.pace.note_result()
        if not self._error:
            self.finished.append(record)
            self.changed.set()

    def _clear(self, table: Table, record: MatchRecord | None) -> None:
        for seat, player in zip(table.seats, self._tables.pop(table), strict=True):
            player.remove_seat(seat, record)
        table.seats = ()  # Breaks a reference cycle, which only a rare full collection would free.


def new_token() -> str:
    return secrets.token_urlsafe(24)


def digest_of(token: str) -> bytes:
    # Tokens are looked up by digest, so that the time of a look-up reveals nothing about them.
    return hashlib.sha256(token.encode()).digest()
