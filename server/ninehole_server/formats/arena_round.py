"""One round of an arena. The arena chooses its tables, and stores them with it."""

from collections.abc import Iterable, Iterator

from ninehole_server.formats.base import Format, ScheduledDeal
from ninehole_server.model.kinds import RoundTerms
from ninehole_server.model.tournaments import TournamentSpec


class ArenaRound(Format):
    def __init__(self, tournament: TournamentSpec) -> None:
        super().__init__(tournament)
        assert isinstance(tournament.kind, RoundTerms)
        tables = tournament.kind.tables
        self._tables = [tuple(self.names[number] for number in table) for table in tables]

    def most_matches(self) -> int:
        return len(self._tables) * self.tournament.rounds * self.tournament.seats

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        rounds = range(self.tournament.rounds)
        yield (ScheduledDeal(0, round, table) for round in rounds for table in self._tables)
