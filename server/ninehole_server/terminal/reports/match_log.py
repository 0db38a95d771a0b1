"""A stored match, turn by turn."""

from collections.abc import Iterator

from rich.console import Console

from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.narration import winners_of
from ninehole_server.replay.replay import Replay, Viewer
from ninehole_server.replay.turns import Turn, turns_of
from ninehole_server.terminal.console import as_shown, make_table, plain, say
from ninehole_server.terminal.log import LogPrinter
from ninehole_server.terminal.remarks import Remarks
from ninehole_server.util.text import listed

_HOLES_A_SCORECARD = 9


def show_match(
    console: Console,
    record: MatchRecord,
    replay: Replay,
    remarks: Remarks,
    only_hole: int | None = None,
    viewer: Viewer = "all",
) -> None:
    printer = LogPrinter(console)
    for turn in turns_of(replay, viewer):
        if only_hole in (None, turn.hole.number):
            printer.show_turn(turn, _remarks_on(turn, record, remarks, viewer))
    say(console)
    show_scorecard(console, record, replay.scores)


def _remarks_on(turn: Turn, record: MatchRecord, remarks: Remarks, viewer: Viewer) -> Iterator[str]:
    if turn.seat in record.forfeits:
        last_fault = [fault for fault in record.faults if fault.seat == turn.seat][-1:]
        if any(fault in last_fault for fault, _ in turn.faults):
            name = turn.names[turn.seat]
            yield f"{name} forfeits, and default moves are played for it from here."
    for frame in turn.frames:
        yield from (f"Move {frame.move}. {line}" for line in remarks.on_frame(frame, viewer))


def show_scorecard(console: Console, record: MatchRecord, scores: list[tuple[int, ...]]) -> None:
    names = record.key.seats
    for start in range(0, len(scores), _HOLES_A_SCORECARD):
        holes = scores[start : start + _HOLES_A_SCORECARD]
        rows = []
        for seat, name in enumerate(names):
            cells = (plain(str(hole[seat]), "green" * (hole[seat] == min(hole))) for hole in holes)
            total = sum(hole[seat] for hole in scores[: start + len(holes)])
            rows.append([as_shown(console, name), *cells, plain(str(total), "bold")])
        numbers = (f">{start + offset + 1:>3}" for offset in range(len(holes)))
        console.print(make_table(["Hole", *numbers, ">Total"], rows))
        say(console)
    winners = winners_of(names, record.places)
    verdict = f"{listed(winners)} {'wins' if len(winners) == 1 else 'tie in'}"
    forfeits = "".join(f" {names[seat]} forfeited." for seat in record.forfeits)
    say(console, f"{verdict} match {record.key.match_id}.{forfeits}", "bold")
