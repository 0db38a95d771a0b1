"""Searches: it tries its likeliest moves on many guesses at the hidden cards.

Each guess is played to the end of the hole by rules of thumb, and the move that leaves it furthest
ahead of its rivals is chosen.
"""

from ninehole import (
    Action,
    Bot,
    Card,
    Discard,
    Draw,
    Flip,
    Knock,
    Pass,
    Simulation,
    Swap,
    Take,
    View,
)
from sample_bots.counter import Counter
from sample_bots.tactician import trade_worth

SHORTLIST = 4  # The most swaps or trades that are tried.
SPARE_TIME = 0.05  # Seconds left on the clock at which the search is cut short.
UNKNOWN = 8  # What a rollout takes an unknown card to cost: above the mean, so that it hurries.
TAKE_GAIN = 5  # The points for which a rollout takes the discard.


class MonteCarlo(Bot):
    def __init__(self, rollouts: int = 200) -> None:
        self.rollouts = rollouts  # For each decision, shared among the moves that are tried.

    def act(self, view: View) -> Action:
        leads = dict.fromkeys(shortlist(view), 0.0)
        stages = len(leads) - 1
        # Each stage drops the worst move, so that most rollouts go to the close ones.
        for _ in range(stages):
            for _ in range(self.rollouts // stages // len(leads)):
                if view.time_left < SPARE_TIME:
                    break
                guess = Simulation(view, self.rng)  # One for all, so that luck favours no move.
                for move in leads:
                    leads[move] += lead_after(move, guess.copy())
            del leads[min(reversed(leads), key=leads.__getitem__)]
        return next(iter(leads))


def shortlist(view: View) -> list[Action]:
    """The moves that are worth a search, the likeliest first."""
    legal = view.legal_actions
    if view.rules.swap_face_down and not view.last_round:
        # A guess gives rivals random cards where they have hidden good ones, so it cannot tell
        # when the hole will end. Counting does better than such a search.
        return [Counter().act(view)]
    if view.drawn:
        gains = dict(zip(legal, (*view.swap_gains(view.drawn), 0), strict=False))
        return sorted(legal, key=gains.__getitem__, reverse=True)[:SHORTLIST]
    if view.phase == "trade":
        return sorted(legal, key=lambda move: trade_worth(view, move), reverse=True)[:SHORTLIST]
    usual = Counter().act(view)
    if view.phase != "turn" and not (view.phase == "flip" and Pass() in legal):
        return [usual]
    later_flips = [move for move in legal if isinstance(move, Flip)][1:]  # These are much alike.
    choices = (move for move in legal if move == usual or move not in later_flips)
    return sorted(choices, key=lambda move: move != usual)


def lead_after(move: Action, hole: Simulation) -> float:
    """The points by which the mover beats its average rival, once the hole is played out."""
    seat = hole.seat
    hole.play(move)
    while not hole.over:
        hole.play(quick_move(hole.view()))
    scores = hole.scores
    return (sum(scores) - scores[seat]) / (len(scores) - 1) - scores[seat]


def quick_move(view: View) -> Action:
    """How every seat plays in a rollout. Any bot's `act` would serve, but for the time it takes."""
    legal = view.legal_actions
    if card := view.drawn:
        gains = quick_gains(view, card)
        best = max(gains)
        return Swap(gains.index(best)) if best > 0 or view.phase == "taken" else Discard()
    if view.phase != "turn":
        skips_a_flip = view.phase == "flip" and legal[-1] == Pass()
        return legal[0] if skips_a_flip else legal[-1]  # The last passes on a power.
    if view.rules.knock and Knock() in legal:
        costs = [view.rules.value(held) if held else UNKNOWN for held in view.grid]
        if sum(costs) <= 2 * len(costs) + view.turn:
            return Knock()
    card = view.top_discard
    if card and max(quick_gains(view, card)) >= TAKE_GAIN and Take() in legal:
        return Take()
    return Draw()


def quick_gains(view: View, card: Card) -> list[int]:
    """By slot, about how many points the card would save."""
    grid, value = view.grid, view.rules.value
    worth = value(card)
    gains = [(value(held) if held else UNKNOWN) - worth for held in grid]
    ranks = [held and held.rank for held in grid]
    least_cancelled = 0 if view.rules.keep_negative else -1000
    for line in view.rules.line_slots:
        in_line = [ranks[slot] for slot in line]
        if (first := grid[line[0]]) and in_line.count(first.rank) == len(line):
            for slot in line:  # A swap here would break the line.
                gains[slot] -= max(value(first), least_cancelled) * len(line)
        elif in_line.count(card.rank) == len(line) - 1:
            gap = next(slot for slot in line if ranks[slot] != card.rank)
            gains[gap] += max(worth, least_cancelled) * len(line)
    return gains
