"""A seat whose client somebody else starts: a remote bot, or a person."""

import math
from collections.abc import Callable

import anyio

from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import FaultCause
from ninehole_server.referee.player import Player
from ninehole_server.runner.interface import SeatChanged
from ninehole_server.runner.supervisor import LaunchSite, StartFailure
from ninehole_server.util.tasks import first_of

_CHECK_EVERY = 0.1
_LIST_TIME = 0.5  # Well above a round trip, or a distant bot would look slow and get one table.


class ExternalSeat:
    """It has one connection for all its matches, and uses the same token when it reconnects."""

    def __init__(
        self, name: str, token: str, timed: bool, site: LaunchSite, is_needed: Callable[[], bool]
    ) -> None:
        seconds = site.limits.move_time if timed else math.inf
        self.player = Player(seconds, self._on_join, self._on_disconnect, _LIST_TIME, external=True)
        self._name, self._site, self._is_needed = name, site, is_needed
        self._stopped, self._joined, self._dropped = anyio.Event(), anyio.Event(), anyio.Event()
        site.referee.register(self.player, token)

    def tell_withdrawn(self, reason: str) -> None:
        if self.player.link:
            self.player.link.send(pb.PlayResponse(farewell=f"{self._name} is withdrawn: {reason}"))

    def stop(self) -> None:
        self._stopped.set()

    async def run(self) -> StartFailure | None:
        """Returns when it is stopped, or with a failure if its client stays away for too long."""
        referee, wait, failure = self._site.referee, self._site.limits.join_time, None
        while not (self._stopped.is_set() or failure):
            if self.player.link:
                await first_of(self._dropped.wait, self._stopped.wait)
                continue
            await first_of(self._joined.wait, self._stopped.wait, self._stays_away)
            if not (self._joined.is_set() or self._stopped.is_set()):
                failure = StartFailure(f"it did not connect within the join time of {wait:g} s")
            self._joined = anyio.Event()
        referee.unregister(self.player)
        self.player.send_results()
        self.player.drop(None)
        return failure

    async def _stays_away(self) -> None:
        """Wait for the join time. A client with no matches left to play may stay away for ever."""
        await self._site.referee.clock.sleep(self._site.limits.join_time)
        while not (self.player.seats or self._is_needed()):
            await anyio.sleep(_CHECK_EVERY)

    def _on_join(self) -> None:
        assert self.player.link
        self.player.link.send(pb.PlayResponse(welcome=self._name))
        self._dropped = anyio.Event()
        self._joined.set()
        self._site.events.send_nowait(SeatChanged(self._name, connected=True))
        self._site.referee.changed.set()

    def _on_disconnect(self, why: FaultCause | None) -> None:
        self._dropped.set()
        if not self._stopped.is_set():
            self.player.charge(why or FaultCause("crash", "the connection was lost"))
            self._site.events.send_nowait(SeatChanged(self._name, connected=False))
            self._site.referee.changed.set()
