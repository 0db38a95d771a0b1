"""Ratings across tournaments."""

from dataclasses import dataclass

from sqlmodel import Session

from ninehole.rules.options import Rules
from ninehole_server.ratings.ladder import Ladder, Version
from ninehole_server.store.matches import results_of
from ninehole_server.store.tournaments import StoredTournament, all_tournaments


@dataclass(frozen=True)
class RatedGame:
    """A rule set and table size, and its ladder."""

    rules: Rules
    seats: int
    ladder: Ladder
    tournaments: dict[int, StoredTournament]


def rated_games(session: Session) -> list[RatedGame]:
    """The game played last comes last."""
    games: dict[tuple[Rules, int], RatedGame] = {}
    for tournament in all_tournaments(session):
        if not tournament.rated or tournament.void:
            continue
        key = tournament.rules, tournament.seats
        game = games.pop(key, None) or RatedGame(*key, Ladder(tournament.rules.holes), {})
        games[key] = game
        game.tournaments[tournament.id] = tournament
        withdrawn = tournament.left_out.keys()
        game.ladder.add_tournament(
            tournament.id,
            {name: Version(entry.bot, entry.version) for name, entry in tournament.entries.items()},
            (r for r in results_of(session, tournament) if withdrawn.isdisjoint(r.bots)),
        )
    return [game for game in games.values() if game.ladder.history]
