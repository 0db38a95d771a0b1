"""Checking an export against its secret and the rules, with no database."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, combinations

from pydantic import ValidationError

from ninehole.rules.actions import Draw
from ninehole.rules.cards import CARDS
from ninehole.rules.checks import RulesError
from ninehole.rules.dealing import Deal, commitment, secret_from_seed
from ninehole.rules.match import Match
from ninehole.rules.options import Rules
from ninehole.rules.scoring import find_places
from ninehole_server.model.matches import MatchKey, MatchSpec
from ninehole_server.replay.walk import deal_again, grids_as_dealt
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.text import listed
from ninehole_server.verify.schema import FORMAT, ExportedMatch

_SEEDS_TRIED = 10_000  # Small seeds are tried, in case the export hides that it had one.


class _Invalid(Exception):
    """The message continues a sentence that names the line and the match."""


@dataclass
class _Series:
    """The matches of one table of bots, in one stage."""

    rotations: int
    played: set[int] = field(default_factory=set)
    leads: Counter[int] = field(default_factory=Counter)
    """For each round, the difference between the wins of the two bots."""


class Verifier:
    """Raises `RunError` at the first thing that is wrong."""

    def __init__(self) -> None:
        self.matches = self.moves = 0
        self.commitments: dict[str, None] = {}
        self.seeded = False
        self.schedule = ""
        self.withdrawn: list[str] = []
        self.remote: set[str] = set()
        self.sessions = 0
        self._first: ExportedMatch | None = None
        self._series: dict[tuple[int, tuple[str, ...]], _Series] = {}
        self._is_withdrawn: dict[str, bool] = {}
        self._no_secret: str | None = None

    def check(self, lines: Iterable[str]) -> None:
        for number, line in enumerate(lines, start=1):
            if line.strip():
                match = self._read(line, number)
                try:
                    self._check_match(match)
                except _Invalid as problem:
                    raise RunError(f"line {number}, match {match.id}{problem}") from None
        if self._first is None:
            raise InputError("it holds no match")
        if self._no_secret:
            raise RunError(
                f"match {self._no_secret} has no secret, so the tournament is not over. Moves and "
                "scores follow the rules, but the deals cannot be checked yet"
            )
        self.schedule = self._first.schedule
        self.withdrawn = sorted(name for name, gone in self._is_withdrawn.items() if gone)
        guesses = {commitment(secret_from_seed(seed)) for seed in range(_SEEDS_TRIED)}
        self.seeded |= not guesses.isdisjoint(self.commitments)
        if self.schedule != "match":
            self._check_series()
            self._check_tables()
            self._check_tiebreaks()
        elif self.matches > 1:
            raise RunError(f"it is marked as a single match, but holds {self.matches:,}")

    def _read(self, line: str, number: int) -> ExportedMatch:
        try:
            return ExportedMatch.model_validate_json(line)
        except ValidationError as failure:
            error = failure.errors()[0]
            place = ".".join(map(str, error["loc"]))
            problem = f"line {number}: {place}{': ' * bool(place)}{error['msg']}"
            given = error["input"]
            if error["loc"] == ("format",) and type(given) is int and given > FORMAT:
                raise InputError(f"line {number} was exported by a newer release") from None
            if self._first is None and not line.startswith('{"format"'):
                raise InputError(f"it is not a JSON Lines export of matches: {problem}") from None
            raise RunError(problem) from None

    def _check_match(self, match: ExportedMatch) -> None:
        self._first = first = self._first or match
        _same("", "set of rules", match.rules, first.rules, "the first match")
        _same("", "schedule", match.schedule, first.schedule, "the first match")
        deal_key = bytes.fromhex(match.key)
        match_key = MatchKey(match.stage, match.round, match.rotation, tuple(match.seats), deal_key)
        table = sorted(match.stand_ins.get(name, name) for name in match.seats)
        try:
            game = deal_again(Rules.preset("six", **match.rules), len(table), deal_key)
        except RulesError as error:
            raise _Invalid(f": {error}") from None
        if match.secret is None:
            self._no_secret = self._no_secret or match.id
        else:
            _check_deal(match, bytes.fromhex(match.secret), table)
        _same("", "id", [match.id, match.deal], [match_key.match_id, match_key.deal_id], "the key")
        _check_moves(match, game)

        series_key = match.stage, tuple(sorted(match.seats))
        series = self._series.setdefault(series_key, _Series(len(table)))
        place = match.round * len(table) + match.rotation % len(table)
        if place in series.played:
            raise _Invalid(": it is in the file twice")
        series.played.add(place)
        series.leads[match.round] += sum(
            place * (1 if name == min(match.seats) else -1)
            for name, place in zip(match.seats, match.places, strict=True)
        )
        for name in (*match.seats, *match.withdrawn):
            withdrawn = name in match.withdrawn
            if self._is_withdrawn.setdefault(name, withdrawn) != withdrawn:
                raise _Invalid(f": an earlier line disagrees on whether {name} was withdrawn")
        self.commitments[match.commitment] = None
        self.seeded |= match.seeded
        self.remote |= {name for seat, name in enumerate(match.seats) if seat in match.remote}
        self.sessions = max(self.sessions, match.redeal)
        self.matches += 1
        self.moves += sum(len(hole.moves) for hole in match.holes)

    def _check_series(self) -> None:
        """No series may have a gap. A withdrawal may end one early, and tie-breaks add to one."""
        longest = max(max(series.played) for series in self._series.values())
        for (stage, table), series in self._series.items():
            size = max(series.played) + 1
            if {*table}.isdisjoint(self.withdrawn):
                last = size - 1 if self.schedule == "knockout" else longest
                size = (last // series.rotations + 1) * series.rotations
            if len(series.played) < size:
                gap = next(place for place in range(size) if place not in series.played)
                raise _missing(table, stage, *divmod(gap, series.rotations))

    def _check_tables(self) -> None:
        by_stage: defaultdict[int, set[str]] = defaultdict(set)
        for stage, table in self._series:
            by_stage[stage].update(table)
        bots = sorted(set().union(*by_stage.values()) - {*self.withdrawn})
        if self.schedule == "round-robin":
            for table in combinations(bots, len(next(iter(self._series))[1])):
                if (0, table) not in self._series:
                    raise _missing(table, 0, 0, 0)
        for stage in range(max(by_stage) + 1 if self.schedule == "swiss" else 0):
            idle = [bot for bot in bots if bot not in by_stage[stage]]
            if len(idle) > 1 + len(self.withdrawn):  # One has a bye, and some a walkover.
                raise RunError(f"matches are missing: {listed(idle)} have none in stage {stage}")

    def _check_tiebreaks(self) -> None:
        """In a knockout, a tie may be longer than the shortest tie only while it stays level."""
        withdrawn = set(self.withdrawn)
        ties = {key: tie for key, tie in self._series.items() if withdrawn.isdisjoint(key[1])}
        if self.schedule != "knockout" or not ties:
            return
        (stage, table), shortest = min(ties.items(), key=lambda item: len(item[1].leads))
        for tie in ties.values():
            leads = list(accumulate(tie.leads[round] for round in range(len(tie.leads))))
            if any(leads[len(shortest.leads) - 1 : -1]):
                raise _missing(table, stage, len(shortest.leads), 0)


def _missing(table: tuple[str, ...], stage: int, round: int, rotation: int) -> RunError:
    where = f"stage {stage}, round {round}, rotation {rotation}"
    return RunError(f"a match is missing: {' v '.join(table)}, {where}")


def _check_deal(match: ExportedMatch, secret: bytes, table: list[str]) -> None:
    _same("", "commitment", match.commitment, commitment(secret), "the secret")
    if match.schedule != "duel" and (match.stand_ins or match.rotation >= len(table)):
        raise _Invalid(": only a duel has stand-ins, or more rotations than seats")
    if bool(match.redeal) != any(seat in match.remote for seat in range(len(table))):
        raise _Invalid(": a match is dealt afresh if it has a remote seat, and only then")
    deal = Deal.of(secret, match.stage, match.round, table)
    dealt = MatchSpec.of(deal, match.rotation % len(table), redeal=match.redeal).key
    _same("", "key", match.key, dealt.deal_key.hex(), "the secret")
    head_to_head = match.stand_ins.keys() == {*table}
    seats = [name if head_to_head else match.stand_ins.get(name, name) for name in match.seats]
    _same("", "seating", seats, list(dealt.seats), "the secret")


def _check_moves(match: ExportedMatch, game: Match) -> None:
    _same("", "number of holes", len(match.holes), game.rules.holes, "the rules")
    faults = {(fault.hole, fault.move): fault.seat for fault in match.faults}
    last_fault = {seat: at for at, seat in sorted(faults.items()) if seat in match.forfeits}
    if unexplained := {*match.forfeits} - last_fault.keys():
        raise _Invalid(f": seat {min(unexplained)} forfeits with no fault")
    for number, stated in enumerate(match.holes):
        hole, where = game.hole, f", hole {number + 1}"
        _same(where, "deal", stated.grids, grids_as_dealt(hole), "the key")
        _same(where, "upcard", stated.upcard, str(CARDS[hole.cards.upcard]), "the key")
        _same(where, "first seat", stated.first, hole.first, "the rules")
        for index, move in enumerate(stated.moves):
            at = f"{where}, move {index}"
            legal = {str(action): code for action, code in hole.menu.code_of.items()}
            if move.action not in legal:
                raise _Invalid(f'{at}: "{move.action}" is not legal here')
            _same(at, "seat", move.seat, hole.seat, "the rules")
            position = number, index
            faulted = faults.pop(position, None)
            if faulted is not None:
                _same(at, "seat at fault", faulted, hole.seat, "the rules")
            defaulted = faulted is not None or position > last_fault.get(hole.seat, position)
            if defaulted and legal[move.action] != hole.default_move():
                raise _Invalid(
                    f'{at}: "{move.action}" is not the default move, which a fault brings'
                )
            game.play(legal[move.action])
            drawn = str(CARDS[hole.hand]) if move.action == str(Draw()) else None
            _same(at, "card drawn", move.card, drawn, "the key")
        if not hole.scores:
            at = f"{where}, move {len(stated.moves)}"
            raise _Invalid(f"{at}: the moves stop before the hole is over")
        _same(where, "scoring", stated.scores, list(hole.scores), "the rules")
    if faults:
        raise _Invalid(": a fault is charged to a move that was never made")
    _same("", "total", match.totals, list(game.totals), "the holes")
    _same("", "placing", match.places, list(find_places(game.totals, match.forfeits)), "the totals")


def _same(where: str, what: str, stated: object, actual: object, source: str) -> None:
    if stated != actual:
        shown, expected = json.dumps(stated), json.dumps(actual)
        raise _Invalid(f"{where}: the {what} is {shown}, but by {source} it is {expected}")
