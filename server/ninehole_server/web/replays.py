"""A replay as data for the page's script, so that the script needs no rules.

The table is a list of cards: each grid, the top discard, and the card in hand. Lower case is face
down. A frame is the mover's seat (-1 for none), its words, the places that changed, and any fault's
kind. In the words, `{2}` stands for the name of seat 2. A hole's `costs` are by frame: the words
for a move's cost, whether it is a mistake to stop at, and the cost.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ninehole import events
from ninehole.rules.cards import CARD_OR_NONE, NO_CARD
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole_server.judge.costs import WORTH_SHOWING, mistakes_in
from ninehole_server.judge.values import usual_judge
from ninehole_server.judge.wording import cost_line, opinion_note, worth_a_line
from ninehole_server.model.matches import MatchRecord
from ninehole_server.replay.board import cancelled_slots
from ninehole_server.replay.narration import ending_sentences, sentence
from ninehole_server.replay.replay import Frame, Replay
from ninehole_server.replay.walk import played_holes
from ninehole_server.util.text import count

MOST_HOLES = 18
MOST_MOVES = 1500

_CARD = re.compile(r"\b([2-9TJQKA][SHDC]|X)\b")
_CARD_FACES = str.maketrans({"S": "♠", "H": "♥", "D": "♦", "C": "♣", "T": "10", "X": "a joker"})


@dataclass(frozen=True)
class ShownMatch:
    record: MatchRecord
    holes: list[dict[str, Any]]
    hole_count: int
    """Of the whole match."""
    note_on_costs: str
    """It is empty if there is no judge for the rules."""


def shown_match(
    record: MatchRecord,
    rules: Rules,
    about_faults: bool = False,
    judged: bool = True,
    with_holes: Sequence[int] = (),
) -> ShownMatch:
    """Of a long match, only some holes fit: those asked for, those with faults, and the last."""
    moves: Counter[int] = Counter()
    totals = [(0,) * len(record.totals)]
    for played in played_holes(record, rules):
        moves[played.hole.number] = len(played.codes)
        if played.hole.scores:
            totals.append(tuple(map(sum, zip(totals[-1], played.hole.scores, strict=True))))
    faulty = [fault.hole for fault in record.faults if about_faults]
    shown: set[int] = set()
    for number in dict.fromkeys([*with_holes, *faulty, *reversed(moves)]):
        too_long = sum(moves[hole] for hole in (*shown, number)) > MOST_MOVES
        if shown and (too_long or len(shown) == MOST_HOLES):
            break
        shown.add(number)
    replay = Replay.of(record, rules, shown)
    judge = usual_judge(rules, len(record.totals)) if judged else None
    costs: defaultdict[int, dict[int, tuple[str, bool, float]]] = defaultdict(dict)
    for each in worth_a_line(mistakes_in(judge, rules, record, shown) if judge else ()).values():
        if each.move < MOST_MOVES:
            words, stops = with_faces(cost_line(each)), each.cost >= WORTH_SHOWING
            costs[each.hole][each.move + 1] = words, stops, round(each.cost, 2)
    holes = [
        _hole_data(replay, list(frames)) | {"before": totals[number], "costs": costs[number]}
        for number, frames in groupby(replay.frames, key=lambda frame: frame.hole.number)
    ]
    return ShownMatch(record, holes, len(moves), opinion_note(judge.name) if judge else "")


def _hole_data(replay: Replay, frames: list[Frame]) -> dict[str, Any]:
    hole, names = frames[-1].hole, [f"{{{seat}}}" for seat in range(len(replay.names))]
    shown: list[list[Any]] = []
    table: dict[int, str] = {}

    def show(seat: int, sentences: list[str], cards: list[str], *fault: str) -> None:
        changes = {place: card for place, card in enumerate(cards) if table.get(place) != card}
        table.update(changes)
        words = " ".join(text.removesuffix(".") + "." for text in sentences)
        shown.append([seat, with_faces(words), changes, *fault])

    start, *moves = frames
    opening = [sentence(replay.events_in(start, "all")[0], names, hole.rules)]
    if hole.rules.opening == "peek":
        opening.append("Each seat has seen its bottom row")
    show(-1, opening, _cards(start.hole))
    for frame in moves[:MOST_MOVES]:
        seen = (e for e in replay.events_in(frame, "all") if not isinstance(e, events.Scored))
        kinds = [fault.cause.kind] if (fault := replay.fault_in(frame)) else []
        sentences = [sentence(event, names, hole.rules) for event in seen]
        show(frame.mover, sentences, _cards(frame.hole), *kinds)
    over = "The hole is over"
    if skipped := len(moves[MOST_MOVES:]):
        over += f", after {count(skipped, 'more move')}"
    show(-1, [over, *ending_sentences(hole, names)], [card.upper() for card in _cards(hole)])
    cancelled = [
        seat * hole.cards.size + slot
        for seat in range(hole.seats)
        for slot in sorted(cancelled_slots(hole.rules, hole.cards.grid(seat)))
    ]
    return {"number": hole.number, "frames": shown, "scores": hole.scores, "cancelled": cancelled}


def with_faces(words: str) -> str:
    return _CARD.sub(lambda card: card[0].translate(_CARD_FACES), words)


def _cards(hole: Hole) -> list[str]:
    layout = hole.cards
    codes = [*layout.grids, layout.pile[-1] if layout.pile else NO_CARD, hole.hand]
    names = [str(CARD_OR_NONE[code] or "") for code in codes]
    face_up = [*layout.face_up, True, True]
    return [name if up else name.lower() for name, up in zip(names, face_up, strict=True)]
