"""A list of matches."""

from collections.abc import Sequence

from rich.console import Console

from ninehole_server.replay.narration import result_words
from ninehole_server.store.finding import Found
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.util.text import count


def show_found(console: Console, matches: Sequence[Found], total: int) -> None:
    if not matches:
        say(console, "No match was found.")
        return
    rows = (
        [
            plain(match.key.match_id, "bold"),
            _result(match),
            "-" if match.margin is None else match.margin,
            f"{match.upset.elo_gap:.0f} Elo" if match.upset else "",
            plain(str(match.faults), "red" if match.faults else "dim"),
        ]
        for match in matches
    )
    table = make_table(["Match", "Result", ">Margin", ">Upset", ">Faults"], rows)
    table.columns[0].no_wrap = True  # An id is to be copied.
    console.print(table)
    if total > len(matches):
        say(console, f"{len(matches):,} of {count(total, 'match')}. --matches N shows more.", "dim")


def _result(match: Found) -> str:
    result = match.result
    return result_words(result.bots, result.totals, result.places, [], result.forfeited_seats)
