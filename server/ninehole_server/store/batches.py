"""What a host saves in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlmodel import Session

from ninehole_server.model.matches import MatchKey, MatchRecord, Withdrawal
from ninehole_server.store import matches, tournaments
from ninehole_server.store.stored import StoredTournament


@dataclass(frozen=True)
class Batch:
    records: Sequence[MatchRecord] = ()
    cancelled: Sequence[MatchKey] = ()
    withdrawn: Mapping[str, Withdrawal] = field(default_factory=dict)
    output: Mapping[str, str] = field(default_factory=dict)
    outcome: dict[str, Any] | None = None
    finished: bool = False

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def write(self, session: Session, tournament: StoredTournament) -> int:
        """Returns by how many the stored matches have grown."""
        added = matches.save_matches(session, tournament, self.records)
        deleted = matches.delete_matches(session, tournament, self.cancelled)
        for name, (reason, step) in self.withdrawn.items():
            tournaments.update_entry(session, tournament, name, withdrawn=reason, withdrawn_at=step)
        for name, text in self.output.items():
            tournaments.update_entry(session, tournament, name, output=text)
        if self.outcome:
            tournaments.update_tournament(session, tournament, outcome=self.outcome)
        if self.finished:
            tournaments.mark_finished(session, tournament)
        return added - deleted
