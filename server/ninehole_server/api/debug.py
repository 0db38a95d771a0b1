"""Taking one seat's bot through a stored match again."""

import contextlib
import sys
from dataclasses import replace
from pathlib import Path

from ninehole import Action, View
from ninehole_server.config.contest import is_trusted
from ninehole_server.formats import format_of
from ninehole_server.intake.locating import is_sample
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.replay.decisions import Decision, decisions_of
from ninehole_server.replay.walk import position_at
from ninehole_server.store.database import reading
from ninehole_server.store.match_ids import find_match
from ninehole_server.store.names import find_seat
from ninehole_server.store.tournaments import plan_of
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import listed
from ninehole_server.workbench.as_tests import Case, as_tests
from ninehole_server.workbench.debugger import Rerun, open_rerun
from ninehole_server.workbench.text_requests import StoredRequests


class DebugSession:
    """`bot` plays `seat`. It is the stored version, unless an `edited` one is given.

    `hole` counts from 1, and `move` from the start of that hole, as the flags do.
    """

    def __init__(
        self,
        db: Path,
        tournament: str | None,
        match: str | None,
        seat: str | None,
        hole: int | None,
        move: int | None,
        edited: str | None,
        trust: bool,
    ) -> None:
        other = EntrantReader(db).named([edited])[0].bot if edited else None
        with reading(db) as session:
            stored, self.record = find_match(session, match, tournament, faulty=match is None)
            self._plan = plan_of(session, stored)
            self._all = [each for each in decisions_of(self.record, stored.rules) if each.asked]
            number = (
                None if seat is None else find_seat(session, stored, self.record.key.seats, seat)
            )
        self._verifiable = all(stored.entries[name].is_verifiable for name in self.record.key.seats)
        self.names, self._hole, self._move = self.record.key.seats, hole, move
        self._start = (
            None if hole is None and move is None else self._index_of(hole or 1, move or 0)
        )
        self._bots = {entrant.name: entrant.bot for entrant in self._plan.entrants}
        self.seat = self._likely_seat(other.name if other else None) if number is None else number
        self.name = self.names[self.seat]
        self.decisions = [decision for decision in self._all if decision.seat == self.seat]
        original = self._bots[self.name]
        tuned = format_of(stored).params_in(self.record.key, self.seat)
        original = replace(original, params=tuned or original.params)
        if other and other.name == original.name:
            other = replace(other, params={**original.params, **other.params})
        self.bot, self._trust = other or original, is_trusted(trust)
        if self.bot.deleted:
            self.bot.require_copy()
        self.label = edited or f"the stored {original.name}@{stored.entries[self.name].version}"

    def changes(self) -> list[tuple[Decision, View, Action | str]]:
        """The faults, and the moves at which the bot would now choose otherwise."""
        if self.bot.protocol == "text":
            self.bot.require_trust(self._trust, "debug")
            requests = self._requests()
            views = map(requests.view_of, self.decisions)
            answers = [*zip(self.decisions, views, requests.answers(self.decisions), strict=True)]
        else:
            with contextlib.redirect_stdout(sys.stderr), self.rerun() as run:
                answers = [(d, run.view_of(d), run.answer_and_follow(d)) for d in self.decisions]
        return [(d, view, answer) for d, view, answer in answers if d.fault or answer != d.played]

    def target(self) -> tuple[Decision, str]:
        """The move to stop at, and why it is not the one that was asked for, if it is not."""
        start, hole = self._start, self._hole
        candidates = [d for d in self.decisions if (d.fault if start is None else d.index >= start)]
        if start is not None and not candidates:
            raise InputError(f"{self.name} was asked for no move from there on")
        target, note = (candidates or self.decisions)[0], ""
        if hole and target.hole != hole - 1:
            note = f"Hole {hole} has no such move for it, so this counts on into a later one."
        elif self._move is not None and target.index != start:
            note = f"Move {self._move} was not {self.name}'s, so here is its next. See --seat."
        return target, note

    def as_test(self) -> str:
        """The target as a file for pytest, which passes if the bot makes any legal move there."""
        target, key = self.target()[0], self.record.key
        view = position_at(self.record, self._plan.rules, target.hole, target.move)
        what = (
            f"It had a fault: {target.fault.cause.kind}."
            if target.fault
            else f"It played {target.played}."
        )
        comment = f"{what} To ask for certain moves, list them in the last line."
        return as_tests(self.bot, [Case(key.match_id, target.hole, target.move, view, comment)])

    def request_at(self, target: Decision) -> tuple[str, View]:
        """For a text bot. It has every event of the match so far."""
        requests, earlier = self._requests(), self.decisions[: self.decisions.index(target)]
        return requests.text_of(target, earlier).decode(), requests.view_of(target)

    def rerun(self) -> contextlib.AbstractContextManager[Rerun]:
        self._require_its_rng()
        return open_rerun(self.bot, self._plan, self.record, self.seat, self._trust)

    def _requests(self) -> StoredRequests:
        self._require_its_rng()
        return StoredRequests(self.bot, self._plan, self.record, self.seat)

    def _require_its_rng(self) -> None:
        if not self._verifiable:
            raise InputError(
                "its rng derives from a name that has been erased, so it cannot be rerun"
            )

    def _index_of(self, hole: int, move: int) -> int:
        """A move past the end of its hole counts on into the next."""
        starts, last = {d.hole + 1: d.index - d.move for d in self._all}, self._all[-1].index
        if hole not in starts:
            raise InputError(f"--hole: the last in which a bot moved is {max(starts)}")
        if starts[hole] + move > last:
            most = last - starts[hole]
            raise InputError(f"--move: counted from hole {hole}, the last move is {most}")
        return starts[hole] + move

    def _likely_seat(self, edited: str | None) -> int:
        """The first clue that points to just one seat decides."""
        bots = [self._bots[name].name for name in self.names]
        clues = [
            {seat for seat, bot in enumerate(bots) if bot == edited},
            {seat for seat, bot in enumerate(bots) if not is_sample(bot)},
            {d.seat for d in self._all if self._move is not None and d.index == self._start},
            set([d.seat for d in self._all if d.fault][:1]),
        ]
        for seats in clues:
            if len(seats) == 1:
                return seats.pop()
        choices = listed([f"{seat} ({name})" for seat, name in enumerate(self.names)], "or")
        raise InputError(f"say which bot to run, with --seat {choices}")
