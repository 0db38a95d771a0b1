"""The standings of one tournament."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ninehole_server.model.matches import Result
from ninehole_server.ratings.fit import Estimate, Fit
from ninehole_server.ratings.tally import Tally


class FormatScore(NamedTuple):
    """How far a bot got, in a format that does not rank by Elo. A greater `order` is better."""

    order: tuple[float, ...]
    title: str


def lead_over_rivals(points: int, table_points: int, seats: int) -> float:
    """How many points fewer a bot scored than the mean of the others at its table."""
    return (table_points - points) / (seats - 1) - points


@dataclass
class Standing:
    """A win is first place alone, a tie is first place shared, and all else is a loss."""

    name: str
    rank: int = 0
    wins: int = 0
    ties: int = 0
    losses: int = 0
    points: int = 0
    points_per_hole: float | None = None
    lead_per_hole: float | None = None
    rating: Estimate | None = None
    faults: int = 0
    forfeits: int = 0
    withdrawn: str | None = None
    """The reason."""
    close_to_next: bool = False
    result: str | None = None
    """The title of its `FormatScore`."""

    @property
    def matches(self) -> int:
        return self.wins + self.ties + self.losses


class Scoreboard:
    """Takes results in any order."""

    def __init__(self, names: Iterable[str], replaced: Iterable[str] = ()) -> None:
        """The `replaced` entrants get no row."""
        self._names, self._replaced = list(names), set(replaced)
        self.tally = Tally()
        self._points: Counter[tuple[frozenset[str], str]] = Counter()
        self._holes: Counter[tuple[frozenset[str], str]] = Counter()
        self._faults: Counter[str] = Counter()
        self._forfeits: Counter[str] = Counter()
        self.withdrawn: dict[str, str] = {}

    def add(self, result: Result) -> None:
        self.tally.add(result.deal, result.bots, result.places)
        table = frozenset(result.bots)
        seats = zip(result.bots, result.totals, result.faults, result.forfeits, strict=True)
        for name, points, faults, forfeit in seats:
            self.add_sums(table, name, points, result.holes, faults, forfeit)

    def add_sums(
        self, table: frozenset[str], name: str, points: int, holes: int, faults: int, forfeits: int
    ) -> None:
        """For matches whose places go straight to the `tally`."""
        self._points[table, name] += points
        self._holes[table, name] += holes
        self._faults[name] += faults
        self._forfeits[name] += forfeits

    def withdraw(self, name: str, reason: str) -> None:
        """Its matches then count only in its own row, except that faults in them still count."""
        self.withdrawn[name] = reason

    def fit(self) -> Fit:
        return Fit(self.tally.without(self.withdrawn))

    def standings(self, scores: Mapping[str, FormatScore] | None = None) -> list[Standing]:
        fit = self.fit()
        rows = {
            name: Standing(
                name,
                rating=fit.rating(name),
                faults=self._faults[name],
                forfeits=self._forfeits[name],
                withdrawn=self.withdrawn.get(name),
                result=scores[name].title if scores else None,
            )
            for name in sorted(self._names)
        }
        self._count_matches(rows)

        def sort_key(row: Standing) -> tuple[float, ...]:
            if scores:
                return row.withdrawn is not None, *(-part for part in scores[row.name].order)
            elo = round(row.rating.elo, 4) if row.rating else 0
            return row.withdrawn is not None, row.rating is None, -elo

        listed = (row for row in rows.values() if row.name not in self._replaced)
        by_elo = sorted(listed, key=lambda row: -row.rating.elo if row.rating else 0)
        ranked = sorted(by_elo, key=sort_key)
        ranked[0].rank = 1
        for place, (above, row) in enumerate(pairwise(ranked), start=2):
            row.rank = above.rank if sort_key(row) == sort_key(above) else place
            if row.rating and not scores:
                above.close_to_next = not fit.tells_apart(above.name, row.name)
        return ranked

    def _count_matches(self, rows: dict[str, Standing]) -> None:
        leads, holes = dict.fromkeys(rows, 0.0), dict.fromkeys(rows, 0)
        for names, table in sorted(self.tally.tables.items()):  # The order of a sum sways a float.
            points = [self._points[frozenset(names), name] for name in names]
            counted = self.withdrawn.keys().isdisjoint(names)
            for seat, name in enumerate(names):
                if not (counted or name in self.withdrawn):
                    continue
                row = rows[name]
                row.points += points[seat]
                holes[name] += self._holes[frozenset(names), name]
                leads[name] += lead_over_rivals(points[seat], sum(points), len(names))
                for places, count in table.outcomes.items():
                    if places[seat] > 1:
                        row.losses += count
                    elif places.count(1) > 1:
                        row.ties += count
                    else:
                        row.wins += count
        for row in rows.values():
            if row.matches:
                row.points_per_hole = row.points / holes[row.name]
                row.lead_per_hole = leads[row.name] / holes[row.name]
