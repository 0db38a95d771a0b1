"""Checking an export against its secret and the rules, with no database."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, combinations

from pydantic import ValidationError

from ninehole.rules.checks import RulesError
from ninehole.rules.dealing import Deal, commitment, secret_from_seed
from ninehole.rules.options import Rules, for_seats
from ninehole_server.model.matches import MatchKey, MatchSpec
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.text import listed
from ninehole_server.verify.moves import Invalid, check_moves, check_same
from ninehole_server.verify.schema import FORMAT, ExportedMatch

_SEEDS_TRIED = 10_000  # Small seeds are tried, in case the export hides that it had one.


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
        self.deleted: list[str] = []
        self.sessions = 0
        self._first: ExportedMatch | None = None
        self._series: dict[tuple[int, tuple[str, ...]], _Series] = {}
        self._is_withdrawn: dict[str, bool] = {}
        self._seat_names: dict[str, str] = {}
        self._no_secret: str | None = None

    def check(self, lines: Iterable[str]) -> None:
        for number, line in enumerate(lines, start=1):
            if line.strip():
                match = self._read(line, number)
                try:
                    self._check_match(match)
                except Invalid as problem:
                    raise RunError(f"line {number}, match {match.id}{problem}") from None
        if self._first is None:
            raise InputError("it holds no match")
        if not self._first.verifiable:
            raise RunError(
                "its deals derive from a name that has been erased, so it no longer verifies. "
                "Moves and scores follow the rules"
            )
        if self._no_secret:
            raise RunError(
                f"match {self._no_secret} has no secret, so the tournament is not over. Moves and "
                "scores follow the rules, but the deals cannot be checked yet"
            )
        self.schedule, self.deleted = self._first.schedule, self._first.deleted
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
        check_same("", "set of rules", match.rules, first.rules, "the first match")
        check_same("", "schedule", match.schedule, first.schedule, "the first match")
        deal_key = bytes.fromhex(match.key)
        match_key = MatchKey(match.stage, match.round, match.rotation, tuple(match.seats), deal_key)
        table = sorted(match.stand_ins.get(name, name) for name in match.seats)
        try:
            rules = _read_rules(json.dumps(match.rules), len(table))
        except RulesError as error:
            raise Invalid(f": {error}") from None
        check_same("", "list of deleted bots", match.deleted, first.deleted, "the first match")
        for name in table:
            seat = match.seat_names.get(name, name)
            if self._seat_names.setdefault(name, seat) != seat:
                raise Invalid(f": an earlier line gives {name} another seat name")
        if match.secret is None:
            self._no_secret = self._no_secret or match.id
        else:
            _check_deal(match, bytes.fromhex(match.secret), table)
        ids = [match_key.match_id, match_key.deal_id]
        check_same("", "id", [match.id, match.deal], ids, "the key")
        check_moves(match, rules, deal_key)

        candidate = [f"candidate {match.rotation // len(table)}"] * (match.schedule == "tuning")
        series_key = match.stage, (*sorted(match.seats), *candidate)
        series = self._series.setdefault(series_key, _Series(len(table)))
        place = match.round * len(table) + match.rotation % len(table)
        if place in series.played:
            raise Invalid(": it is in the file twice")
        series.played.add(place)
        series.leads[match.round] += sum(
            place * (1 if name == min(match.seats) else -1)
            for name, place in zip(match.seats, match.places, strict=True)
        )
        for name in (*match.seats, *match.withdrawn):
            withdrawn = name in match.withdrawn
            if self._is_withdrawn.setdefault(name, withdrawn) != withdrawn:
                raise Invalid(f": an earlier line disagrees on whether {name} was withdrawn")
        self.commitments[match.commitment] = None
        self.seeded |= match.seeded
        self.remote |= {name for seat, name in enumerate(match.seats) if seat in match.remote}
        self.sessions = max(self.sessions, match.redeal)
        self.matches += 1
        self.moves += sum(len(hole["moves"]) for hole in match.holes)

    @property
    def _excused(self) -> set[str]:
        """The bots that may lack matches."""
        return {*self.withdrawn, *self.deleted}

    def _check_series(self) -> None:
        """No series may have a gap. A withdrawal may end one early, and tie-breaks add to one."""
        longest = max(max(series.played) for series in self._series.values())
        for (stage, table), series in self._series.items():
            size = max(series.played) + 1
            if self._excused.isdisjoint(table):
                last = size - 1 if self.schedule == "knockout" else longest
                size = (last // series.rotations + 1) * series.rotations
            if len(series.played) < size:
                gap = next(place for place in range(size) if place not in series.played)
                raise _missing(table, stage, *divmod(gap, series.rotations))

    def _check_tables(self) -> None:
        by_stage: defaultdict[int, set[str]] = defaultdict(set)
        for stage, table in self._series:
            by_stage[stage].update(table)
        bots = sorted(set().union(*by_stage.values()) - self._excused)
        if self.schedule == "round-robin":
            for table in combinations(bots, len(next(iter(self._series))[1])):
                if (0, table) not in self._series:
                    raise _missing(table, 0, 0, 0)
        for stage in range(max(by_stage) + 1 if self.schedule == "swiss" else 0):
            idle = [bot for bot in bots if bot not in by_stage[stage]]
            if len(idle) > 1 + len(self._excused):  # One has a bye, and some a walkover.
                raise RunError(f"matches are missing: {listed(idle)} have none in stage {stage}")

    def _check_tiebreaks(self) -> None:
        """In a knockout, a tie may be longer than the shortest tie only while it stays level."""
        ties = {key: tie for key, tie in self._series.items() if self._excused.isdisjoint(key[1])}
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
    check_same("", "commitment", match.commitment, commitment(secret), "the secret")
    extra_rotation = match.rotation >= len(table) and match.schedule != "tuning"
    if match.schedule != "duel" and (match.stand_ins or extra_rotation):
        raise Invalid(": only a duel has stand-ins, or more rotations than seats")
    if match.schedule == "duel" and match.rotation >= 2 * len(table):
        raise Invalid(": a duel has at most two rotations for each seat")
    if bool(match.redeal) != any(seat in match.remote for seat in range(len(table))):
        raise Invalid(": a match is dealt afresh if it has a remote seat, and only then")
    entrants = {match.seat_names.get(name, name): name for name in table}
    deal = Deal.of(secret, match.stage, match.round, entrants)
    dealt = MatchSpec.of(deal, match.rotation % len(table), 0, match.redeal, entrants).key
    check_same("", "key", match.key, dealt.deal_key.hex(), "the secret")
    head_to_head = match.stand_ins.keys() == {*table}
    seats = [name if head_to_head else match.stand_ins.get(name, name) for name in match.seats]
    check_same("", "seating", seats, list(dealt.seats), "the secret")


@lru_cache(maxsize=1)
def _read_rules(options: str, seats: int) -> Rules:
    """`options` is JSON, which tells 1 from 1.0 and from true, as a comparison of dicts cannot."""
    return for_seats(Rules.preset("six", **json.loads(options)), seats)
