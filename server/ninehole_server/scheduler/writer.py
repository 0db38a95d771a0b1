"""Writes what has happened since the last time, in one transaction."""

import time

import anyio
import anyio.to_thread

from ninehole_server.runner.runner import Runner
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.store import matches, tournaments
from ninehole_server.store.database import Busy, Database
from ninehole_server.store.tournaments import StoredTournament

_OUTPUT_EVERY = 2.0  # Seconds. It is written whole, so a chatty bot would wear out the disk.


class ResultWriter:
    def __init__(self, store: Database, tournament: StoredTournament, runner: Runner) -> None:
        self.idle = anyio.Lock()
        self._store, self._tournament, self._runner = store, tournament, runner
        self._output_sizes: dict[str, int] = {}
        self._output_due = 0.0

    async def save(self, news: Unsaved, last: bool = False, finished: bool = False) -> None:
        output = self._new_output() if last or time.monotonic() >= self._output_due else {}
        if not (news or output or finished):
            return None
        async with self.idle:
            while True:
                try:
                    return await anyio.to_thread.run_sync(self._write, news, output, finished)
                except Busy:  # Another host may have been suspended as it wrote.
                    continue

    def _new_output(self) -> dict[str, str]:
        before, self._output_sizes = self._output_sizes, self._runner.output_sizes()
        self._output_due = time.monotonic() + _OUTPUT_EVERY
        changed = [name for name, size in self._output_sizes.items() if size != before.get(name, 0)]
        return {name: self._runner.output_of(name) for name in changed}

    def _write(self, news: Unsaved, output: dict[str, str], finished: bool) -> None:
        tournament = self._tournament
        with self._store.writing() as session:
            matches.save_matches(session, tournament, news.records)
            matches.delete_matches(session, tournament, news.struck_out)
            for name, (reason, step) in news.withdrawn.items():
                tournaments.update_entry(
                    session, tournament, name, withdrawn=reason, withdrawn_at=step
                )
            for name, text in output.items():
                tournaments.update_entry(session, tournament, name, output=text)
            if finished:
                tournaments.mark_finished(session, tournament)
