"""Writes what has happened since the last save, in one transaction."""

import contextlib
import time
from typing import Any

import anyio.to_thread

from ninehole_server.runner.output import Output
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.store import matches, tournaments
from ninehole_server.store.database import Busy, Database
from ninehole_server.store.tournaments import StoredTournament

_OUTPUT_EVERY = 2.0  # Seconds. A bot's output is written whole, so it is written less often.


class ResultWriter:
    def __init__(self, store: Database, tournament: StoredTournament) -> None:
        self._store, self._tournament = store, tournament
        self._outputs = {name: Output() for name in tournament.entries}
        self._printed: set[str] = set()
        self._output_due = 0.0
        with store.reading() as session:
            for name, output in self._outputs.items():
                output.restore(tournaments.output_of(session, tournament, name))

    def add_output(self, name: str, text: str) -> None:
        if name in self._outputs:  # An entry that was left out may have printed too.
            self._outputs[name].restore(text)
            self._printed.add(name)

    async def save(self, unsaved: Unsaved, outcome: dict[str, Any] | None, ending: str) -> None:
        output = {}
        if ending or time.monotonic() >= self._output_due:
            output = {name: self._outputs[name].text() for name in self._printed}
            self._printed, self._output_due = set(), time.monotonic() + _OUTPUT_EVERY
        finished = ending == "finished"
        while unsaved or output or outcome or finished:
            with contextlib.suppress(Busy):  # Another host may have been suspended as it wrote.
                await anyio.to_thread.run_sync(self._write, unsaved, output, outcome, finished)
                return

    def _write(
        self, unsaved: Unsaved, output: dict[str, str], outcome: object, finished: bool
    ) -> None:
        tournament = self._tournament
        with self._store.writing() as session:
            matches.save_matches(session, tournament, unsaved.records)
            matches.delete_matches(session, tournament, unsaved.cancelled)
            for name, (reason, step) in unsaved.withdrawn.items():
                tournaments.update_entry(
                    session, tournament, name, withdrawn=reason, withdrawn_at=step
                )
            for name, text in output.items():
                tournaments.update_entry(session, tournament, name, output=text)
            if outcome:
                tournaments.update_tournament(session, tournament, outcome=outcome)
            if finished:
                tournaments.mark_finished(session, tournament)
