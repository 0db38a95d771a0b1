"""Ladders: an arena's, and one across the tournaments of each rule set and table size."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from sqlmodel import Session

from ninehole.rules.options import Rules, options_of
from ninehole_server.arena.ladder import estimate_of, is_frozen
from ninehole_server.model.likeness import likeness_in
from ninehole_server.model.titles import ARENA_STATES, rules_title
from ninehole_server.ratings.ladder import Ladder, LadderRow, Version
from ninehole_server.store import arenas, tables
from ninehole_server.store.arena_tables import Account, Arena, Rating
from ninehole_server.store.authors import authors_in
from ninehole_server.store.counting import counted_results
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.tournaments import all_tournaments
from ninehole_server.store.versions import likenesses_of
from ninehole_server.views.reports import Document, likeness_fields, rating_fields, timestamp

MOST_PAST_RATINGS = 20  # Tournaments. Each needs a fit of its own.


@dataclass(frozen=True)
class LadderView:
    rules: Rules
    seats: int
    rows: list[LadderRow]
    """Best first."""
    arena: Document | None = None
    tournaments: dict[int, StoredTournament] = field(default_factory=dict)
    past: Ladder = field(default_factory=Ladder)
    """How the ratings moved from one of the `tournaments` to the next."""

    @property
    def title(self) -> str:
        return rules_title(self.rules, self.seats)

    def showing(
        self, bot: str | None = None, all_versions: bool = False, top: int | None = None
    ) -> "LadderView":
        """With the current version of each bot, or with every version of one."""
        leaders = set([row.version.name for row in self.rows if row.current][:top])
        if bot is None:
            rows = [row for row in self.rows if all_versions or row.current]
        else:
            rows = [row for row in self.rows if row.version.name == bot]
        return replace(self, rows=[row for row in rows if not top or row.version.name in leaders])


def tournament_ladders(session: Session, with_past: bool = False) -> list[LadderView]:
    """The game played last comes last. `with_past` keeps the ratings after each tournament."""
    by_game: defaultdict[tuple[Rules, int], dict[int, StoredTournament]] = defaultdict(dict)
    for tournament in all_tournaments(session):
        if tournament.rated and not tournament.void:
            by_game[tournament.rules, tournament.seats][tournament.id] = tournament
    views = []
    for (rules, seats), tournaments in sorted(by_game.items(), key=lambda game: max(game[1])):
        ladder, latest = Ladder(), list(tournaments)[-MOST_PAST_RATINGS:]
        for id, tournament in tournaments.items():
            versions = {name: Version(e.bot, e.version) for name, e in tournament.entries.items()}
            ladder.add_tournament(id, versions, counted_results(session, tournament))
            if with_past and id in latest:
                ladder.note_ratings(id)
        if ladder.history:
            entries = (entry for each in tournaments.values() for entry in each.entries.values())
            found = {Version(entry.bot, entry.version): entry.plays_like for entry in entries}
            rows = [replace(row, plays_like=found[row.version]) for row in ladder.rows()]
            views.append(LadderView(rules, seats, rows, None, tournaments, ladder))
    return views


def arena_ladder(session: Session, running: bool, also: Account | None = None) -> LadderView:
    """The versions that play, and then all the others of the account that is `also` given."""
    arena, authors = arenas.require_arena(session), authors_in(session)
    game = Rules(**arena.rules), arena.seats

    def row(account: Account, number: int, rating: Rating, rank: int | None) -> LadderRow:
        version = session.get_one(tables.Version, rating.version_id)
        return LadderRow(
            Version(authors.name_of(account.author_id), number),
            current=rank is not None,
            rank=rank,
            matches=rating.matches,
            rating=estimate_of(rating),
            provisional=_is_provisional(arena, rating),
            anchor=account.anchor,
            paused=rank is not None and account.paused is not None,
            plays_like=None if account.anchor else likeness_in(likenesses_of(version), *game),
        )

    playing = arenas.playing_versions(session)
    playing.sort(key=lambda each: (each[2].elo is None, -(each[2].elo or 0)))
    rows = [row(*each, rank) for rank, each in enumerate(playing, start=1)]
    if also:
        listed = {rating.version_id for _, _, rating in playing}
        own = arenas.rated_versions(session, also.author_id)
        rows += [row(also, v.number, rating, None) for v, rating in own if v.id not in listed]
    return LadderView(Rules(**arena.rules), arena.seats, rows, arena_document(session, running))


def arena_document(session: Session, running: bool = True) -> Document:
    arena = arenas.require_arena(session)
    state = _state_of(arena, running)
    return {
        "name": arena.name,
        "state": state,
        "state_text": _state_text(session, arena, state),
        "notice": arena.notice,
        "deadline": arena.deadline and timestamp(arena.deadline),
        "frozen": is_frozen(arena),
        "has_roster": arena.has_roster,
        "rules": options_of(Rules(**arena.rules)),
        "seats": arena.seats,
        "elo_margin": arena.elo_margin,
        "rounds": arena.rounds,
    }


def _state_of(arena: Arena, running: bool) -> str:
    """The stored state is out of date if the deadline has passed or moved since it was stored."""
    if arena.state == "settled" and is_frozen(arena):
        return "settled"
    if not running:
        return "stopped"
    if arena.paused:
        return "paused"
    if is_frozen(arena):
        return "final"
    return "playing" if arena.state in ("playing", "final") else "resting"


def _state_text(session: Session, arena: Arena, state: str) -> str:
    if state not in ("resting", "settled"):
        return ARENA_STATES[state]
    on_ladder = arenas.playing_versions(session)
    able = sum(account.may_play for account, _, _ in on_ladder)
    if able < arena.seats:
        why = f"A match needs {arena.seats} bots, and only {able} can play."
        if state == "settled":
            return f"Play is over. {why}"
        return f"The arena is waiting for more bots. {why}"
    if state == "resting" and any(_is_provisional(arena, rating) for _, _, rating in on_ladder):
        return "No match is being played."
    return ARENA_STATES[state]


def _is_provisional(arena: Arena, rating: Rating) -> bool:
    return rating.error is None or rating.error > arena.elo_margin


def row_document(row: LadderRow) -> Document:
    return {
        "name": row.version.name,
        "version": row.version.number,
        "rank": row.rank,
        "current": row.current,
        "group": row.group,
        "matches": row.matches,
        **rating_fields(row.rating),
        "provisional": row.provisional,
        "anchor": row.anchor,
        "paused": row.paused,
        **likeness_fields(row.plays_like),
        "running_elo": row.running_elo and round(row.running_elo, 2),
        "lead_per_hole": row.lead_per_hole and round(row.lead_per_hole, 4),
    }


def front_document(ladder: LadderView) -> Document:
    """What `/api/ladder` and `arena --json` give."""
    return {"arena": ladder.arena, "ladder": list(map(row_document, ladder.rows))}


def ladder_document(ladder: LadderView, history_of: str | None = None) -> Document:
    rows = list(map(row_document, ladder.rows))
    document: Document = {"rules": options_of(ladder.rules), "seats": ladder.seats, "ratings": rows}
    for row in rows if ladder.past.past_elo else ():
        row["by_tournament"] = [
            {"tournament": str(id), "elo": round(elo, 2), "change": change and round(change, 2)}
            for id, (elo, change) in ladder.past.progress_of(row["name"]).items()
        ]
    if history_of is not None:
        document["history"] = [
            {
                "tournament": str(played.tournament),
                "version": played.version.number,
                "matches": played.matches,
                "wins": played.wins,
                "running_elo": round(played.running_elo, 2),
            }
            for played in ladder.past.history
            if played.version.name == history_of
        ]
    return document
