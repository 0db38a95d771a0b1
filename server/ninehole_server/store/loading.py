"""Builds a `StoredTournament` from its rows, with only what the session's audience may see."""

from collections.abc import Container
from dataclasses import replace
from typing import Any

from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select

from ninehole.rules.options import Rules
from ninehole_server.model.bots import is_a_real_sample, split_version
from ninehole_server.model.kinds import DuelTerms, Kind, RoundTerms, RunTerms, TuningTerms
from ninehole_server.model.likeness import likeness_in
from ninehole_server.model.matches import Limits, Withdrawal
from ninehole_server.model.tournaments import (
    ANONYMOUS_SEAT,
    Extension,
    StopTerms,
)
from ninehole_server.store import documents
from ninehole_server.store.authors import Authors, authors_in
from ninehole_server.store.documents import Launch, parse
from ninehole_server.store.errors import Damage
from ninehole_server.store.intakes import read_intake
from ninehole_server.store.stored import StoredEntry, StoredTournament
from ninehole_server.store.tables import Entry, Match, Tournament, Version
from ninehole_server.store.versions import likenesses_of
from ninehole_server.util.names import first_free

_PUBLIC_COLUMNS = {
    *("id", "name", "format", "seats", "rounds", "secret", "seeded", "rated", "practice"),
    *("started_at", "sessions", "void"),
}
REPLACED = "a later version replaced it"


def load_tournament(session: Session, row: Tournament) -> StoredTournament:
    """It is built from what anyone may see. The rest is added only for those who may see that."""
    assert row.id
    authors, place = authors_in(session), f"table tournament, id {row.id}: "
    kind_type, outcome_type = documents.KINDS.get(row.format, documents.USUAL_KIND)
    kind: Kind = parse(kind_type, row.kind, place + "kind")
    lobby: dict[str, Any] | None = parse(documents.Lobby | None, row.lobby, place + "lobby")
    extensions = parse(documents.Extensions, row.earlier, place + "earlier")
    rules = parse(documents.StoredRules, row.rules, place + "rules")
    entries = _entries(session, row.id, lobby["seats"] if lobby else (), (rules, row.seats))
    stored = StoredTournament(
        **{column: getattr(row, column) for column in _PUBLIC_COLUMNS},
        scheduled=row.scheduled + _tiebreak_matches(session, row),
        rules=rules,
        limits=parse(Limits, row.limits, place + "limits"),
        terms=parse(StopTerms, row.terms, place + "terms"),
        earlier=tuple(Extension(n, rounds, bytes.fromhex(hex)) for n, rounds, hex in extensions),
        kind=kind if isinstance(kind, RoundTerms | DuelTerms) else None,
        outcome=parse(outcome_type, row.outcome, place + "outcome"),
        finished=row.finished_at is not None,
        entries=entries,
        matches=session.exec(select(func.count()).where(Match.tournament_id == row.id)).one(),
        intake=read_intake(session, row.id, {entry.bot for entry in entries.values()}),
    )
    if isinstance(kind, TuningTerms):
        _check_candidates(kind, stored.outcome, place)
        stored = replace(stored, kind=replace(kind, typed=None))
    if isinstance(kind, DuelTerms) and (duel := stored.outcome):
        bots = [bot | {"name": name} for bot, name in zip(duel["bots"], entries, strict=False)]
        stored = replace(stored, outcome=duel | {"bots": bots, "withdrawn": [*stored.withdrawn]})
    if _shows_reasons(authors):
        stored = replace(stored, void_reason=row.void_reason)
    if authors.audience.public:
        return stored
    names, by_seat = stored.names, {entry.seat: name for name, entry in entries.items()}
    groups = kind.identical if isinstance(kind, RunTerms) else ()
    identical = tuple(tuple(names[n] for n in group if n < len(names)) for group in groups)
    if lobby:
        lobby["seats"] = {by_seat[s]: token for s, token in lobby["seats"].items() if s in by_seat}
    intake = replace(stored.intake, identical=identical)
    return replace(stored, kind=kind, intake=intake, lobby=lobby, shows_errors=True)


def _shows_reasons(authors: Authors) -> bool:
    """The host's reason for voiding someone may well name a person."""
    return not (authors.audience.display_names and authors.has_people)


def _check_candidates(terms: TuningTerms, outcome: dict[str, Any] | None, place: str) -> None:
    size = sum(values.coordinates for values in terms.space.values())
    for each in outcome["generations"] if outcome else ():
        if list(map(len, [each["best"], *each["candidates"]])) != [size] * (1 + terms.candidates):
            raise Damage(f"{place}the candidates in its outcome do not fit its params")


def _tiebreak_matches(session: Session, row: Tournament) -> int:
    """The matches of the tie-break deals that have been begun. `row.scheduled` leaves them out."""
    if row.format != "knockout":
        return 0
    beyond = Match.tournament_id == row.id, Match.round >= row.rounds
    deals = select(Match.stage, Match.round, Match.bots).where(*beyond).distinct()
    return len(session.exec(deals).all()) * row.seats


def _entries(
    session: Session, tournament: int, remote: Container[str], game: tuple[Rules, int]
) -> dict[str, StoredEntry]:
    """If two would have one name, the later version gets its number too."""
    authors, labelled = authors_in(session), dict[str, StoredEntry]()
    rows = session.exec(
        select(Entry, Version)
        .options(defer(Entry.output))  # type: ignore[arg-type]
        .join(Version, col(Version.id) == Entry.version_id)
        .where(Entry.tournament_id == tournament)
        .order_by(col(Version.number), col(Entry.number))
    )
    for row, version in rows:
        entry = _entry(authors, row, version, row.name in remote)
        entry = replace(entry, plays_like=likeness_in(likenesses_of(version), *game))
        with_version = f"{entry.bot}@{entry.version}"
        if row.ending is None:
            label = entry.seat if _names_nobody(authors, version) else entry.bot
        else:
            label = (
                with_version + row.ending[1:] if row.ending[:1] == "@" else entry.bot + row.ending
            )
        if label in labelled:
            label = first_free(with_version, "-{}", labelled.__contains__)
        labelled[label] = entry
    return dict(sorted(labelled.items(), key=lambda item: item[1].number))


def _names_nobody(authors: Authors, version: Version) -> bool:
    return not (authors.is_person(version.author_id) or authors.audience.numbered_bots)


def _entry(authors: Authors, row: Entry, version: Version, is_remote: bool) -> StoredEntry:
    assert version.id
    place = f"table entry, tournament_id {row.tournament_id}, number {row.number}: launch"
    launch, bot = parse(Launch, row.launch, place), authors.name_of(version.author_id)
    is_public, reason = authors.audience.public, row.withdrawn
    if reason and is_public:
        reason = "it was withdrawn" if row.replaced_by is None else REPLACED
    seat_is_public = (
        _names_nobody(authors, version)
        or ANONYMOUS_SEAT.fullmatch(row.name)
        or split_version(row.name)[0] == bot
    )
    entry = StoredEntry(
        number=row.number,
        seat=row.name if seat_is_public or not is_public else "",
        author=version.author_id,
        bot=bot,
        version_id=version.id,
        version=version.number,
        hash=version.hash,
        is_sample=is_a_real_sample(bot, launch["origin"]),
        is_remote=is_remote,
        deleted=authors[version.author_id].deleted,
        confined=version.confined,
        withdrawal=Withdrawal(reason, row.withdrawn_at) if reason else None,
        void=row.void,
        replaced_by=row.replaced_by,
    )
    if _shows_reasons(authors):
        entry = replace(entry, void_reason=row.void_reason)
    return entry if is_public else replace(entry, params=version.params, launch=launch)
