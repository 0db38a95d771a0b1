"""The first bot plays with many sets of params. A generation of candidates shares its deals."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ninehole_server.formats.base import Format, ScheduledDeal
from ninehole_server.model.bots import params_as_json
from ninehole_server.model.matches import MatchKey, MatchRecord, MatchSpec
from ninehole_server.model.spaces import Point, params_at
from ninehole_server.model.tournaments import TournamentSpec

if TYPE_CHECKING:  # Not at run time: numpy is slow.
    from ninehole_server.ratings.candidates import CandidateScores
    from ninehole_server.ratings.optimiser import Optimiser


class Tuning(Format):
    """A stage is a generation. A match's rotation is `candidate * seats + seating`.

    The candidates are stored in the outcome. So a resume knows who played each saved match, even if
    the optimiser would now propose others.
    """

    def __init__(self, tournament: TournamentSpec) -> None:
        super().__init__(tournament)
        self.terms = tournament.tuning_terms
        self._generations: list[dict[str, Any]] = [
            *(tournament.outcome or {}).get("generations", ())
        ]
        self._per_generation = self.terms.candidates * tournament.rounds * tournament.seats
        self._matches = 0
        self._scores: list[Any] = []
        self._effects: list[dict[str, Any]] = []

    @cached_property
    def _optimiser(self) -> "Optimiser":
        from ninehole_server.ratings.optimiser import Optimiser

        coordinates = sum(values.coordinates for values in self.terms.space.values())
        return Optimiser(coordinates, self.terms.candidates)

    @cached_property
    def _scorer(self) -> "CandidateScores":
        from ninehole_server.ratings.candidates import CandidateScores

        return CandidateScores(self.names[0], self.tournament.rules, self.terms.candidates)

    def most_matches(self) -> int:
        return self.terms.generations * self._per_generation

    def steps(self) -> Iterator[Iterable[ScheduledDeal]]:
        table, rounds = tuple(self.names), range(self.tournament.rounds)
        for stage in range(self.terms.generations):
            if stage == len(self._generations):
                seed = hashlib.sha256(b"tune%d" % stage + self.tournament.secret).digest()[:4]
                candidates = self._optimiser.propose(int.from_bytes(seed))
                self._generations.append({"best": self._optimiser.best, "candidates": candidates})
            yield [ScheduledDeal(stage, round, table) for round in rounds]

    def matches_of(self, scheduled: ScheduledDeal, redeal: int = 0) -> Iterator[MatchSpec]:
        generation = self._generations[scheduled.stage]
        candidates = list(map(self._params_json, generation["candidates"]))
        rival = self._params_json(generation["best"]) if self.terms.self_play else ""
        for spec in super().matches_of(scheduled):
            for number, own in enumerate(candidates):
                rotation = number * self.tournament.seats + spec.key.rotation
                params = tuple(own if name == self.names[0] else rival for name in spec.key.seats)
                yield replace(spec, key=replace(spec.key, rotation=rotation), params=params)

    def params_in(self, key: MatchKey, seat: int) -> dict[str, Any]:
        generation = self._generations[key.stage]
        if key.seats[seat] == self.names[0]:
            point = generation["candidates"][key.rotation // self.tournament.seats]
        elif self.terms.self_play:
            point = generation["best"]
        else:
            return {}
        return {**self.terms.given, **params_at(self.terms.space, point)}

    def matches_sharing(self, key: MatchKey) -> int:
        return self.terms.candidates * self.tournament.seats

    def stops_after(self, record: MatchRecord) -> bool:
        from ninehole_server.ratings.effects import effects_of

        self._scorer.add(record)
        self._matches += 1
        if self._matches % self._per_generation == 0:
            self._scores.append(self._scorer.take())
            points = [each["candidates"] for each in self._generations[: len(self._scores)]]
            self._optimiser.learn(points[-1], self._scores[-1])
            self._effects = effects_of(self.terms.space, points, self._scores, self._optimiser.best)
        return False

    def outcome(self, id: int, finished: bool, withdrawn: Collection[str]) -> dict[str, Any]:
        return {
            "params": params_at(self.terms.space, self._optimiser.best),
            "effects": self._effects,
            "generations": [*self._generations],
            "generations_over": len(self._scores),
            "faults": self._scorer.faults,
        }

    def _params_json(self, point: Point) -> str:
        return params_as_json({**self.terms.given, **params_at(self.terms.space, point)})
