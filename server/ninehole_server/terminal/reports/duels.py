"""A duel's result, from the document that `duel --json` prints."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rich.console import Console

from ninehole_server.model.tournaments import TournamentSpec
from ninehole_server.terminal.console import make_table, say
from ninehole_server.util.text import count, listed

Document = Mapping[str, Any]

_HABITS = {
    "points": "Points",
    "finished": "Finished the hole",
    "lines_matched": "Pairs and lines made",
    "points_cancelled": "  points that they cancelled",
    "discards_taken": "Discards that a rival took",
    "face_down": "Cards still face down",
    "points_face_down": "  points on them",
    "points_from_knocks": "Knock penalties less bonuses",
}


def margin_line(duel: Document) -> str:
    if not duel["matches"]:
        return "0 matches: no margin yet"
    margin, low, high = duel["margin"], duel["margin_low"], duel["margin_high"]
    form = "+.3f" if min(abs(low), abs(high)) < 0.01 else "+.2f"
    interval = f"({low:{form}} to {high:{form}})"
    return f"{count(duel['matches'], 'match')}: {margin:{form}} points a hole {interval}"


def summary_lines(duel: Document) -> list[str]:
    """The verdict and the margin, and then any warnings about them."""
    first, second = (bot["name"] for bot in duel["bots"])
    verdicts = {"first": f"{first} is better", "second": f"{second} is better"}
    verdict = verdicts.get(duel["verdict"], duel["verdict"].capitalize())
    return [f"{verdict}, after {margin_line(duel)} for {first}.", *caveats(duel)]


def caveats(duel: Document) -> Iterator[str]:
    if faults := [f"{bot['faults']:,} by {bot['name']}" for bot in duel["bots"] if bot["faults"]]:
        yield f"Faults: {listed(faults)}."
    if duel["withdrawn"]:
        yield f"Withdrawn: {listed(duel['withdrawn'])}."
    elif needed := duel["matches_needed"]:
        roughly = round(needed, 2 - len(str(needed)))
        yield f"If the margin holds, a verdict needs about {count(roughly, 'more match')}."


def show_verdict(
    console: Console, tournament: TournamentSpec, duel: Document, replay: Callable[[str, int], str]
) -> None:
    """`replay` gives the command that shows a hole of a match."""
    first, second = duel["bots"]
    say(console)
    console.print(make_table(*habits_table(tournament, duel)))
    if duel["deals"]:
        say(console, "\nThe deals on which they differed most, from each side:", "bold")
    for deal in duel["deals"]:
        winner, hole = duel["bots"][deal["margin"] < 0]["name"], deal["hole"]
        points = f"{abs(deal['margin']):.1f} points a hole"
        say(console, f"{winner} did {points} better, most of all in hole {hole + 1}:")
        for match in deal["matches"]:
            say(console, f"  {replay(match, hole)}")
    say(console, f"\n{_verdict(tournament, duel)}", "bold")
    say(console, f"{margin_line(duel)}, with 95% confidence.")
    if abs(duel["raw_margin"] - duel["margin"]) >= 0.005:
        say(console, f"That is with the luck taken out. As played, {duel['raw_margin']:+.2f}.")
    rates = f"{first['name']} won {first['win_rate']:.1%} of its matches"
    if len(tournament.names) > 2:
        rates += f", and {second['name']} {second['win_rate']:.1%}"
    if (gap := duel["elo_gap"]) is not None:
        low, high = duel["elo_gap_low"], duel["elo_gap_high"]
        say(console, f"{rates}, ties shared: {gap:+.0f} Elo ({low:+.0f} to {high:+.0f}).")
        if duel["wins_disagree"]:
            doubt = "" if low > 0 or high < 0 else ", though that may be chance"
            leader = (first if gap > 0 else second)["name"]
            say(console, f"Points and wins disagree: {leader} won more{doubt}.", "yellow")
    if saving := _saving(duel):
        say(console, saving, "dim")
    for line in caveats(duel):
        say(console, line, "yellow")


def habits_table(tournament: TournamentSpec, duel: Document) -> tuple[list[str], list[list[str]]]:
    """Its headings and its rows."""
    habits = [bot["per_hole"] for bot in duel["bots"]]
    rows = [
        [label, *(f"{own[key]:{'.0%' if key == 'finished' else '.2f'}}" for own in habits)]
        for key, label in _HABITS.items()
        if key != "points_from_knocks" or tournament.rules.knock or tournament.rules.finisher_knocks
    ]
    return ["In an average hole", *(f">{bot['name']}" for bot in duel["bots"])], rows


def _verdict(tournament: TournamentSpec, duel: Document) -> str:
    within = f"{duel['equal_within']:g} points a hole"
    if duel["withdrawn"]:
        return "Undecided: a bot was withdrawn."
    if duel["verdict"] == "equal":
        return f"They are equal, to within {within}."
    if duel["verdict"] == "undecided":
        more = "--matches" if tournament.duel_terms.fixed_length else "--max-matches"
        return f"Undecided: neither is shown to be better, nor both within {within}. Raise {more}."
    names = [bot["name"] for bot in duel["bots"]]
    better, worse = names if duel["verdict"] == "first" else reversed(names)
    return f"{better} is better than {worse}, by about {abs(duel['margin']):.2f} points a hole."


def _saving(duel: Document) -> str:
    if duel["saving"] is None:
        return "" if duel["deals"] else "The two scored alike on every deal."
    if duel["saving"] == 1:  # There were too few deals to tell.
        return ""
    if duel["raw_margin_error"] <= duel["margin_error"]:
        return "Luck explains nothing between these bots, so taking it out saved no matches."
    times = f"{duel['saving']:.1f} times the matches"
    return f"Independent deals, with their luck left in, would need {times}."
