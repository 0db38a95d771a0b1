"""The first two bots play the same cards, until it is known which is better."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ninehole_server.formats.base import Format, ScheduledDeal
from ninehole_server.model.matches import MatchKey, MatchRecord, MatchSpec
from ninehole_server.model.tournaments import TournamentSpec

if TYPE_CHECKING:
    from ninehole_server.ratings.duel import DuelStats


def matches_a_deal(bots: int) -> int:
    return 2 * (bots - 1)


class Duel(Format):
    """The two meet each other. If there are more bots, each of the two meets those in turn."""

    stops_early = True

    def __init__(self, tournament: TournamentSpec) -> None:
        super().__init__(tournament)
        first, second, *rivals = self.names
        self._table, self._swaps = (first, *(rivals or [second])), {first: second, second: first}
        self._per_deal = matches_a_deal(len(self.names))

    @cached_property
    def stats(self) -> "DuelStats":
        from ninehole_server.ratings.duel import DuelStats  # Not at the top: numpy is slow.

        names, terms = (self.names[0], self.names[1]), self.tournament.duel_terms
        return DuelStats(names, self.tournament.rules, self._per_deal, terms)

    def most_matches(self) -> int:
        return self.tournament.rounds * self._per_deal

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        yield (ScheduledDeal(0, round, self._table) for round in range(self.tournament.rounds))

    def matches_of(self, scheduled: ScheduledDeal, redeal: int = 0) -> Iterator[MatchSpec]:
        """Each rotation is played twice. The second time, the two swap their cards and `rng`.

        The swapped matches get their own rotation numbers, so no rival's process sees a deal twice.
        """
        specs = list(super().matches_of(scheduled._replace(table=self._table)))
        half = self._per_deal // 2  # Head to head, one rotation and its swap fill both seats.
        for rotation in range(self._per_deal):
            spec, swaps = specs[rotation % half], self._swaps if rotation >= half else {}
            seats = tuple(swaps.get(name, name) for name in spec.key.seats)
            yield replace(spec, key=replace(spec.key, rotation=rotation, seats=seats))

    def matches_sharing(self, key: MatchKey) -> int:
        return self._per_deal

    def stand_ins(self, key: MatchKey) -> dict[str, str]:
        swapped = key.rotation >= self._per_deal // 2
        return {bot: other for bot, other in self._swaps.items() if swapped and bot in key.seats}

    def stops_after(self, record: MatchRecord) -> bool:
        return self.stats.add(record)

    def outcome(self, id: int, finished: bool, withdrawn: Collection[str]) -> dict[str, Any]:
        """What `duel --json` prints."""
        state = {"tournament": str(id), "finished": finished, "withdrawn": list(withdrawn)}
        return state | self.stats.document(finished and not withdrawn, self.most_matches())
