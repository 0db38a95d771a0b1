"""What a text bot is sent, and what it answers. docs/other-languages.md describes each line."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import lru_cache
from typing import Any
from zlib import crc32

from ninehole.rules import events
from ninehole.rules.actions import Trade
from ninehole.rules.cards import CARDS, RANK_OF, RANKS
from ninehole.rules.menus import Menu
from ninehole.rules.options import USUAL_VALUES, Rules, options_of
from ninehole.rules.phases import PHASES
from ninehole.rules.view import FACE_UP_PART, KNOWN_BY_PART, View

_MOST_REMEMBERED = 100_000
_SEED_MULTIPLIER = 0x9E3779B1  # Odd, and it spreads each bit of a checksum over the higher ones.

# A request is joined from pieces that are made beforehand. Each word comes with its space.
_CARDS = (b" ?", *[f" {card}".encode() for card in CARDS.values()])
_RANKS = tuple([f" {rank}".encode() for rank in RANKS])
_WHOLE_NUMBERS = tuple([b" %d" % number for number in range(256)])
_KNOWERS = tuple(
    [
        (" " + ("".join([str(seat) for seat in range(8) if mask >> seat & 1]) or "-")).encode()
        for mask in range(256)
    ]
)
_PHASES = {phase: f"\nphase {phase}".encode() for phase in PHASES}
_decimals: dict[int, bytes] = {}
_event_lines: dict[bytes, bytes] = {}
_legal_lines: dict[bytes, bytes] = {}


class RequestWriter:
    """Writes the requests of one seat in one match."""

    def __init__(
        self,
        match: int,
        seat: int,
        seats: int,
        rules: Rules,
        rng_seed: bytes,
        move_time: float,
        params: Mapping[str, Any],
    ) -> None:
        self._seat, self._seats, self._rng_seed = seat, seats, crc32(rng_seed)
        lines = [f"match {match}", f"seat {seat}", f"seats {seats}", *_rules_lines(rules)]
        lines += [f"param {_word(name)} {_word(value)}" for name, value in params.items()]
        self._start = "\n".join([*lines, f"time_left {move_time:g}"]).encode()

    def request(self, view: View, news: bytes) -> bytes:
        """`news` holds the events since the last request."""
        checksum = crc32(view._data, self._rng_seed)
        seed = (checksum * _SEED_MULTIPLIER >> 16) & 0x7FFFFFFF
        pieces = [self._start, b"\nseed %d" % seed]
        _add_events(pieces, news)
        self._add_state(pieces, view)
        self._add_grids(pieces, view)
        self._add_odds(pieces, view)
        pieces.append(_legal_line(view._menu))
        return b"".join(pieces)

    def _add_state(self, pieces: list[bytes], view: View) -> None:
        _add_number(pieces, b"\nhole", view.hole)
        _add_number(pieces, b"\nturn", view.turn)
        pieces.append(b"\ntotals")
        for total in view.totals:
            pieces.append(_whole(total))
        _add_number(pieces, b"\nlast_round", view.last_round)
        if view.last_round:
            _add_number(pieces, b"\nfinisher", view.finisher)  # type: ignore[arg-type]
            if view.knocker is not None:
                _add_number(pieces, b"\nknocker", view.knocker)
        pieces.append(_PHASES[view.phase])
        if view.drawn is not None:
            pieces.append(b"\ndrawn")
            pieces.append(_CARDS[view.drawn._code])
        pile = view._pile()
        if pile:
            pieces.append(b"\ntop_discard")
            pieces.append(_CARDS[pile[-1]])
        pieces.append(b"\ndiscards")
        _add_each(pieces, pile, _CARDS)
        _add_number(pieces, b"\nstock_size", view.stock_size)

    def _add_grids(self, pieces: list[bytes], view: View) -> None:
        face_up, known_by = view._rows(FACE_UP_PART), view._rows(KNOWN_BY_PART)
        for seat in range(self._seats):
            _add_number(pieces, b"\ngrid", seat)
            _add_each(pieces, view._codes(seat), _CARDS)
            _add_number(pieces, b"\nface_up", seat)
            _add_each(pieces, face_up[seat], _WHOLE_NUMBERS)
            _add_number(pieces, b"\nknown_by", seat)
            _add_each(pieces, known_by[seat], _KNOWERS)

    def _add_odds(self, pieces: list[bytes], view: View) -> None:
        odds = view._counted()
        pieces.append(b"\nunseen")
        copies = odds.copies
        for card in range(1, len(copies)):
            for _ in range(copies[card]):
                pieces.append(_CARDS[card])
        _add_draw_odds(pieces, view._drawable())
        pieces.append(b"\nexpected_score")
        for seat in range(self._seats):
            pieces.append(_decimal(odds.expected_score(view._codes(seat))))
        offered = view.drawn or view.top_discard
        if offered is not None:
            for seat in range(self._seats):
                _add_number(pieces, b"\nswap_gains", seat)
                for gain in odds.gains(view._codes(seat), offered._code):
                    pieces.append(_decimal(gain))
        if view.phase == "turn":
            pieces.append(b"\ndraw_gain")
            pieces.append(_decimal(self._draw_gain(view)))
        elif view.phase == "trade":
            for action in view.legal_actions:
                if isinstance(action, Trade):
                    own, theirs = view.trade_gains(action)
                    places = action.slot, action.seat, action.their_slot
                    pieces += b"\ntrade_gains %d %d %d" % places, _decimal(own), _decimal(theirs)

    def _draw_gain(self, view: View) -> float:
        """The mean gain of a drawn card in its best slot. One that gains nothing counts as 0."""
        odds, grid, drawable = view._counted(), view._codes(self._seat), view._drawable()
        points, cards = 0.0, 0
        for card in range(1, len(drawable)):
            copies = drawable[card]
            if copies:
                best = 0.0
                for gain in odds.gains(grid, card):
                    best = max(best, gain)
                points += copies * best
                cards += copies
        return points / cards if cards else 0.0


def match_end(match: int, news: bytes, totals: Iterable[int], places: Iterable[int]) -> bytes:
    """Its keys are in no request, so a program that ignores them is not misled."""
    lines = [f"last_event {match} {_event_words(event)}" for event in events.decode(news)]
    results = [f"{total} {place}" for total, place in zip(totals, places, strict=True)]
    return "\n".join([*lines, " ".join([f"match_end {match}", *results]), ""]).encode()


@lru_cache(maxsize=4096)
def code_in(line: bytes, choices: Menu) -> bytes | None:
    """The legal action that an answer names. Case and spacing do not matter."""
    words = " ".join(line.decode("utf-8-sig", "replace").lower().split())
    return next((code for action, code in choices.code_of.items() if str(action) == words), None)


@lru_cache
def _rules_lines(rules: Rules) -> tuple[str, ...]:
    options = options_of(rules)
    values, powers = USUAL_VALUES | options.pop("values"), options.pop("powers")
    set_bonus = options.pop("set_bonus")
    return (
        _line_of_pairs("rules", {key: own for key, own in options.items() if own is not None}),
        _line_of_pairs("set_bonus", set_bonus),
        _line_of_pairs("values", values),
        _line_of_pairs("powers", powers),
        " ".join(["line_slots", *map(_option_word, rules.line_slots)]),
    )


def _line_of_pairs(key: str, pairs: Mapping[str, Any]) -> str:
    return " ".join([key, *[f"{name} {_option_word(value)}" for name, value in pairs.items()]])


def _option_word(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value)) or "-"
    return str(int(value) if isinstance(value, bool) else value)


def _word(value: Any) -> str:
    """Text that is one word stays as it is. All else is JSON, which has no line break."""
    is_plain = isinstance(value, str) and value.isprintable() and len(value.split(" ")) == 1
    return value if is_plain and value else json.dumps(value)


def _event_words(event: events.Event) -> str:
    name = "".join([f"_{c.lower()}" if c.isupper() else c for c in type(event).__name__])
    words = [name.removeprefix("_")]
    for field in fields(event):
        value = getattr(event, field.name)
        words += map(str, value) if isinstance(value, tuple) else [_or_unknown(value)]
    return " ".join(words)


def _or_unknown(value: object) -> str:
    return "?" if value is None else str(value)


def _add_events(pieces: list[bytes], news: bytes) -> None:
    start = 0
    while start < len(news):
        size = news[start + 1]
        event = news[start : start + 2 + size]
        start += 2 + size
        if event[0] == events.SCORED:  # These are too many to remember.
            pieces.append(b"\nevent scored %d %d" % events.SCORED_FIELDS.unpack_from(event, 2))
            _add_each(pieces, event[2 + events.SCORED_FIELDS.size :], _CARDS)
            continue
        line = _event_lines.get(event)
        if line is None:
            text = "".join([f"\nevent {_event_words(each)}" for each in events.decode(event)])
            line = _remember(_event_lines, event, text.encode())
        pieces.append(line)


def _add_draw_odds(pieces: list[bytes], drawable: bytes) -> None:
    by_rank, cards = [0] * len(RANKS), 0
    for card in range(1, len(drawable)):
        copies = drawable[card]
        if copies:
            by_rank[RANK_OF[card]] += copies
            cards += copies
    pieces.append(b"\ndraw_odds")
    for rank in range(len(by_rank)):
        copies = by_rank[rank]
        if copies:
            pieces.append(_RANKS[rank])
            pieces.append(_decimal(copies / cards))


def _legal_line(menu: Menu) -> bytes:
    line = _legal_lines.get(menu.codes)
    if line is None:
        text = f"\nlegal {', '.join(map(str, menu.actions))}\n"
        line = _remember(_legal_lines, menu.codes, text.encode())
    return line


def _add_number(pieces: list[bytes], key: bytes, number: int) -> None:
    pieces.append(key)
    pieces.append(_whole(number))


def _add_each(pieces: list[bytes], codes: bytes, words: tuple[bytes, ...]) -> None:
    for code in codes:
        pieces.append(words[code])


def _whole(number: int) -> bytes:
    return _WHOLE_NUMBERS[number] if 0 <= number < len(_WHOLE_NUMBERS) else b" %d" % number


def _decimal(number: float) -> bytes:
    """With three decimals."""
    thousandths = int(number * 1000 + (0.5 if number > 0 else -0.5))
    word = _decimals.get(thousandths)
    if word is None:
        word = _remember(_decimals, thousandths, b" %.3f" % (thousandths / 1000))
    return word


def _remember(known: dict[Any, bytes], key: object, text: bytes) -> bytes:
    if len(known) == _MOST_REMEMBERED:
        known.clear()
    known[key] = text
    return text
