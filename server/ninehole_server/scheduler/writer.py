"""Writes what has happened since the last save, in one transaction."""

import contextlib
import time
from collections import Counter
from dataclasses import replace
from typing import Any

import anyio.to_thread

from ninehole_server.model.matches import MatchRecord
from ninehole_server.runner.output import Output
from ninehole_server.scheduler.sequencer import Unsaved
from ninehole_server.store import tournaments
from ninehole_server.store.batches import Batch
from ninehole_server.store.errors import Busy
from ninehole_server.store.hosted import HostedStore
from ninehole_server.store.stored import StoredTournament

_OUTPUT_EVERY = 2.0  # Seconds. A bot's output is written whole, so it is written less often.
_MOST_BY_MATCH = 4_000_000  # Characters that are kept with their matches, for a bot in a session.
_MOST_IN_A_ROUND = 64_000  # An arena has a new session every few seconds.


class ResultWriter:
    def __init__(self, store: HostedStore, tournament: StoredTournament) -> None:
        self._store = store
        self._outputs = {name: Output() for name in tournament.entries}
        self._printed: set[str] = set()
        self._output_due = 0.0
        self._most_by_match = _MOST_IN_A_ROUND if tournament.in_arena else _MOST_BY_MATCH
        self._kept_by_match: Counter[str] = Counter()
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
        records = [self._limited(record) if record.output else record for record in unsaved.records]
        changes = records, unsaved.cancelled, unsaved.withdrawn
        batch = Batch(*changes, output, outcome, finished=ending == "finished")
        while True:
            with contextlib.suppress(Busy):  # Another host may have been suspended as it wrote.
                return await anyio.to_thread.run_sync(self._store.save, batch)

    def _limited(self, record: MatchRecord) -> MatchRecord:
        """Without the output of any bot that has used up its share."""
        names, so_far = record.key.seats, self._kept_by_match
        output = tuple(
            each for each in record.output if so_far[names[each.seat]] < self._most_by_match
        )
        for each in output:
            so_far[names[each.seat]] += len(each.text)
        return replace(record, output=output)
