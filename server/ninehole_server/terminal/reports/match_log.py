"""One match, move by move."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ninehole import events
from ninehole.rules import actions, phases
from ninehole.rules.cards import CARDS
from ninehole.rules.hole import Hole
from ninehole_server.model.matches import Fault, MatchRecord
from ninehole_server.replay.board import cancelled_slots
from ninehole_server.replay.narration import action_words, ending_sentences, sentence, winners_of
from ninehole_server.replay.replay import Frame, Replay
from ninehole_server.terminal.board.grids import grid_as_seen, revealed_rows, side_by_side
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.terminal.remarks import Remarks
from ninehole_server.util.text import listed

_HOLES_A_SCORECARD = 9


def show_match(
    console: Console, record: MatchRecord, replay: Replay, remarks: Remarks, only: int | None = None
) -> None:
    for number, frames in groupby(replay.frames, key=lambda frame: frame.hole.number):
        if only not in (None, number):
            continue
        start, *moves = frames
        started = replay.events_in(start, "all")[0]
        title, colon, rest = sentence(started, replay.names).partition(":")
        say(console)
        console.print(Text.assemble((title, "bold"), plain(colon + rest)))
        if start.hole.rules.opening == "peek":
            say(console, "  Each seat peeks at its bottom row. Lower case is face down.", "dim")
        for line in _turn_lines(record, replay, moves, remarks):
            console.print(line, soft_wrap=True)
        _show_ending(console, moves[-1].hole, replay.names)
    say(console)
    show_scorecard(console, record, replay.scores)


def _turn_lines(
    record: MatchRecord, replay: Replay, moves: Iterable[Frame], remarks: Remarks
) -> Iterator[Text]:
    """A line for each turn: the mover, its grid afterwards, and what it did. Notes follow it."""
    names = replay.names
    actions_taken: list[str] = []
    notes: list[Text] = []
    for frame in moves:
        hole, seat = frame.hole, frame.mover
        first, *later = replay.events_in(frame, seat)
        actions_taken.append(action_words(first, names))
        if fault := replay.fault_in(frame):
            notes += (plain(f"  {line}", "red") for line in _fault_lines(record, fault, frame))
        said = remarks.on_frame(frame, "all")
        notes += (plain(f"    Move {frame.move}. {line}", "dim") for line in said)
        notable = (e for e in later if isinstance(e, events.LastRound | events.Reshuffled))
        notes += (plain(f"  {sentence(event, names)}", "yellow") for event in notable)
        if hole.scores or hole.seat != seat or hole.phase == phases.TURN:
            name = plain(names[seat], "cyan" if seat % 2 else "green")
            name.align("left", max(map(cell_len, names)))
            did = plain(", ".join(actions_taken))
            yield Text("  ").join([Text(), name, grid_as_seen(hole, seat), did])
            yield from notes
            actions_taken, notes = [], []


def _fault_lines(record: MatchRecord, fault: Fault, frame: Frame) -> Iterator[str]:
    name, cause, instead = record.key.seats[fault.seat], fault.cause, actions.decode(frame.code)
    yield f"Fault by {name}, {cause.kind}: {cause.detail}. Played instead: {instead}."
    own_faults = [each for each in record.faults if each.seat == fault.seat]
    if fault.seat in record.forfeits and fault is own_faults[-1]:
        yield f"{name} forfeits, and default moves are played for it from here."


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
