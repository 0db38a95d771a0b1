"""Ratings across tournaments."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from sqlmodel import Session

from ninehole.rules.options import Rules
from ninehole_server.model.intake import HOST_ONLY, Audience
from ninehole_server.ratings.ladder import Ladder, LadderRow, Version
from ninehole_server.store.audiences import display_names
from ninehole_server.store.matches import results_of
from ninehole_server.store.tournaments import StoredTournament, all_tournaments

MOST_PAST_RATINGS = 20  # Tournaments. Each needs a fit of its own.


@dataclass(frozen=True)
class RatedGame:
    """A rule set and table size, and its ladder."""

    rules: Rules
    seats: int
    ladder: Ladder
    tournaments: dict[int, StoredTournament]
    top: int | None = None

    def rows(self) -> list[LadderRow]:
        """Every version of the bots that may be shown."""
        rows = self.ladder.rows()
        shown = {row.version.name for row in [row for row in rows if row.current][: self.top]}
        return [row for row in rows if row.version.name in shown]


def rated_games(
    session: Session, audience: Audience = HOST_ONLY, with_past: bool = False
) -> list[RatedGame]:
    """The game played last comes last. `with_past` keeps the ratings after each tournament."""
    names = display_names(session) if audience.display_names else {}
    by_game: defaultdict[tuple[Rules, int], dict[int, StoredTournament]] = defaultdict(dict)
    for tournament in all_tournaments(session):
        if tournament.rated and not tournament.void:
            by_game[tournament.rules, tournament.seats][tournament.id] = tournament
    games = []
    for (rules, seats), tournaments in sorted(by_game.items(), key=lambda game: max(game[1])):
        ladder, latest = Ladder(rules.holes), list(tournaments)[-MOST_PAST_RATINGS:]
        for id, tournament in tournaments.items():
            _add(session, ladder, tournament, names)
            if with_past and id in latest:
                ladder.note_ratings(id)
        games += [RatedGame(rules, seats, ladder, tournaments, audience.top)] * bool(ladder.history)
    return games


def _add(
    session: Session, ladder: Ladder, tournament: StoredTournament, names: Mapping[str, str]
) -> None:
    withdrawn, entries = tournament.not_counted.keys(), tournament.entries.items()
    ladder.add_tournament(
        tournament.id,
        {name: Version(names.get(e.bot, e.bot), e.version) for name, e in entries},
        (r for r in results_of(session, tournament) if withdrawn.isdisjoint(r.bots)),
    )
