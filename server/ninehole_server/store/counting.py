"""What counts? A match does unless its tournament is void, or a bot of it is void or withdrawn."""

from collections.abc import Hashable, Iterator
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from ninehole_server.model.matches import Result
from ninehole_server.store.authors import authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.matches import results_of
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tables import Entry, Match, Tournament, Version
from ninehole_server.store.tournaments import find_tournament

# These are about an entry that is joined to its tournament.
VOID = col(Tournament.void) | col(Entry.void)
COUNTS = ~VOID & col(Entry.withdrawn).is_(None)
_HAS_MATCHES = select(Match.id).where(Match.tournament_id == Tournament.id).exists()
_CONFIRMS_A_TUNING = func.json_extract(Tournament.kind, "$.confirms").is_not(None)
_IS_ON_TRIAL = (col(Entry.number) == 0) & _CONFIRMS_A_TUNING


def counted_results(session: Session, stored: StoredTournament) -> Iterator[Result]:
    """Those that its standings rest on."""
    out = stored.not_counted.keys()
    return (result for result in results_of(session, stored) if out.isdisjoint(result.bots))


def played_in(
    session: Session, version: int | None, newest: bool, condition: Any = COUNTS
) -> tuple[StoredTournament, str] | None:
    """The first or the latest finished tournament of a version, and its name there."""
    over = col(Tournament.finished_at).is_not(None), Tournament.format != "tuning", _HAS_MATCHES
    own = select(Entry.tournament_id, Entry.number).join(Tournament)
    order = col(Entry.tournament_id).desc() if newest else col(Entry.tournament_id)
    chosen = own.where(Entry.version_id == version, condition, *over)
    found = session.exec(chosen.order_by(col(Tournament.practice), order).limit(1)).first()
    if not found:
        return None
    stored = find_tournament(session, str(found[0]))
    return stored, stored.names[found[1]]


def usual_versions(session: Session) -> dict[int, Version]:
    """By author, outside an arena: the last to count in a rated tournament, or else in any other.

    Params that a tuning has only proposed are no such version.
    """
    check_rows(session, "version")
    played = select(Version).join(Entry).join(Tournament)
    played = played.where(Tournament.format != "arena", ~_IS_ON_TRIAL)
    order = COUNTS & _HAS_MATCHES, col(Tournament.rated), col(Tournament.id), col(Version.number)
    return {version.author_id: version for version in session.exec(played.order_by(*order))}


def state_of_ratings(session: Session) -> Hashable:
    """It changes whenever the ratings across tournaments might, and is quick to read."""
    rated = select(Tournament.id).where(Tournament.rated)
    latest = select(func.max(Match.id)).where(col(Match.tournament_id).in_(rated))
    entries = sa.select(COUNTS, col(Version.author_id), col(Version.number)).select_from(Entry)
    entries = entries.join(Tournament).join(Version).where(col(Tournament.rated))
    rows = map(tuple, session.connection().execute(entries))
    return hash((session.exec(latest).one(), *rows, *authors_in(session).names.items()))
