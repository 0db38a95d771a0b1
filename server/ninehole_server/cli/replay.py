"""`ninehole replay`"""

from typing import Annotated

import typer

from ninehole_server.cli.common import has_terminal, print_json
from ninehole_server.cli.flags import DEFAULT_DB, Db, Json, Judge, Log, TournamentId, Trust
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import count

_MOST_JUDGED_UNASKED = 5000  # Moves. Any more would hold up the start for seconds.


def replay(
    match: Annotated[
        str | None,
        typer.Argument(
            metavar="[MATCH]", help="An id, or the start of one. By default, the latest."
        ),
    ] = None,
    hole: Annotated[int | None, typer.Option(metavar="N", min=1, help="Go to this hole.")] = None,
    move: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Go to this move of the hole, from 0.")
    ] = None,
    seat: Annotated[
        str | None, typer.Option(metavar="N|NAME", help="Show only what this seat knew.")
    ] = None,
    costs: Annotated[
        bool, typer.Option("--costs", help="Show what moves cost, even in plain lines.")
    ] = False,
    judge: Judge = None,
    trust: Trust = False,
    log: Log = False,
    tournament: TournamentId = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Step through a stored match.

    It shows what the bots printed, and what each mistake cost.

    Example: ninehole replay 8b3fe2 --seat mine
    """
    from ninehole_server.api import queries, reviewing
    from ninehole_server.judge.wording import opinion_note
    from ninehole_server.replay.replay import Viewer
    from ninehole_server.terminal.console import make_console, say
    from ninehole_server.terminal.remarks import Remarks
    from ninehole_server.terminal.reports.match_log import show_match
    from ninehole_server.terminal.reports.standings import heading
    from ninehole_server.views.matches import match_document

    stored, record, replayed = queries.replay(db, match, tournament)
    if hole and hole > len(replayed.scores):
        raise InputError(f"--hole: the match has {count(len(replayed.scores), 'hole')}")
    first_hole = (hole or 1) - 1
    start = replayed.start_of(first_hole) if move is None else replayed.frame_of(first_hole, move)
    if start is None:
        raise InputError(f"--move: hole {first_hole + 1} has no move {move}")
    viewer: Viewer = "all" if seat is None else queries.seat_in(db, stored, record, seat)
    if as_json:
        print_json(match_document(stored, record))
        return
    on_screen, asked = has_terminal() and not log, costs or judge is not None
    remarks = Remarks(record)
    if asked or ((on_screen or move is not None) and record.decisions <= _MOST_JUDGED_UNASKED):
        remarks = Remarks(record, *reviewing.judged_match(db, stored, record, judge, asked, trust))
    if on_screen:
        from ninehole_server.terminal.apps.replay import ReplayScreen

        title = f"Match {record.key.match_id} of {heading(stored)}"
        ReplayScreen(title, replayed, start, viewer, remarks).show()
        return
    console = make_console()
    say(console, heading(stored), "bold")
    if remarks.judge:
        say(console, opinion_note(remarks.judge), "dim")
    show_match(console, record, replayed, remarks, hole and hole - 1, viewer)
