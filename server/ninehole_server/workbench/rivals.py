"""A check's rivals. Each is `greedy`, and plays in the host's own process.

A check asks for one move at a time, and a message to another process costs far more than the move.
"""

import asyncio

from anyio.abc import TaskGroup

from ninehole import _wire
from ninehole._greeting import NO_GREETING
from ninehole._tables import Progress, Tables
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import FaultCause
from ninehole_server.referee.player import Player
from ninehole_server.referee.referee import Referee, new_token
from ninehole_server.runner.runner import LocalRunner
from sample_bots.greedy import Greedy


def seat_rival(runner: LocalRunner, name: str, tasks: TaskGroup) -> None:
    """It plays until the tasks are cancelled."""
    runner.add_external_seat(name, token := new_token(), timed=False)
    player = runner.referee.player_for(token)
    assert player
    player.attach(link := _RivalLink())
    tasks.start_soon(link.answer, runner.referee, player)


class _RivalLink:
    """Stands in for a bot's stream."""

    max_tables, answers_together, greeting = _wire.MAX_TABLES, False, NO_GREETING

    def __init__(self) -> None:
        self._messages: asyncio.Queue[pb.PlayResponse] = asyncio.Queue()

    def send(self, message: pb.PlayResponse) -> None:
        self._messages.put_nowait(message)

    def close(self, why: FaultCause | None) -> None:
        pass

    async def answer(self, referee: Referee, player: Player) -> None:
        tables = Tables(Greedy, {})
        while True:
            message = await self._messages.get()
            for start in message.starts:
                tables.start(start)
            for end in message.ends:
                tables.finish(end)
            progress = Progress(message.requests.ids[:])
            tables.answer_in_turn(message.requests, progress)
            if answers := progress.take_unsent(_wire.MAX_TABLES):
                referee.receive(player, answers)
