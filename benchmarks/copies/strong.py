"""Bots that come near to `tactician` in strength, each by a method of its own.

None uses a sample's code. Their numbers were chosen by duels against `tactician`.
"""

import math
from collections.abc import Sequence

from benchmarks.copies.plain import Player, hidden, lead, pairs, partners, rival, savings
from ninehole import Action, Card, Discard, Draw, Simulation, Swap, Take, View


class Tuned(Player):
    """It takes a discard that it likes better than the average draw."""

    w: Sequence[float]

    def takes(self, view: View, card: Card) -> bool:
        ranks: dict[str, tuple[Card, float]] = {}
        for each, chance in view.draw_odds().items():
            ranks[each.rank] = each, chance + ranks.get(each.rank, (each, 0))[1]
        draw = sum(chance * max(0, *self.likes(view, each)) for each, chance in ranks.values())
        return max(self.likes(view, card)) > draw


def down_at_rivals(view: View) -> int:
    return min(up.count(False) for seat, up in enumerate(view.face_up) if seat != view.seat)


def use_to_rival(view: View, card: Card | None) -> float:
    return max(0, *view.swap_gains(card, rival(view))) if card else 3.5


def pair_hope(view: View, slot: int, card: Card) -> float:
    """What a swap adds to the cards that lie beside an unknown one, and so may yet be paired."""
    value, held, beside = view.rules.value, view.grid[slot], partners(view, slot)
    if None in beside:
        return value(card) - (value(held) if held else 0)
    return 0 if held or pairs(view, slot, card) else -sum(value(each) for each in beside if each)


def hopeful_gains(view: View, card: Card, hope: float) -> list[float]:
    gains = enumerate(view.swap_gains(card))
    return [gain + hope * pair_hope(view, slot, card) for slot, gain in gains]


class Race(Tuned):
    """The lead at the end, if each seat's grid improves at a steady rate until the first is out."""

    w = (0.1, 1.5, 2.0, 1.5, 0.4, 0.4)

    def likes(self, view: View, card: Card) -> list[float]:
        if view.last_round:
            return list(view.swap_gains(card))
        rate, pace, floor, last_turn, feeding, hope = self.w
        mine, down, rivals_down = view.expected_score(), hidden(view), down_at_rivals(view)
        theirs = mine + lead(view)

        def outcome(score: float, left: int, thrown: Card | None) -> float:
            turns = pace * min(left, rivals_down)
            own = (score - floor) * math.exp(-rate * turns)
            other = (theirs - floor) * math.exp(-rate * (turns + last_turn * (left < rivals_down)))
            return other - own - feeding * use_to_rival(view, thrown)

        now = outcome(mine, sum(down), card)
        slots = zip(hopeful_gains(view, card, hope), down, view.grid, strict=True)
        return [outcome(mine - gain, sum(down) - d, held) - now for gain, d, held in slots]


class Checklist(Player):
    """Rules of thumb, in order: pair, turn up cards with anything fair, and mend the worst."""

    w = (10.0, 3.0, 5.0, 6.0, 10.0, 3.0)

    def likes(self, view: View, card: Card) -> list[float]:
        fair, good, mend, safe, late_mend, _ = self.w
        gains, down, value = view.swap_gains(card), hidden(view), view.rules.value(card)
        if view.last_round:
            return list(gains)
        wanted = {held.rank for held in view.grids[rival(view)] if held}
        likes = []
        for slot, (gain, held) in enumerate(zip(gains, view.grid, strict=True)):
            if down[slot] and sum(down) == 1:
                likes.append(30.0 if lead(view) + gain > safe else -30)
            elif pairs(view, slot, card) and gain > 2:
                likes.append(20 + gain)
            elif down[slot]:
                place = gain / 10 + pair_hope(view, slot, card) / 20
                likes.append((8 if value <= good else 1 if value <= fair else -1) + place)
            elif gain >= (late_mend if down_at_rivals(view) > 2 else mend):
                likes.append(gain + 1 - 5 * bool(held and held.rank in wanted))
            else:
                likes.append(gain / 10 if sum(down) == 1 else gain / 10 - 1.5)
        return likes

    def takes(self, view: View, card: Card) -> bool:
        likes = self.likes(view, card)
        gain = view.swap_gains(card)[likes.index(max(likes))]
        return max(likes) > 3 and gain > self.w[5]


class Linear(Tuned):
    """A weighted sum of what a swap does."""

    w = (4.0, 0.05, 0.0, -0.2, -0.45, 0.4, -5.0, 0.2, -0.9)

    def likes(self, view: View, card: Card) -> list[float]:
        gains, down = view.swap_gains(card), hidden(view)
        if view.last_round:
            return list(gains)
        ahead, time, value = lead(view), down_at_rivals(view) - 2, view.rules.value
        likes = []
        for slot, (gain, held) in enumerate(zip(gains, view.grid, strict=True)):
            d, ends = down[slot], down[slot] and sum(down) == 1
            beside = sum(value(other) for other in partners(view, slot) if other)
            features = (
                *(d, d * ahead, d * time, (not d) * time * gain / 3),
                *(use_to_rival(view, held) - use_to_rival(view, card), ends * (ahead + gain)),
                *(ends, pairs(view, slot, card) * 5, d * beside / 3),
            )
            likes.append(gain + sum(w * f for w, f in zip(self.w, features, strict=True)))
        return likes


class Repairs(Tuned):
    """A grid costs what would be left after its worst cards were mended, while there is time."""

    w = (0.69, 0.15, 1.9, 8.6, 3.6, 0.24)

    def likes(self, view: View, card: Card) -> list[float]:
        gains, down = view.swap_gains(card), hidden(view)
        if view.last_round:
            return list(gains)
        first, second, mended, unknown, safe, feeding = self.w
        time, value = min(1, down_at_rivals(view) / 3), view.rules.value
        faults = [
            0 if held is None or pairs(view, slot, held) else max(0, value(held) - mended)
            for slot, held in enumerate(view.grid)
        ]

        def hope(faults: list[float]) -> float:
            worst, next_worst = sorted(faults, reverse=True)[:2]
            return time * (first * worst + second * next_worst)

        likes, ahead = [], lead(view)
        for slot, gain in enumerate(gains):
            after, columns = faults[:], view.rules.columns
            after[slot] = max(0, value(card) - mended)
            if pairs(view, slot, card):
                after = [f * (at % columns != slot % columns) for at, f in enumerate(after)]
            like = gain + hope(after) - hope(faults) + down[slot] * (unknown - 5.4)
            if down[slot] and sum(down) == 1:
                like = ahead + gain - safe
            fed = use_to_rival(view, view.grid[slot]) - use_to_rival(view, card)
            likes.append(like - feeding * fed)
        return likes


class WinChance(Tuned):
    """The chance of winning the hole: a lead counts for more as fewer cards are face down."""

    w = (1.6, 4.4, 8.1, 4.6, 0.5, 0.3)

    def likes(self, view: View, card: Card) -> list[float]:
        gains, down = view.swap_gains(card), hidden(view)
        if view.last_round:
            return list(gains)
        tempo, spread_a_card, spread, last_turn, feeding, hope = self.w
        ahead, theirs = lead(view), down_at_rivals(view)

        def chance(points: float, left: int, thrown: Card | None) -> float:
            points += tempo * (theirs - left) - feeding * use_to_rival(view, thrown)
            points -= last_turn * (left == 0)
            return math.tanh(points / (spread + spread_a_card * min(left, theirs)) / 3)

        now = chance(ahead, sum(down), card)
        slots = zip(hopeful_gains(view, card, hope), down, view.grid, strict=True)
        return [chance(ahead + gain, sum(down) - d, held) - now for gain, d, held in slots]


class Stages(Tuned):
    """An unknown card has one price for each number of cards that are still face down."""

    w = (8.5, 9.5, 11.0, 7.0, 0.1, 0.35)

    def likes(self, view: View, card: Card) -> list[float]:
        if view.last_round:
            return list(view.swap_gains(card))
        left, ahead = sum(hidden(view)), lead(view)
        price = (
            5.4 + ahead - self.w[3] if left == 1 else self.w[min(left, 4) - 2] + self.w[4] * ahead
        )
        slots = zip(savings(view, card, price), view.grid, strict=True)
        kept = use_to_rival(view, card)
        return [like + self.w[5] * (kept - use_to_rival(view, held)) for like, held in slots]


# The thresholds were fixed before any of those below was asked.


class Committee(Player):
    """Three of the others vote."""

    def __init__(self) -> None:
        self.members = Race(), Checklist(), Repairs()

    def act(self, view: View) -> Action:
        votes = [member.act(view) for member in self.members]
        return max(votes, key=votes.count)


class Playouts(Checklist):
    """It plays the hole out by the checklist, after each of its favourite moves."""

    favourites, guesses = 2, 20

    def act(self, view: View) -> Action:
        if view.phase == "turn" and Take() in view.legal_actions:
            choices: list[Action] = [Take(), Draw()]
        elif view.drawn and view.phase in ("drawn", "taken"):
            slots = enumerate(self.likes(view, view.drawn))
            likes: dict[Action, float] = {Swap(slot): like for slot, like in slots}
            options = {a: likes.get(a, 0) for a in (*likes, Discard()) if a in view.legal_actions}
            choices = sorted(options, key=options.__getitem__)[-self.favourites :]
        else:
            return super().act(view)
        worlds = [Simulation(view, self.rng) for _ in range(self.guesses)]
        return max(choices, key=lambda a: sum(self.margin(view, w.copy(), a) for w in worlds))

    def margin(self, view: View, world: Simulation, action: Action) -> float:
        world.play(action)
        while not world.over:
            world.play(super().act(world.view()))
        return sum(world.scores) - view.seats * world.scores[view.seat]


class MorePlayouts(Playouts):
    favourites, guesses = 4, 50
