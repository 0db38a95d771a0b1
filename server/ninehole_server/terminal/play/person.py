"""A person in a seat. The referee treats it as a bot, and tells it only what a bot is told."""

import queue
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ninehole import Action, Bot, MatchInfo, MatchResult, View, events
from ninehole_server.judge.values import Judge
from ninehole_server.replay import narration
from ninehole_server.replay.board import Board
from ninehole_server.terminal.play.hints import hint_for
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import listed


@dataclass(frozen=True)
class Prompt:
    """With no `view`, a hole has ended, and the person only has to look."""

    board: Board
    log: Sequence[str]
    view: View | None = None
    verdict: str = ""
    """Set once the match is over."""


class Person(Bot):
    """Runs in its own thread, where it shows each prompt and waits for a reply."""

    def __init__(self, names: Sequence[str], channel: Callable[[], "PersonChannel"]) -> None:
        """The channel comes by a function, as any other param is copied for each match."""
        self._names, self._channel = names, channel()
        self._log: list[str] = []
        self._marked: set[tuple[int, int]] = set()
        self._scored: list[events.Scored] = []
        self._scores: list[list[int]] = []
        self._finisher: int | None = None

    def on_match_start(self, info: MatchInfo) -> None:
        self._info = info

    def on_event(self, event: events.Event) -> None:
        self._channel.seen.append(event)
        if isinstance(event, events.HoleStarted):
            if self._scored:
                self._channel.ask(self._hole_ending())
            self._log, self._scored, self._marked = [], [], set()
        if isinstance(event, events.LastRound):
            self._finisher = event.finisher
        if isinstance(event, events.Scored):
            self._scored.append(event)
            return
        self._marked |= narration.places_touched(event)
        self._log.append(narration.sentence(event, self._names, self._info.rules))

    def act(self, view: View) -> Action:
        board = Board(
            rules=view.rules,
            names=self._names,
            hole=view.hole,
            grids=view.grids,
            face_up=view.face_up,
            scores=[*self._scores],
            top_discard=view.top_discard,
            stock_size=view.stock_size,
            holding=view.drawn is not None,
            hand=view.drawn,
            mover=view.seat,
            finisher=view.finisher,
            marked=self._marked,
            numbered=True,
        )
        self._marked = set()
        return self._channel.ask(Prompt(board, [*self._log], view)) or view.legal_actions[0]

    def on_match_end(self, result: MatchResult) -> None:
        winners = narration.winners_of(self._names, result.places)
        outcome = f"{listed(winners)} {'wins' if len(winners) == 1 else 'tie'}."
        verdict = " ".join([*narration.play_to_sentences(self._info.rules, result.totals), outcome])
        self._channel.played_out = True
        self._channel.prompts.put(replace(self._hole_ending(), verdict=verdict))

    def _hole_ending(self) -> Prompt:
        rules, grids = self._info.rules, [event.grid for event in self._scored]
        self._scores.append([event.score for event in self._scored])
        log = [*self._log]
        for event in self._scored:
            name, codes = self._names[event.seat], bytes(rules._codes(event.grid))
            is_finisher = event.seat == self._finisher
            log += narration.score_sentences(rules, name, codes, event.score, is_finisher)
        board = Board(
            rules=rules,
            names=self._names,
            hole=len(self._scores) - 1,
            grids=grids,
            face_up=[[True] * len(grid) for grid in grids],
            scores=[*self._scores],
            numbered=True,
        )
        return Prompt(board, [*log, f"Hole {len(self._scores)} is over."])


class PersonChannel:
    """Passes prompts from the person's thread to the screen's, and replies back."""

    def __init__(self, judge: Judge | None) -> None:
        self.prompts: queue.SimpleQueue[Prompt | None] = queue.SimpleQueue()
        """`None` comes last."""
        self.replies: queue.SimpleQueue[Action | None] = queue.SimpleQueue()
        self.seen: list[events.Event] = []
        """All that the person has been told, for the judge."""
        self.played_out = False
        self._judge = judge

    def ask(self, prompt: Prompt) -> Action | None:
        self.prompts.put(prompt)
        return self.replies.get()

    def hint(self, view: View) -> str:
        try:
            return str(hint_for(view, self.seen, self._judge))
        except InputError as error:
            return str(error)
