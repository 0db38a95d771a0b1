"""Ratings across the tournaments of one rule set and table size."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from ninehole_server.model.likeness import Likeness
from ninehole_server.model.matches import Result
from ninehole_server.ratings import running_elo
from ninehole_server.ratings.fit import Estimate, Fit
from ninehole_server.ratings.standings import lead_over_rivals
from ninehole_server.ratings.tally import Tally

_PROVISIONAL = 30  # Elo. A rating is provisional if it may be further out.


class Version(NamedTuple):
    name: str
    number: int

    def __str__(self) -> str:
        return f"{self.name}@{self.number}"


@dataclass(frozen=True)
class LadderRow:
    """One version, on an arena's ladder or on one across tournaments."""

    version: Version
    current: bool
    rank: int | None
    """Among the current versions."""
    matches: int
    rating: Estimate | None
    provisional: bool
    group: int = 0
    """Ratings in different groups cannot be compared, as those bots have never met."""
    lead_per_hole: float | None = None
    running_elo: float | None = None
    anchor: bool = False
    paused: bool = False
    plays_like: Likeness | None = None


@dataclass(frozen=True)
class Appearance:
    """A version's part in one tournament, and its bot's running Elo afterwards."""

    tournament: int
    version: Version
    matches: int
    wins: int
    running_elo: float


class Progress(NamedTuple):
    elo: float
    change: float | None
    """Since the last tournament in which it played."""


class Ladder:
    """The fit treats each version as a separate bot. Versions of a bot share one running Elo."""

    def __init__(self) -> None:
        self.history: list[Appearance] = []
        self._tally = Tally(deals_repeat=True)
        self._leads: defaultdict[Version, float] = defaultdict(float)
        self._holes: Counter[Version] = Counter()
        self._running: dict[str, float] = {}
        self._current: dict[str, Version] = {}
        self.past_elo: dict[int, dict[str, float]] = {}
        """By tournament and bot, for the bots that played in it."""

    def add_tournament(
        self, tournament: int, versions: Mapping[str, Version], results: Iterable[Result]
    ) -> None:
        """Tournaments come oldest first. `versions` is keyed by entrant."""
        matches: Counter[Version] = Counter()
        wins: Counter[Version] = Counter()
        for result in results:
            seated = [versions[entrant] for entrant in result.bots]
            self._tally.add(result.deal, tuple(map(str, seated)), result.places)
            running_elo.update(self._running, [version.name for version in seated], result.places)
            matches.update(seated)
            for version, total in zip(seated, result.totals, strict=True):
                self._leads[version] += lead_over_rivals(total, sum(result.totals), len(seated))
                self._holes[version] += result.holes
            if result.places.count(1) == 1:
                wins[seated[result.places.index(1)]] += 1
        for version in sorted(matches):
            self._current[version.name] = version
            played, elo = matches[version], self._running[version.name]
            self.history.append(Appearance(tournament, version, played, wins[version], elo))

    def note_ratings(self, tournament: int) -> None:
        """Keep the ratings as they stand, just after that tournament has been added."""
        fit = Fit(self._tally)
        played = (each.version for each in self.history if each.tournament == tournament)
        rated = ((version.name, fit.rating(str(version))) for version in played)
        self.past_elo[tournament] = {bot: rating.elo for bot, rating in rated if rating}

    def progress_of(self, bot: str) -> dict[int, Progress]:
        """By tournament, for those of `past_elo` in which it played."""
        found, last = {}, None
        for tournament, ratings in self.past_elo.items():
            if (elo := ratings.get(bot)) is not None:
                found[tournament], last = Progress(elo, None if last is None else elo - last), elo
        return found

    def rows(self) -> list[LadderRow]:
        """Every version, by group and then best first. The current version is the last to play."""
        fit = Fit(self._tally)
        groups = sorted(fit.groups, key=len, reverse=True)
        group_of = {label: number for number, group in enumerate(groups) for label in group}
        matches: Counter[Version] = Counter()
        for appearance in self.history:
            matches[appearance.version] += appearance.matches
        rows = [
            LadderRow(
                version,
                current=self._current[version.name] == version,
                rank=None,
                group=group_of.get(str(version), len(groups)),
                matches=matches[version],
                rating=(rating := fit.rating(str(version))),
                provisional=rating is None or rating.high - rating.low > 2 * _PROVISIONAL,
                lead_per_hole=self._leads[version] / self._holes[version],
                running_elo=self._running[version.name],
            )
            for version in sorted(matches)
        ]
        rows.sort(key=lambda row: (row.group, -round(row.rating.elo, 4) if row.rating else 0))
        ranks = itertools.count(1)
        return [replace(row, rank=next(ranks)) if row.current else row for row in rows]
