"""The bots that an agent plays against."""

import pkgutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from numpy.random import Generator

from ninehole._bot import Bot, answers_together
from ninehole._local import LocalMatch
from ninehole.rl._batch import Batch
from ninehole.rules.spelling import plain_choice, unknown

Rival = Bot | type[Bot] | str


class Rivals:
    """They play every seat of a batch's matches but the agent's, which is `agent_seats[row]`."""

    def __init__(self, bots: list[Bot | type[Bot]], batch: Batch, env: object) -> None:
        self._bots, self._batch, self._env = bots, batch, env
        self._kinds = [bot if isinstance(bot, type) else type(bot) for bot in bots]
        self._answers_together = [answers_together(kind) for kind in self._kinds]
        # A rival is known by its first place in `bots`. Two objects of one class are two rivals.
        self._rival_at = [list(map(id, bots)).index(id(bot)) for bot in bots]
        self._locals: dict[int, LocalMatch] = {}
        self.agent_seats = [0] * len(batch.matches)

    def begin(self, row: int, rng: Generator) -> None:
        """Start a match, with the agent in a random seat."""
        if row in self._locals:
            self._locals[row].abandon()
        bots = self._bots[:]
        self.agent_seats[row] = int(rng.integers(len(bots) + 1))
        bots.insert(self.agent_seats[row], Bot)  # It is never asked to move.
        self._locals[row] = LocalMatch(bots, self._batch.encoder.rules, rng.bytes(32), self._env)
        self._batch.matches[row] = self._locals[row].match

    def play_on(self, rows: Sequence[int]) -> list[int]:
        """Play until the agent is to move in each match. Returns the rows of those that end."""
        waiting = rows
        while waiting:
            by_rival: dict[int, list[int]] = defaultdict(list)
            for row in waiting:
                if (rival := self._play_alone(row)) is not None:
                    by_rival[rival].append(row)
            for rival, its_rows in by_rival.items():
                self._play_together(self._kinds[rival], its_rows)
            waiting = [row for its_rows in by_rival.values() for row in its_rows]
        ended = [row for row in rows if self._batch.matches[row].over]
        for row in ended:
            self._locals[row].tell_result()
        return ended

    def _play_alone(self, row: int) -> int | None:
        """Ask the rivals that have no `act_many`. Stops at one that has, and returns it."""
        local, agent = self._locals[row], self.agent_seats[row]
        match = local.match
        while (seat := match.hole.seat) != agent and not match.over:
            rival = self._rival_at[seat if seat < agent else seat - 1]
            if self._answers_together[rival]:
                return rival
            answer = local.catch_up(seat).act(match.view())
            self._batch.play(row, match.hole.menu.find(answer))
        return None

    def _play_together(self, kind: type[Bot], rows: list[int]) -> None:
        matches = [self._batch.matches[row] for row in rows]
        bots = [self._locals[row].catch_up(self._batch.matches[row].hole.seat) for row in rows]
        returned = kind.act_many(bots, [match.view() for match in matches])
        if not isinstance(returned, Iterable):
            raise TypeError(f"act_many must return a list of actions, not {returned!r}")
        answers = list(returned)
        if len(answers) != len(rows):
            counts = f"{len(answers)} for {len(rows)}"
            raise ValueError(f"act_many must return an action for each view: {counts}")
        for row, match, answer in zip(rows, matches, answers, strict=True):
            self._batch.play(row, match.hole.menu.find(answer))


def read_rivals(rivals: Rival | Sequence[Rival]) -> list[Bot | type[Bot]]:
    several = isinstance(rivals, Sequence) and not isinstance(rivals, str)
    listed: list[Any] = list(rivals) if several else [rivals]  # type: ignore[arg-type]
    bots = [_sample(rival) if isinstance(rival, str) else rival for rival in listed]
    for bot in bots:
        if not issubclass(bot if isinstance(bot, type) else type(bot), Bot):
            kinds = 'a sample\'s name such as "greedy", a Bot or its class'
            raise TypeError(f"a rival is {kinds}, not {bot!r:.60}")
    return bots


def _sample(written: str) -> type[Bot]:
    package = find_spec("sample_bots")
    if package is None:
        raise ModuleNotFoundError(
            f'the rival "{written}" is given by name, but the sample bots are not installed. '
            "They come with the whole of Ninehole, and not with the SDK alone. "
            "Install that, or give your own Bot class",
            name="sample_bots",
        )
    names = [module.name for module in pkgutil.iter_modules(package.submodule_search_locations)]
    name = plain_choice(written)
    if name not in names:
        raise ValueError(f"{unknown('sample', written, names)} (give your own bot as its class)")
    module = import_module(f"sample_bots.{name}")
    (found,) = (each for each in getattr(module, "__all__", dir(module)) if each.lower() == name)
    kind: type[Bot] = getattr(module, found)
    return kind
