"""Picking a tournament up where it stopped."""

from collections.abc import Iterator
from itertools import chain, islice

from sqlmodel import Session

from ninehole_server.records import Fixture
from ninehole_server.scheduler.judge import Judge
from ninehole_server.store.matches import records_among
from ninehole_server.store.tournaments import StoredTournament

_CHUNK = 500


def catch_up(
    session: Session, tournament: StoredTournament, fixtures: Iterator[Fixture], judge: Judge
) -> Iterator[Fixture]:
    """Give the judge the saved matches as an unbroken run would have, and return the rest."""
    gaps, unmet = [], tournament.matches
    while unmet and (chunk := list(islice(fixtures, _CHUNK))):
        saved = records_among(session, tournament, [fixture.pairing for fixture in chunk])
        for fixture in chunk:
            if record := saved.get(fixture.pairing):
                judge.recall(record)
                unmet -= 1
            elif judge.admit(fixture.pairing):
                gaps.append(fixture)
    return chain(gaps, fixtures)
