"""Asks the workers for a match in play. They are sent nothing unless a spectator asks."""

import itertools
from dataclasses import dataclass, field

import anyio

from ninehole_server.runner.interface import FindMatch, MatchFound, MatchSoFar, Runner, WantedMatch


@dataclass
class _Search:
    yet_to_answer: set[str]
    found: MatchSoFar | None = None
    done: anyio.Event = field(default_factory=anyio.Event)


class WorkerMatches:
    """The scheduler tells it which workers there are, and passes on their answers."""

    def __init__(self) -> None:
        self._workers: dict[str, Runner] = {}
        self._searches: dict[int, _Search] = {}
        self._numbers = itertools.count()

    def add_worker(self, worker: Runner) -> None:
        self._workers[worker.name] = worker

    def remove_worker(self, name: str) -> None:
        del self._workers[name]
        for number in self._searches:
            self.receive(MatchFound(name, number, None))

    def remove_all_workers(self) -> None:
        for name in list(self._workers):
            self.remove_worker(name)

    async def find(self, wanted: WantedMatch) -> MatchSoFar | None:
        """The first match that a worker offers, or `None` once all have answered with none."""
        if not self._workers:
            return None
        number = next(self._numbers)
        search = self._searches[number] = _Search(set(self._workers))
        try:
            for worker in self._workers.values():
                worker.send(FindMatch(number, wanted))
            await search.done.wait()
        finally:
            del self._searches[number]
        return search.found

    def receive(self, answer: MatchFound) -> None:
        if search := self._searches.get(answer.number):
            search.yet_to_answer.discard(answer.runner)
            search.found = search.found or answer.match
            if search.found or not search.yet_to_answer:
                search.done.set()
