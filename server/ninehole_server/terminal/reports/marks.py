"""What the host must know about the marks: who has none, who is in doubt, and what to run."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

from ninehole_server.model.marks import Marks
from ninehole_server.ratings.margins import FEWEST_DEALS
from ninehole_server.store.stored import StoredTournament
from ninehole_server.util.text import count, listed_at_most
from ninehole_server.views.comparisons import Comparison
from ninehole_server.views.gradebook import Grade, Gradebook, plain_samples
from ninehole_server.views.marks import is_marked, mark_number, open_samples

Command = Callable[..., str]
"""Makes a command line of its words."""

# Past these, a bot that is still unclear counts as level, so that the advice comes to an end.
MOST_DEALS = 1000
LEAST_ELO_MARGIN = 10
_FIRST_DEALS = 50
_MOST_NAMED = 30


def notes_on_marks(book: Gradebook, command: Command) -> Iterator[str]:
    if (marks := book.marks) is None:
        return
    if (stored := book.stored_marks) and stored.by_sample != marks.by_sample:
        yield f"The marks are those of {marks.file}: {_table(marks)}. They were {_table(stored)}."
    by_status, unmet = defaultdict(list), defaultdict(list)
    level, doubtful, doubts = defaultdict(list), [], []
    for grade in (grade for grade in book.grades if not (grade.is_sample or grade.is_deleted)):
        if not is_marked(grade):
            by_status[grade.status].append(grade)
            continue
        for sample in open_samples(grade, marks):
            if (result := grade.against.get(sample)) is None:
                unmet[sample].append(grade)
            elif _is_level(result, book):
                level[sample].append(grade)
            else:
                doubtful.append(grade)
                doubts.append((sample, result))
    for status, grades in by_status.items():
        yield f"No mark ({status}): {names_of(grades)}."
    for sample, grades in unmet.items():
        yield f"No mark (no result against {sample}): {names_of(grades)}."
        if book.tournament is None or book.finished:
            yield f"  {_how_to_meet(sample, book, command)}"
    for sample, grades in level.items():
        yield f"Level with {sample}, so more matches would not help: {names_of(grades)}."
    if doubts:
        why = "In doubt, so the mark may yet rise"
        if any(result.too_few_deals for _, result in doubts):
            why = f"No mark, as it needs at least {FEWEST_DEALS} deals against each sample"
        yield f"{why}: {names_of(doubtful)}."
        if book.tournament is None or book.finished:
            yield f"  {_how_to_settle(doubts, book, command)}"


def names_of(grades: list[Grade]) -> str:
    names = list(dict.fromkeys(g.name if g.member and g.member.team else g.entrant for g in grades))
    return listed_at_most(_MOST_NAMED, names)


def _table(marks: Marks) -> str:
    return ", ".join(f"{sample} = {mark_number(mark)}" for sample, mark in marks.by_sample.items())


def _is_level(result: Comparison, book: Gradebook) -> bool:
    if book.arena:
        return result.always_tied or (_rests(book) and book.arena["elo_margin"] <= LEAST_ELO_MARGIN)
    return result.always_tied or result.deals >= MOST_DEALS


def _rests(book: Gradebook) -> bool:
    return book.arena is not None and book.arena["state"] in ("resting", "settled")


def _how_to_meet(sample: str, book: Gradebook, command: Command) -> str:
    if (stored := book.tournament) is None:
        if any(sample in grade.against for grade in book.grades):
            return "They have no rating yet. Let the arena play on."
        return f"To enter it, keep {sample} under [marks] in the arena's file, and {_restart(book)}"
    name, which = plain_samples(stored).get(sample), ["--tournament", stored.id]
    if name in stored.voided:
        return f"That sample is void. To undo that: {command('void', sample, *which, '--undo')}"
    if name in stored.withdrawn:
        why = command("logs", sample, *which)
        return f"That sample was withdrawn. Run the tournament again, once you know why: {why}"
    if name is None and stored.format == "round-robin":
        cause = "did not play"
        if any(entry.bot == sample for entry in stored.entries.values()):
            cause = "played only with other params"
        return f"That sample {cause}. Enter it: {command('resume', '--update', sample, *which)}"
    return f"Run the tournament again, with {sample} among its bots, and add: --format round-robin"


def _how_to_settle(unclear: list[tuple[str, Comparison]], book: Gradebook, command: Command) -> str:
    sample, doubts = unclear[0][0], [result for _, result in unclear]
    if stored := book.tournament:
        rounds = _rounds_for(max(map(_deals_needed, doubts)), stored)
        if stored.format not in ("round-robin", "gauntlet") or stored.terms.auto:
            flags = f"--format round-robin --rounds {rounds}"
            return f"This tournament cannot be given more rounds. Run it again, and add: {flags}"
        # With a bot named, the download is not read again. It may be another week's by now.
        more = "--rounds", rounds, "--tournament", stored.id
        update = command("resume", "--update", sample, *more)
        return f"To settle that, go from {count(stored.rounds, 'round')} to {rounds:,}: {update}"
    if not (book.arena and _rests(book)):
        return "The arena has more matches to play. Keep it running until it rests."
    margin = book.arena["elo_margin"] / math.sqrt(max(doubt.more_play for doubt in doubts))
    margin = max(LEAST_ELO_MARGIN, int(margin))
    times = (book.arena["elo_margin"] / margin) ** 2
    return (
        f"To settle that, put elo_margin = {margin} in the arena's file, and {_restart(book)} "
        f"It needs up to {times:.0f} times the matches that it has played."
    )


def _restart(book: Gradebook) -> str:
    return "serve it again with --reopen." if book.finished else "serve it again."


def _deals_needed(doubt: Comparison) -> int:
    if doubt.deals < FEWEST_DEALS:  # Too few to estimate from.
        return _FIRST_DEALS
    return 10 * math.ceil(min(MOST_DEALS, doubt.deals * doubt.more_play) / 10)


def _rounds_for(deals: int, stored: StoredTournament) -> int:
    """At a table of more than two, a pair meets in several deals of each round."""
    playing = len(stored.entries.keys() - stored.not_counted.keys() - stored.deleted)
    in_a_round = math.comb(max(stored.seats, playing) - 2, stored.seats - 2)
    return max(stored.rounds + 1, math.ceil(deals / in_a_round))
