"""Every table of bots plays every round."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations

from ninehole_server.formats.base import Format, ScheduledDeal
from ninehole_server.model.matches import MAX_PROCESSES, Result
from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.ratings.fit import Fit
from ninehole_server.ratings.order import check_order, checkpoints
from ninehole_server.ratings.tally import Tally

Table = tuple[int, ...]
_SPARE = 1  # Room for the next bot to start, while the last one finishes.


class RoundRobin(Format):
    def __init__(self, tournament: TournamentSpec) -> None:
        super().__init__(tournament)
        self._tally = Tally()

    def most_matches(self) -> int:
        return self.count_tables() * self.tournament.rounds * self.tournament.seats

    def count_tables(self) -> int:
        return math.comb(len(self.names) - len(self.tournament.replaced), self.tournament.seats)

    def blocks(self, entrants: int) -> Iterator[list[Table]]:
        """The tables, as the entrants' numbers. A block plays all its rounds before the next.

        If there are too many bots to run at once, most of the pool goes to one group of them. The
        later entrants take turns in the rest of the pool, so that few processes are started twice.
        """
        seats, room = self.tournament.seats, MAX_PROCESSES // self.tournament.seats
        size = entrants if entrants <= room else max(1, room - seats - _SPARE)
        for start in range(0, entrants, size):
            group, later = range(entrants)[start : start + size], range(start + size, entrants)
            for from_later in range(max(0, seats - len(group)), seats):
                for others in combinations(later, from_later):
                    yield [(*own, *others) for own in combinations(group, seats - from_later)]

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        terms = self.tournament.terms
        played: list[int] = []  # For each entrant, the rounds played by tables where it is last.
        for number, extension in enumerate(self.tournament.extensions):
            played += [0] * (extension.entrants - len(played))
            checks = checkpoints(extension.rounds) if terms.auto else [extension.rounds]
            for rounds in (rounds for rounds in checks if rounds >= max(played)):
                yield self._deals(played, rounds, number)
                played = [rounds] * extension.entrants
                if terms.auto and self._settled(len(checks), extension.entrants):
                    break

    def add(self, result: Result) -> None:
        if self.tournament.terms.auto:
            self._tally.add(result.deal, result.bots, result.places)

    def _deals(self, played: list[int], rounds: int, extension: int) -> Iterator[ScheduledDeal]:
        for block in self.blocks(len(played)):
            tables = [(played[max(t)], tuple(self.names[n] for n in t)) for t in block]
            for round in range(min((start for start, _ in tables), default=rounds), rounds):
                due = (names for start, names in tables if round >= start)
                yield from (ScheduledDeal(0, round, names, extension) for names in due)

    def _settled(self, checks: int, entrants: int) -> bool:
        terms, entered = self.tournament.terms, self.names[:entrants]
        replaced = {old for old, new in self.tournament.replaced.items() if new in entered}
        fit = Fit(self._tally.without(self.out | replaced))
        return not check_order(fit, terms.confidence, terms.elo_margin, checks).too_close
