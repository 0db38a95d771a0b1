"""A match with a person in it. The host and the person's client each have a thread."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import grpc

from ninehole import _client
from ninehole_server.formats.single_match import SingleMatch
from ninehole_server.judge.values import Judge
from ninehole_server.model.matches import MatchRecord
from ninehole_server.model.tournaments import Plan
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.listener import Listener
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.scheduler.session import HostOptions, HostSession
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.terminal.play.person import Person, PersonChannel


class HumanMatch(Listener):
    """Leaving the `with` block early stops the match. Any error of the host is raised there."""

    def __init__(self, plan: Plan, db: Path, judge: Judge | None) -> None:
        self.channel = PersonChannel(judge)
        self.record: MatchRecord | None = None
        self.withdrawn: dict[str, str] = {}
        self.warnings: list[str] = []
        self._plan = plan
        self._session = HostSession(db, HostOptions(), self)
        self._thread = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        self._hosting = self._thread.submit(self._session.start, self._plan)
        return self

    def __exit__(self, *_: object) -> None:
        self.wants_stop = not self.channel.played_out
        with self._thread:
            self._hosting.result()

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        seat = SingleMatch(live.tournament).key().seats, *endpoints.private_seat
        threading.Thread(target=self._connect_person, args=seat, daemon=True).start()

    def saved(self, live: LiveState, batch: Unsaved) -> None:
        self.record = next(iter(batch.records), self.record)
        self.withdrawn |= {name: gone.reason for name, gone in batch.withdrawn.items()}

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def close(self) -> None:
        if self.record is None:
            self.channel.prompts.put(None)

    def _connect_person(self, names: tuple[str, ...], server: str, token: str) -> None:
        params = {"names": names, "channel": lambda: self.channel}
        with contextlib.suppress(grpc.RpcError):
            _client.serve(Person, params, server, token)
