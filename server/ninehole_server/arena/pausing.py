"""Decides which bots keep failing, and so are paused."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlmodel import Session

from ninehole_server.model.matches import MatchRecord
from ninehole_server.store.arenas import history_of
from ninehole_server.store.matches import records_of
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tournaments import find_tournament

# Reasons to withdraw a bot from one round, for which it is not paused.
OUT_OF_TIME = "it used up its share of the round's time"
MADE_WAY = "it was stopped too often, to let new bots play"
TAKEN_OUT = "the host took it out"

PAUSED_BY_HOST = "the host paused it"

# A bot is paused once its bad rounds in a row are so many, or have so many matches in all.
_MOST_BAD_ROUNDS, _MOST_BAD_MATCHES = 3, 4
_ROUNDS_READ = 6


class _Attempt(NamedTuple):
    """How one version did in one round."""

    matches: int
    forfeits: int
    out_of_time: bool

    @property
    def had_no_chance(self) -> bool:
        """Its rivals were withdrawn, for instance."""
        return not (self.matches or self.out_of_time)

    @property
    def is_bad(self) -> bool:
        """It forfeited half its matches, or finished none in the time that it had."""
        return not self.had_no_chance and 2 * self.forfeits >= self.matches


def bots_to_pause(
    session: Session, round: StoredTournament, records: Sequence[MatchRecord]
) -> dict[str, str]:
    """By name, with the reason. The round must not have been counted yet."""
    excused = OUT_OF_TIME, MADE_WAY, TAKEN_OUT
    reasons = {name: why for name, why in round.withdrawn.items() if why not in excused}
    for name, entry in round.entries.items():
        if name in reasons or not (latest := _attempt(round, records, name)).is_bad:
            continue
        bad = [latest, *_earlier_bad_attempts(session, entry.version_id)]
        matches, forfeits = sum(a.matches for a in bad), sum(a.forfeits for a in bad)
        if matches >= _MOST_BAD_MATCHES:
            reasons[name] = f"it forfeited {forfeits} of its last {matches} matches"
        elif len(bad) >= _MOST_BAD_ROUNDS:
            reasons[name] = f"it forfeited or ran out of time in {len(bad)} rounds in a row"
    return reasons


def _earlier_bad_attempts(session: Session, version: int) -> Iterator[_Attempt]:
    """Those since its last good round."""
    for part in reversed(history_of(session, [version], _ROUNDS_READ)):
        round = find_tournament(session, str(part.tournament_id))
        name = next(name for name, entry in round.entries.items() if entry.version_id == version)
        attempt = _attempt(round, records_of(session, round), name)
        if attempt.is_bad:
            yield attempt
        elif not attempt.had_no_chance:
            return


def _attempt(round: StoredTournament, records: Iterable[MatchRecord], name: str) -> _Attempt:
    own = [record for record in records if name in record.key.seats]
    forfeits = sum(record.key.seats.index(name) in record.forfeits for record in own)
    return _Attempt(len(own), forfeits, round.withdrawn.get(name) == OUT_OF_TIME)
