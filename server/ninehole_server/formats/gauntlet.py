"""The first bot plays each table of the others."""

import math
import re
from collections.abc import Iterator
from itertools import combinations, islice

from ninehole_server.formats.round_robin import RoundRobin, Table
from ninehole_server.model.matches import MAX_PROCESSES


class Gauntlet(RoundRobin):
    """If an update enters a new version of the first bot, that also plays all the others."""

    def count_tables(self) -> int:
        replaced, sides = self.tournament.replaced, self._sides(len(self.names))
        challengers, others = (sum(self.names[n] not in replaced for n in side) for side in sides)
        return challengers * math.comb(others, self.tournament.seats - 1)

    def blocks(self, entrants: int) -> Iterator[list[Table]]:
        seats, (challengers, others) = self.tournament.seats, self._sides(entrants)
        tables = ((bot, *rest) for bot in challengers for rest in combinations(others, seats - 1))
        while block := list(islice(tables, max(1, MAX_PROCESSES // seats**2))):
            yield block

    def _sides(self, entrants: int) -> tuple[list[int], list[int]]:
        seats = list(self.tournament.seat_names.values())
        version = re.compile(re.escape(seats[0]) + r"@\d+")
        late = range(self.tournament.extensions[0].entrants, entrants)
        challengers = [0, *(number for number in late if version.fullmatch(seats[number]))]
        return challengers, [number for number in range(entrants) if number not in challengers]
