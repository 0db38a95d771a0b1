"""What a text bot is sent, and what it answers. docs/other-languages.md describes each line."""

import json
import re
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
from ninehole.rules.phases import PHASES, Phase
from ninehole.rules.view import FACE_UP_PART, KNOWN_BY_PART, View, each_copy

_MOST_REMEMBERED = 100_000
_SEED_MULTIPLIER = 0x9E3779B1  # Odd, and it spreads each bit of a checksum over the higher ones.
_WORD_START = re.compile("(?<=.)(?=[A-Z])")
_POINT, _ZERO = b".0"

# Each word comes with the space before it, and each line with the newline before it.
_CARDS = (b" ?", *[f" {card}".encode() for card in CARDS.values()])
_RANKS = tuple([f" {rank}".encode() for rank in RANKS])
_FLAGS = b" 0", b" 1"
_KNOWERS = tuple(
    [
        (" " + ("".join([str(seat) for seat in range(8) if mask >> seat & 1]) or "-")).encode()
        for mask in range(256)
    ]
)
_PHASES = {phase: f"\nphase {phase}".encode() for phase in PHASES}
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
        text, checksum = _Text(), crc32(view._data, self._rng_seed)
        text.add_line(b"\nseed", (checksum * _SEED_MULTIPLIER >> 16) & 0x7FFFFFFF)
        _add_events(text, news)
        self._add_state(text, view)
        self._add_grids(text, view)
        self._add_odds(text, view)
        text.add(_legal_line(view._menu))
        return self._start + text.written[: text.size]

    def _add_state(self, text: "_Text", view: View) -> None:
        text.add_line(b"\nhole", view.hole)
        text.add_line(b"\nturn", view.turn)
        text.add(b"\ntotals")
        for total in view.totals:
            text.add_whole(total)
        finisher, knocker, drawn, pile = view.finisher, view.knocker, view.drawn, view._pile()
        text.add_line(b"\nlast_round", finisher is not None)
        if finisher is not None:
            text.add_line(b"\nfinisher", finisher)
        if knocker is not None:
            text.add_line(b"\nknocker", knocker)
        text.add(_PHASES[view.phase])
        if drawn is not None:
            text.add(b"\ndrawn")
            text.add(_CARDS[drawn._code])
        if pile:
            text.add(b"\ntop_discard")
            text.add(_CARDS[pile[-1]])
        text.add(b"\ndiscards")
        text.add_each(pile, _CARDS)
        text.add_line(b"\nstock_size", view.stock_size)

    def _add_grids(self, text: "_Text", view: View) -> None:
        face_up, known_by = view._rows(FACE_UP_PART), view._rows(KNOWN_BY_PART)
        for seat in range(self._seats):
            text.add_line(b"\ngrid", seat)
            text.add_each(view._codes(seat), _CARDS)
            text.add_line(b"\nface_up", seat)
            text.add_each(face_up[seat], _FLAGS)
            text.add_line(b"\nknown_by", seat)
            text.add_each(known_by[seat], _KNOWERS)

    def _add_odds(self, text: "_Text", view: View) -> None:
        odds, drawable, phase = view._counted(), view._drawable(), view.phase
        text.add(b"\nunseen")
        text.add_each(each_copy(odds.copies), _CARDS)
        _add_draw_odds(text, drawable)
        text.add(b"\nexpected_score")
        for seat in range(self._seats):
            text.add_decimal(odds.expected_score(view._codes(seat)))
        offered = view.drawn or view.top_discard
        if offered is not None:
            for seat in range(self._seats):
                text.add_line(b"\nswap_gains", seat)
                for gain in odds.gains(view._codes(seat), offered._code):
                    text.add_decimal(gain)
        if phase is Phase.TURN:
            text.add(b"\ndraw_gain")
            text.add_decimal(odds.draw_gain(view._codes(self._seat), drawable))
        elif phase is Phase.TRADE:
            for action in view.legal_actions:
                if isinstance(action, Trade):
                    places = action.slot, action.seat, action.their_slot
                    text.add(b"\ntrade_gains %d %d %d" % places)
                    for gain in view.trade_gains(action):
                        text.add_decimal(gain)


class _Text:
    """Bytes that grow at the end. Compiled, it is far quicker than joining many pieces."""

    def __init__(self) -> None:
        self.written, self.size = bytearray(1024), 0

    def add(self, word: bytes) -> None:
        at, written = self._grow_by(len(word)), self.written
        for byte in word:
            written[at] = byte
            at += 1

    def add_each(self, codes: bytes, words: tuple[bytes, ...]) -> None:
        for code in codes:
            self.add(words[code])

    def add_line(self, key: bytes, number: int) -> None:
        self.add(key)
        self.add_whole(number)

    def add_whole(self, number: int) -> None:
        self.add(b" -" if number < 0 else b" ")
        self._add_digits(abs(number))

    def add_decimal(self, number: float) -> None:
        """With three decimals."""
        thousandths = int(abs(number) * 1000 + 0.5)
        self.add(b" -" if number < 0 and thousandths else b" ")
        self._add_digits(thousandths // 1000)
        at, written = self._grow_by(4), self.written
        written[at] = _POINT
        for place in range(3, 0, -1):
            written[at + place] = _ZERO + thousandths % 10
            thousandths //= 10

    def _add_digits(self, number: int) -> None:
        if number >= 10:
            self._add_digits(number // 10)
        at = self._grow_by(1)
        self.written[at] = _ZERO + number % 10

    def _grow_by(self, size: int) -> int:
        """Returns where the new part starts."""
        self.size += size
        if self.size > len(self.written):
            self.written += bytes(self.size)
        return self.size - size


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
    words = [_WORD_START.sub("_", type(event).__name__).lower()]
    for field in fields(event):
        value = getattr(event, field.name)
        words += map(str, value) if isinstance(value, tuple) else [_or_unknown(value)]
    return " ".join(words)


def _or_unknown(value: object) -> str:
    return "?" if value is None else str(value)


def _add_events(text: _Text, news: bytes) -> None:
    start = 0
    while start < len(news):
        size = news[start + 1]
        event = news[start : start + 2 + size]
        start += 2 + size
        if event[0] == events.SCORED:  # These are too many to remember.
            text.add(b"\nevent scored %d %d" % events.SCORED_FIELDS.unpack_from(event, 2))
            text.add_each(event[2 + events.SCORED_FIELDS.size :], _CARDS)
            continue
        line = _event_lines.get(event)
        if line is None:
            words = "".join([f"\nevent {_event_words(each)}" for each in events.decode(event)])
            line = _remember(_event_lines, event, words.encode())
        text.add(line)


def _add_draw_odds(text: _Text, drawable: bytes) -> None:
    by_rank, cards = [0] * 14, 0  # A C array, when compiled.
    for card in range(1, len(drawable)):
        rank, copies = RANK_OF[card], drawable[card]
        by_rank[rank] += copies
        cards += copies
    text.add(b"\ndraw_odds")
    for rank in range(len(RANKS)):
        if by_rank[rank]:
            text.add(_RANKS[rank])
            text.add_decimal(by_rank[rank] / cards)


def _legal_line(menu: Menu) -> bytes:
    line = _legal_lines.get(menu.codes)
    if line is None:
        text = f"\nlegal {', '.join(map(str, menu.actions))}\n"
        line = _remember(_legal_lines, menu.codes, text.encode())
    return line


def _remember(known: dict[bytes, bytes], key: bytes, text: bytes) -> bytes:
    if len(known) == _MOST_REMEMBERED:
        known.clear()
    known[key] = text
    return text
