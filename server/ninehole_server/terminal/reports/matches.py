"""A list of matches."""

from collections.abc import Sequence

from rich.console import Console

from ninehole_server.replay.narration import result_words
from ninehole_server.store.search import FoundMatch
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.util.text import count


def show_found(console: Console, matches: Sequence[FoundMatch], total: int) -> None:
    if not matches:
        say(console, "No match was found.")
        return
    rows = []
    for match in matches:
        result, margin = match.result, "-" if match.margin is None else match.margin
        words = result_words(result.bots, result.totals, result.places, [], result.forfeited_seats)
        upset = f"{match.upset.elo_gap:.0f} Elo" if match.upset else ""
        faults = plain(str(match.faults), "red" if match.faults else "dim")
        rows.append([plain(match.key.match_id, "bold"), words, margin, upset, faults])
    table = make_table(["Match", "Result", ">Margin", ">Upset", ">Faults"], rows)
    table.columns[0].no_wrap = True  # An id is to be copied.
    console.print(table)
    if total > len(matches):
        say(console, f"{len(matches):,} of {count(total, 'match')}. --matches N shows more.", "dim")
