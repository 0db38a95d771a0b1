"""The shuffle of `dealing.shuffled`, made quick for cards."""

from collections.abc import Sequence
from hashlib import shake_256

_MOST_CARDS = 1024  # The rules allow 896.
_GROUPS = 64


def shuffle_cards(key: bytes, cards: Sequence[int], hole: int, count: int) -> bytearray:
    """Each card gets a random ticket of eight bytes, and the cards are sorted by their tickets."""
    pack = bytes(cards)
    size = len(pack)
    if size > _MOST_CARDS:
        raise ValueError(f"a pack has at most {_MOST_CARDS} cards")
    tickets = shake_256(key + f"hole\n{hole}\n{count}".encode()).digest(8 * size)

    # The first six bits put each ticket in a small group. These lists are C arrays when compiled.
    starts, ends, order = [0] * 65, [0] * 64, [0] * 1024
    for place in range(size):
        starts[(tickets[8 * place] >> 2) + 1] += 1
    for group in range(_GROUPS):
        ends[group] = starts[group]
        starts[group + 1] += starts[group]
    for place in range(size):  # An insertion sort within each group.
        group = tickets[8 * place] >> 2
        at = ends[group]
        ends[group] += 1
        while at > starts[group] and _is_lower(tickets, place, order[at - 1]):
            order[at] = order[at - 1]
            at -= 1
        order[at] = place

    shuffled = bytearray(pack)
    for at in range(size):
        shuffled[at] = pack[order[at]]
    return shuffled


def _is_lower(tickets: bytes, place: int, other: int) -> bool:
    for at in range(8):
        if tickets[8 * place + at] != tickets[8 * other + at]:
            return tickets[8 * place + at] < tickets[8 * other + at]
    return False
