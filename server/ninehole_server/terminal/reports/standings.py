"""The standings of one tournament, and the list of all tournaments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import Console

from ninehole_server.formats import format_of
from ninehole_server.model.titles import LEAD_NOTE, rules_title
from ninehole_server.ratings.standings import Standing
from ninehole_server.terminal.console import make_table, plain, say
from ninehole_server.terminal.reports.stages import show_stages
from ninehole_server.terminal.wording import date, rating_cells
from ninehole_server.util.text import count, listed, signed

if TYPE_CHECKING:
    from ninehole_server.store.reports import Report
    from ninehole_server.store.stored import StoredTournament


def heading(tournament: StoredTournament) -> str:
    title = rules_title(tournament.rules, tournament.seats)
    return f"{tournament.name} (tournament {tournament.id}): {title}"


def size_of(tournament: StoredTournament) -> str:
    bots, terms = count(len(tournament.entries), "bot"), tournament.terms
    rounds, matches = count(tournament.rounds, "round"), count(tournament.scheduled, "match")
    if terms.auto:
        return f"{bots}, until their order is known: at most {rounds}, or {matches}"
    kind = "" if tournament.format == "round-robin" else f" in a {tournament.format}"
    tiebreaks = ", and any tie-breaks" if format_of(tournament).has_tiebreaks else ""
    return f"{bots}{kind}, {rounds}: {matches}{tiebreaks}"


def standings_table(standings: Sequence[Standing]) -> tuple[list[str], list[list[object]]]:
    """Its headings and its rows."""
    results = [">Result"] * any(row.result is not None for row in standings)
    counts = [">Won", ">Tied", ">Lost", ">Lead", ">Faults"]
    return [">#", "Bot", *results, ">Elo", ">95% interval", *counts], [
        [
            "out" if row.withdrawn else f"{row.rank}{'~' if row.close_to_next else ' '}",
            plain(row.name, "dim" if row.withdrawn else "bold"),
            *[row.result] * len(results),
            *rating_cells(row.rating),
            *(f"{number:,}" for number in (row.wins, row.ties, row.losses)),
            signed(row.lead_per_hole),
            plain(f"{row.faults:,}", "red" if row.faults else "dim"),
        ]
        for row in standings
    ]


def show_standings(console: Console, report: Report, causes: bool = True) -> None:
    console.print(make_table(*standings_table(report.standings)))
    for note, style in standings_notes(report, causes):
        say(console, note, style)
    if report.stages:
        order = [row.name for row in report.standings]
        show_stages(console, report.tournament.format, report.stages, order)


def identical_notes(tournament: StoredTournament) -> list[str]:
    same = "The same code, apart from names, comments and layout"
    return [f"{same}: {listed(list(group))}." for group in tournament.intake.identical]


def standings_notes(report: Report, causes: bool = True) -> Iterator[tuple[str, str]]:
    """The lines below the table, each with its style. A run has already given the `causes`."""
    tournament = report.tournament
    yield LEAD_NOTE, "dim"
    if any(row.close_to_next for row in report.standings):
        yield "~ cannot yet be told apart from the bot below it", "dim"
    if order := report.order:
        terms = report.tournament.terms
        sure = f"With {100 * terms.confidence:g}% confidence"
        for pairs, text in (
            (order.level, f"{sure}, within {terms.elo_margin:g} Elo of each other"),
            (order.too_close, "Too close to call"),
        ):
            if pairs:
                yield f"{text}: {'; '.join(map(' and '.join, pairs))}.", ""
        if not (order.level or order.too_close):
            yield f"{sure}, this is the true order.", ""
    for row in report.standings:
        if found := tournament.entries[row.name].plays_like:
            yield f"{row.name} {found}.", "yellow"
        if row.withdrawn:
            yield f"{row.name} is out, and its matches do not count: ", "yellow"
            yield f"  {row.withdrawn}", ""
    if tournament.hidden:
        yield f"And {len(tournament.hidden - tournament.replaced.keys()):,} more.", "dim"
    for old in tournament.replaced:
        if not tournament.hidden:
            yield f"{old} was replaced by a later version, and its matches do not count.", "dim"
    for left_out in tournament.intake.broken if causes else ():
        yield f"Left out: {left_out._replace(cause=left_out.summary)}", "yellow"
    if missing := [each.name for each in tournament.intake.left_out if each.missing]:
        yield f"No submission was found from {listed(missing)}.", "yellow"
    if voided := [each.name for each in tournament.intake.left_out if each.was_voided]:
        yield f"The latest bot of {listed(voided)} was voided, so it does not play on.", "yellow"
    if causes:
        yield from ((note, "yellow") for note in identical_notes(tournament))
    if tournament.deleted and not tournament.is_verifiable:
        yield "Its deals derive from a name that has been erased, so it no longer verifies.", "dim"
    if tournament.void:
        why = f": {tournament.void_reason}" if tournament.void_reason else "."
        yield f"This tournament is void, and is out of the ratings{why}", "yellow"


def progress_of(tournament: StoredTournament, running: bool) -> str:
    if tournament.finished:
        return count(tournament.matches, "match")
    state = "running" if running else "unfinished"
    return f"{tournament.matches:,} of {count(tournament.scheduled, 'match')}, {state}"


def _tournament_row(each: StoredTournament) -> list[object]:
    kind = " (practice)" if each.practice else "" if each.rated else " (unrated)"
    name = each.name + (" (void)" if each.void else kind)
    name += f": {', '.join(each.names)}" if each.practice else ""
    matches = f"{each.matches:,}" + ("" if each.finished else f"/{each.scheduled:,}")
    rules = rules_title(each.rules, each.seats)
    return [each.id, name, date(each.started_at), rules, len(each.entries), matches]


def show_tournaments(console: Console, tournaments: Sequence[StoredTournament]) -> None:
    rows = map(_tournament_row, tournaments)
    console.print(make_table([">Id", "Name", ">Started", "Rules", ">Bots", ">Matches"], rows))
