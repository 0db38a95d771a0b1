"""The ratings across tournaments."""

from dataclasses import dataclass

from ninehole_server.ratings.ladder import LadderRow
from ninehole_server.store.ladders import RatedGame
from ninehole_server.store.tournaments import StoredTournament
from ninehole_server.web.charts import MOST_CURVES, MOST_POINTS, Chart, chart_of

MOST_LADDERS = 4
MOST_ROWS = 1000


@dataclass(frozen=True)
class ShownLadder:
    game: RatedGame
    bots: int
    rows: list[LadderRow]
    chart: Chart | None


def ladders_for(tournament: StoredTournament, games: list[RatedGame]) -> list[ShownLadder]:
    """The ladder of the tournament's own game, and then the most recently played."""
    own = tournament.rules, tournament.seats
    ordered = sorted(games, key=lambda game: (game.rules, game.seats) == own)[::-1]
    return list(map(_shown, ordered[:MOST_LADDERS]))


def _shown(game: RatedGame) -> ShownLadder:
    rows = [row for row in game.rows() if row.current]
    recent = dict(list(enumerate(game.tournaments, start=1))[-MOST_POINTS:])
    number_of = {tournament: number for number, tournament in recent.items()}
    curves: dict[str, dict[int, float]] = {row.version.name: {} for row in rows[:MOST_CURVES]}
    for played in game.ladder.history:
        if played.version.name in curves and played.tournament in number_of:
            curves[played.version.name][number_of[played.tournament]] = played.running_elo
    chart = chart_of({name: list(curve.items()) for name, curve in curves.items()})
    return ShownLadder(game, len(rows), rows[:MOST_ROWS], chart)
