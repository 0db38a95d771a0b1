"""A match with a person in it. The host and the person's client each have a thread."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import grpc

from ninehole import _client
from ninehole_server.model.matches import MatchRecord
from ninehole_server.model.tournaments import Plan
from ninehole_server.scheduler.endpoints import Endpoints
from ninehole_server.scheduler.schedule import practice_fixtures
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.scheduler.session import Host, Stopped
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.terminal.play.person import Person, PersonChannel, Prompt
from sample_bots.tactician import Tactician


class HumanMatch:
    """It is the host's audience. Whatever stops the host is raised at the end of the block."""

    def __init__(self, plan: Plan, db: Path) -> None:
        self.channel = PersonChannel(hints=Tactician())
        self.record: MatchRecord | None = None
        self.withdrawn: dict[str, str] = {}
        self._plan, self._host = plan, Host(db, self)
        self._pool = ThreadPoolExecutor(1)
        self._played_out = False

    def __enter__(self) -> Self:
        self._hosting = self._pool.submit(self._host.start, self._plan)
        self._hosting.add_done_callback(lambda _: self._end())
        return self

    def __exit__(self, *_: object) -> None:
        if not self._played_out:
            self._host.stop()
        with self._pool, contextlib.suppress(Stopped):
            self._hosting.result()

    def started(self, live: LiveState, endpoints: Endpoints) -> None:
        threading.Thread(target=self._sit, args=endpoints.private_seat, daemon=True).start()

    def saved(self, news: Unsaved) -> None:
        self.record = next(iter(news.records), self.record)
        self.withdrawn |= {name: gone.reason for name, gone in news.withdrawn.items()}

    def _sit(self, server: str, token: str) -> None:
        names = next(practice_fixtures(self._plan)).key.seats

        def show(prompt: Prompt) -> None:
            self._played_out = bool(prompt.verdict)
            self.channel.prompts.put(prompt)

        # Functions are not copied for each match, as other params are.
        params = {"names": names, "show": show, "wait": lambda: self.channel.replies.get()}
        with contextlib.suppress(grpc.RpcError):
            _client.serve(Person, params, server, token)

    def _end(self) -> None:
        if self.record is None:
            self.channel.prompts.put(None)
