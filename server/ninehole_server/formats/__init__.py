"""Who plays whom, and how they are ranked. A format does no I/O."""

from ninehole_server.formats.arena_round import ArenaRound
from ninehole_server.formats.base import Format
from ninehole_server.formats.duel import Duel
from ninehole_server.formats.gauntlet import Gauntlet
from ninehole_server.formats.knockout import Knockout
from ninehole_server.formats.round_robin import RoundRobin
from ninehole_server.formats.single_match import SingleMatch
from ninehole_server.formats.swiss import Swiss
from ninehole_server.formats.tuning import Tuning
from ninehole_server.model.tournaments import TournamentSpec

FORMATS: dict[str, type[Format]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "swiss": Swiss,
    "knockout": Knockout,
}
"""The formats that a tournament file or `--format` can name."""
PRACTICE_FORMATS: dict[str, type[Format]] = {"duel": Duel, "match": SingleMatch, "tuning": Tuning}
ALL_FORMATS = FORMATS | PRACTICE_FORMATS | {"arena": ArenaRound}


def format_of(tournament: TournamentSpec) -> Format:
    return ALL_FORMATS[tournament.format](tournament)
