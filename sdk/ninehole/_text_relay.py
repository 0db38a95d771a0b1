"""Plays for a program that speaks text: `python -P -m ninehole._text_relay COMMAND...`.

To the referee, this process is the bot. The program is its child.
"""

import gc
import json
import math
import os
import signal
import sys
from collections.abc import Mapping
from itertools import islice
from time import monotonic
from typing import Any, NoReturn

import grpc

from ninehole import _client, _wire
from ninehole._tables import Progress
from ninehole._text_program import Ended, Program
from ninehole._text_requests import RequestWriter, code_in, match_end
from ninehole.rules.menus import Menu, menu
from ninehole.rules.view import View
from ninehole.v1 import referee_pb2 as pb

# A quick program is sent several requests at once, because waking it costs more than they do.
_MOST_AT_ONCE = 48
_TIME_AT_ONCE = 0.005  # Seconds.
_LINES_SHOWN, _LONGEST_SHOWN = 3, 60
_LONGEST_REQUEST_SHOWN = 3000


class _Table:
    def __init__(self, start: pb.MatchStart, params: Mapping[str, Any]) -> None:
        self._rules = _wire.decode_rules(start.rules)
        self._seats, self._seat = start.seats, start.seat
        self.room_to_print = _wire.MAX_PRINTED_A_MATCH
        move_time = start.move_time or math.inf
        self._writer = RequestWriter(
            start.table, start.seat, start.seats, self._rules, start.rng_seed, move_time, params
        )

    def request(self, view: bytes, choices: Menu, news: bytes) -> bytes:
        return self._writer.request(View(self._rules, self._seats, self._seat, view, choices), news)


class Relay:
    """An answer does not name its request, so a line too many or too few would shift the others.
    The answers to several requests are therefore used only if each has exactly one line.
    Otherwise each request is asked again alone, with no events. One case cannot be caught: a second
    answer that is legal for the next request may be played there.
    """

    def __init__(self, program: Program, params: Mapping[str, Any]) -> None:
        self._program, self._params = program, params
        self._tables: dict[int, _Table] = {}
        self._ends = b""
        self._at_once, self._prints = 1, False
        self._sent: list[bytes] = []
        self._came_back: list[bytes] = []
        self._sent_at = 0.0

    def start(self, start: pb.MatchStart) -> None:
        self._tables[start.table] = _Table(start, self._params)

    def finish(self, end: pb.MatchEnd) -> None:
        del self._tables[end.table]
        self._ends += match_end(end.table, end.events, end.totals, end.places)

    def answer_in_turn(self, requests: pb.Requests, progress: Progress) -> None:
        tables = [self._tables[number] for number in requests.tables]
        views, news = requests.views[:], requests.events[:]
        menus = list(map(menu, requests.legal_actions))
        unwritten = map(_Table.request, tables, views, menus, news)
        texts, first = list(islice(unwritten, self._at_once)), 0
        while first < len(tables):
            part = slice(first, min(first + self._at_once, len(texts)))
            self._send(texts[part])
            texts += islice(unwritten, self._at_once)  # Meanwhile, the program works.
            if not self._collect(tables[part], menus[part], progress):
                for at in range(part.start, part.stop):
                    self._send([tables[at].request(views[at], menus[at], b"")])
                    self._collect([tables[at]], [menus[at]], progress)
            first = part.stop

    def close(self) -> None:
        self._program.send(self._ends)
        self._program.finish()

    def exit_with_report(self, detail: str) -> NoReturn:
        """The host takes the fault's detail from the end of this output."""
        report = self._exchange() if self._sent else ""
        print(f"\n{report}", end="", file=sys.stderr)
        _wire.exit_with(_wire.FAULT_MARK, detail)

    def _send(self, texts: list[bytes]) -> None:
        self._sent, self._came_back, self._sent_at = texts, [], monotonic()
        self._program.send(b"".join([self._ends, *texts]))
        self._ends = b""

    def _collect(self, tables: list[_Table], menus: list[Menu], progress: Progress) -> bool:
        """Returns False if it cannot tell which line answers which request."""
        program, texts, lines, times = self._program, self._sent, self._came_back, list[float]()
        while len(lines) < len(texts):
            lines += program.read_lines()
            times += [monotonic()] * (len(lines) - len(times))
        codes = list(map(code_in, lines, menus))
        if None in codes or len(lines) > len(texts):
            for line in program.lines_until_it_reads():
                if len(lines) <= _MOST_AT_ONCE:
                    lines.append(line)
        printed = program.take_printed()
        # What it prints is kept with its move, and that takes one request at a time.
        # So the first thing that a quick program prints may be kept with no move.
        self._prints = self._prints or bool(printed)
        if self._prints:
            self._at_once = 1
        elif times[-1] - self._sent_at > _TIME_AT_ONCE:
            self._at_once = max(1, self._at_once // 2)
        elif len(texts) == self._at_once:
            self._at_once = min(2 * self._at_once, _MOST_AT_ONCE)
        if len(lines) > len(texts) > 1:
            self._at_once = 1
            return False
        if printed and len(texts) == 1:
            kept = printed[: min(tables[0].room_to_print, _wire.MAX_PRINTED)]
            tables[0].room_to_print -= len(kept)
            progress.add_printed(kept)
        if len(lines) > len(texts):
            progress.add(_failure(texts[0], lines))
        else:
            for text, line, code, time in zip(texts, lines, codes, times, strict=True):
                progress.add(code or _failure(text, [line]), time)
        self._sent = []
        return True

    def _exchange(self) -> str:
        if len(self._sent) > 1:
            answered = f"{len(self._came_back)} lines came back"
            return f"{_wire.REQUEST_HEADING} {len(self._sent)} requests, and {answered}."
        return _exchange(self._sent[0], self._came_back, self._program.unfinished_line)


def _failure(request: bytes, lines: list[bytes]) -> pb.Failure:
    legal = request.decode().splitlines()[-1].removeprefix("legal ")
    detail = f"it answered {_quoted(lines[0])}, and the legal actions are {legal}"
    if len(lines) > 1:
        detail = (
            f"it wrote more than one line, starting with {_quoted(lines[0])}. Standard output is "
            "for the answer alone: print all else on standard error"
        )
    return pb.Failure(
        kind=pb.FAILURE_KIND_ILLEGAL,
        detail=detail[: _wire.MAX_DETAIL],
        trace=_exchange(request, lines),
    )


def _exchange(request: bytes, lines: list[bytes], unfinished_line: bytes = b"") -> str:
    sent = request.decode()
    if len(sent) > _LONGEST_REQUEST_SHOWN:
        half = _LONGEST_REQUEST_SHOWN // 2
        sent = f"{sent[:half]}\n[...]\n{sent[-half:]}"
    came_back = [_quoted(line) for line in lines[:_LINES_SHOWN]]
    if unfinished_line:
        came_back.append(f"{_quoted(unfinished_line)}, with no newline after it")
    indented = "".join(f"\n  {line}" for line in sent.splitlines())
    return f"{_wire.REQUEST_HEADING}{indented}\nWhat came back: {', '.join(came_back) or 'nothing'}"


def _quoted(line: bytes) -> str:
    text = line.decode(errors="replace").rstrip("\r")
    shortened = text[:_LONGEST_SHOWN] + "..." if len(text) > _LONGEST_SHOWN else text
    return json.dumps(shortened, ensure_ascii=False)


def main() -> None:
    gc.freeze()  # Or each full collection walks the SDK's modules, on the bot's clock.
    program = _start(sys.argv[1:])
    relay = Relay(program, json.loads(os.environ[_wire.PARAMS_VARIABLE]))
    if sys.platform != "win32":  # The host sends this to a bot that has hung.
        signal.signal(signal.SIGUSR1, lambda *_: relay.exit_with_report("no answer came"))
    try:
        _client.play(relay, os.environ[_wire.SERVER_VARIABLE], os.environ[_wire.TOKEN_VARIABLE])
        relay.close()
    except Ended:
        program.take_printed()
        relay.exit_with_report(_why_ended(program))
    except grpc.RpcError as error:
        sys.exit(f"The referee ended the connection: {error.details()}")


def _start(command: list[str]) -> Program:
    """It may take its time to load: no clock of a move runs until this returns."""
    try:
        program = Program(command)
    except OSError as error:
        _wire.exit_with(_wire.REFUSAL_MARK, f"it could not be launched: {error}")
    try:
        line = next(program.lines_until_it_reads(), None)
    except Ended:
        program.take_printed()
        _wire.exit_with(_wire.FAULT_MARK, _why_ended(program))
    if line is not None:
        _wire.exit_with(
            _wire.REFUSAL_MARK,
            f"it wrote {_quoted(line)} before any request. Standard output is for answers "
            "alone, one for each line that starts with legal. Print all else on standard error",
        )
    program.take_printed()
    return program


def _why_ended(program: Program) -> str:
    return f"the program {program.how_it_ended()}"


if __name__ == "__main__":
    main()
