"""One match, move by move."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ninehole import events
from ninehole.rules import phases
from ninehole.rules.cards import CARDS
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.board import cancelled_slots
from ninehole_server.replay.narration import action_words, ending_sentences, sentence, winners_of
from ninehole_server.replay.walk import Move, after_each_move
from ninehole_server.terminal.board.grids import grid_as_seen, revealed_rows, side_by_side
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.terminal.remarks import Remarks
from ninehole_server.util.text import listed

_HOLES_A_SCORECARD = 9


def show_match(
    console: Console,
    record: MatchRecord,
    rules: Rules,
    only: int | None = None,
    remarks: Remarks | None = None,
) -> None:
    names, remarks = record.key.seats, remarks or Remarks(record)
    scores = []
    for hole, moves in groupby(after_each_move(record, rules), key=lambda move: move.hole):
        if only not in (None, hole.number):
            scores.append(list(moves)[-1].hole.scores)
            continue
        say(console)
        started = events.HoleStarted(hole.number, hole.first, CARDS[hole.cards.upcard])
        title, colon, rest = sentence(started, names).partition(":")
        console.print(Text.assemble((title, "bold"), plain(colon + rest)))
        if rules.opening == "peek":
            say(console, "  Each seat peeks at its bottom row. Lower case is face down.", "dim")
        _HoleLog(console, record, hole).show(moves, remarks)
        _show_ending(console, hole, names)
        scores.append(hole.scores)
    say(console)
    show_scorecard(console, record, scores)


class _HoleLog:
    """A line for each turn: the mover, its grid afterwards, and what it did."""

    def __init__(self, console: Console, record: MatchRecord, hole: Hole) -> None:
        self._console, self._hole, self._names = console, hole, record.key.seats
        self._faults = {f.move: f for f in record.faults if f.hole == hole.number}
        self._forfeits = {f.seat: f for f in record.faults if f.seat in record.forfeits}
        self._name_width = max(map(cell_len, self._names))

    def show(self, moves: Iterable[Move], remarks: Remarks) -> None:
        actions_taken: list[str] = []
        notes: list[Text] = []
        for move in moves:
            first, *later = move.events
            actions_taken.append(action_words(first, self._names))
            notes += self._fault_notes(move)
            said = remarks.on_move(self._hole.number, move.number)
            notes += (plain(f"    Move {move.number}. {line}", "dim") for line in said)
            notable = (e for e in later if isinstance(e, events.LastRound | events.Reshuffled))
            notes += (plain(f"  {sentence(event, self._names)}", "yellow") for event in notable)
            hole = self._hole
            if hole.scores or hole.seat != move.seat or hole.phase == phases.TURN:
                self._print_turn(move.seat, actions_taken, notes)
                actions_taken, notes = [], []

    def _print_turn(self, seat: int, actions_taken: list[str], notes: list[Text]) -> None:
        name = plain(self._names[seat], "cyan" if seat % 2 else "green")
        name.align("left", self._name_width)
        grid = grid_as_seen(self._hole, seat)
        line = Text("  ").join([Text(), name, grid, plain(", ".join(actions_taken))])
        for text in (line, *notes):
            self._console.print(text, soft_wrap=True)

    def _fault_notes(self, move: Move) -> list[Text]:
        fault = self._faults.get(move.number)
        if fault is None:
            return []
        name, cause = self._names[fault.seat], fault.cause
        lines = [f"Fault by {name}, {cause.kind}: {cause.detail}. Played instead: {move.action}."]
        if self._forfeits.get(fault.seat) is fault:
            lines.append(f"{name} forfeits, and default moves are played for it from here.")
        return [plain(f"  {line}", "red") for line in lines]


def _show_ending(console: Console, hole: Hole, names: Sequence[str]) -> None:
    blocks = []
    for seat, name in enumerate(names):
        grid = hole.cards.grid(seat)
        cancelled = cancelled_slots(hole.rules, grid)
        rows = revealed_rows([str(CARDS[card]) for card in grid], hole.rules.columns, cancelled)
        blocks.append([plain(f"{name} {hole.scores[seat]}", "bold"), *rows])
    for note in ending_sentences(hole, names):
        say(console, f"  {note}", "yellow")
    for line in side_by_side(blocks, console.width):
        console.print(line, soft_wrap=True)


def show_scorecard(console: Console, record: MatchRecord, scores: list[tuple[int, ...]]) -> None:
    names = record.key.seats
    for start in range(0, len(scores), _HOLES_A_SCORECARD):
        holes = scores[start : start + _HOLES_A_SCORECARD]
        rows = []
        for seat, name in enumerate(names):
            cells = (plain(str(hole[seat]), "green" * (hole[seat] == min(hole))) for hole in holes)
            total = sum(hole[seat] for hole in scores[: start + len(holes)])
            rows.append([name, *cells, plain(str(total), "bold")])
        numbers = (f">{start + offset + 1:>3}" for offset in range(len(holes)))
        console.print(make_table(["Hole", *numbers, ">Total"], rows))
        say(console)
    winners = winners_of(names, record.places)
    verdict = f"{listed(winners)} {'wins' if len(winners) == 1 else 'tie in'}"
    forfeits = "".join(f" {names[seat]} forfeited." for seat in record.forfeits)
    say(console, f"{verdict} match {record.key.match_id}.{forfeits}", "bold")
