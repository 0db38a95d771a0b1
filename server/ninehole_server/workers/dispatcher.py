"""Gives matches to runners in batches, and knows where each unfinished match is."""

import sys
from collections import deque

from ninehole_server.model.matches import MatchKey, MatchSpec
from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.runner.interface import Play, Runner, UseJudge, Withdraw
from ninehole_server.workers.load import RunnerLoad

_MOST_QUEUED = 32_768
_MOST_IN_PLAY = 4096  # On one runner.
_FIRST_CARDS, _MOST_CARDS = 24_000, 12_000_000  # Fewer long matches are in play at a time.


class Dispatcher:
    """With workers, the host's own runner plays only the bots that a worker cannot start. So a bot
    is never withdrawn because a worker is badly set up."""

    def __init__(self, host: Runner, tournament: TournamentSpec, stops_early: bool) -> None:
        self.queue: deque[MatchSpec] = deque()
        self._host, self._tournament, self._stops_early = host, tournament, stops_early
        self._loads: list[RunnerLoad] = []
        self.judged: bool | None = None
        """It is `None` until `settle_judging`."""

    @property
    def unfinished(self) -> int:
        return len(self.queue) + sum(len(load.matches) for load in self._loads)

    def add_runner(self, runner: Runner) -> None:
        self._loads.append(RunnerLoad(runner))
        if self.judged is not None:
            runner.send(UseJudge(self.judged))

    def settle_judging(self, judged: bool) -> None:
        self.judged = judged
        for runner in self._runners():
            runner.send(UseJudge(judged))

    def wanted(self, workers: int) -> int:
        """How many more matches to queue. A long queue lets `assign` see when the end is near."""
        played = max((load.played for load in self._loads), default=0)
        enough = min(_MOST_QUEUED, 2 * max(1, workers) * self._most_in_play(played))
        return max(0, enough - len(self.queue))

    def assign(self, workers: int) -> None:
        """Each runner gets matches that follow one another, as those need the fewest processes."""
        self._loads = [load for load in self._loads if load.matches or not load.lost]
        share = -(-self.unfinished // workers) if workers else sys.maxsize
        for load in sorted(self._loads, key=lambda load: len(load.matches)):
            room = min(len(self.queue), load.room(share, self._most_in_play(load.played)))
            batch = [self.queue.popleft() for _ in range(room)]
            load.matches.update((spec.key, spec) for spec in batch)
            _play(load.runner, [spec for spec in batch if load.can_play(spec)])
            _play(self._host, [spec for spec in batch if not load.can_play(spec)])

    def finish(self, key: MatchKey) -> None:
        for load in self._loads:
            if key in load.matches:
                load.finish(key)

    def withdraw(self, bot: str, reason: str) -> None:
        self.queue = deque(spec for spec in self.queue if bot not in spec.key.seats)
        for load in self._loads:
            load.matches = {key: spec for key, spec in load.matches.items() if bot not in key.seats}
        for runner in self._runners():
            runner.send(Withdraw(bot, reason))

    def move_to_host(self, runner: str, bot: str) -> None:
        """That worker cannot start the bot."""
        load = self._load_of(runner)
        own = filter(load.can_play, load.matches.values())
        _play(self._host, [spec for spec in own if bot in spec.key.seats])
        load.cannot_start.add(bot)

    def remove_runner(self, runner: str) -> int:
        """Queue a lost runner's matches again. Returns how many there were."""
        load = self._load_of(runner)
        load.lost = True  # The load stays until the host has finished what it plays for it.
        lost = list(filter(load.can_play, load.matches.values()))
        for spec in lost:
            del load.matches[spec.key]
        self.queue.extendleft(reversed(lost))
        return len(lost)

    def _runners(self) -> set[Runner]:
        return {self._host, *(load.runner for load in self._loads)}

    def _load_of(self, runner: str) -> RunnerLoad:
        return next(load for load in self._loads if load.runner.name == runner and not load.lost)

    def _most_in_play(self, played: int) -> int:
        """It starts low, so that the first results come at once, and grows as matches are played.

        Matches that are in play when a stop rule ends the tournament are wasted, so with such a
        rule it grows slowly.
        """
        seats, rules = self._tournament.seats, self._tournament.rules
        cards = rules.holes * seats * rules.rows * rules.columns
        most = min(_MOST_IN_PLAY, _MOST_CARDS // cards)
        if self._stops_early:
            return min(most, 12 * seats + played // 4)
        return min(most, _FIRST_CARDS // cards + 4 * seats + 16 * played)


def _play(runner: Runner, specs: list[MatchSpec]) -> None:
    if specs:
        runner.send(Play(specs))
