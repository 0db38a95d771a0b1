"""Counts of results, which are all that the fit needs."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

Places = tuple[int, ...]


@dataclass
class TableTally:
    """The results of one set of bots. Places and points follow the order of its sorted names."""

    outcomes: Counter[Places] = field(default_factory=Counter)
    closed_deals: Counter[tuple[Places, ...]] = field(default_factory=Counter)
    open_deals: dict[Hashable, list[Places]] = field(default_factory=dict)

    def deals(self) -> Iterator[tuple[tuple[Places, ...], int]]:
        """The places in the matches of a deal, and how many deals went that way."""
        yield from self.closed_deals.items()
        for matches in self.open_deals.values():
            yield tuple(matches), 1


class Tally:
    """Its size does not grow with the number of two-seat matches."""

    def __init__(self, deals_repeat: bool = False) -> None:
        """With `deals_repeat`, a finished deal may be added again, as when a seed is used twice."""
        self.tables: dict[tuple[str, ...], TableTally] = {}
        self._deals_repeat = deals_repeat

    def add(self, deal: Hashable, bots: tuple[str, ...], places: Places) -> None:
        names, places = zip(*sorted(zip(bots, places, strict=True)), strict=True)
        table = self.tables.get(names) or self.tables.setdefault(names, TableTally())
        table.outcomes[places] += 1
        matches = table.open_deals.setdefault(deal, [])
        matches.append(places)
        if len(matches) == len(bots) and not self._deals_repeat:
            table.closed_deals[tuple(sorted(table.open_deals.pop(deal)))] += 1

    def add_whole_deals(self, names: tuple[str, ...], matches: list[Places], times: int) -> None:
        """Deals that all went the same way. The names are sorted, and the places follow them."""
        table = self.tables.get(names) or self.tables.setdefault(names, TableTally())
        for places in matches:
            table.outcomes[places] += times
        table.closed_deals[tuple(sorted(matches))] += times

    def without(self, bots: Iterable[str]) -> "Tally":
        left_out, rest = set(bots), Tally(self._deals_repeat)
        rest.tables = {k: table for k, table in self.tables.items() if left_out.isdisjoint(k)}
        return rest


def pair_score(place: int, other: int) -> float:
    return 1.0 if place < other else 0.5 if place == other else 0.0


@lru_cache(maxsize=4096)
def points(deal: tuple[Places, ...]) -> tuple[float, ...]:
    """How many rivals each bot beat in the matches of a deal, with ties as half."""
    return tuple(
        sum(pair_score(places[bot], other) for places in deal for other in places) - len(deal) / 2
        for bot in range(len(deal[0]))
    )
