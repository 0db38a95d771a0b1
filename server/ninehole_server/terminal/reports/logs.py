"""A bot's faults and output."""

import textwrap
from collections.abc import Callable

from rich.console import Console

from ninehole.rules.options import Rules
from ninehole_server.replay.walk import position_at
from ninehole_server.store.logs import BotLog, FaultGroup
from ninehole_server.terminal.board.grids import show_position
from ninehole_server.terminal.console import say
from ninehole_server.util.text import count

_MOST_GROUPS = 10
_LAST_LINES = 10


def show_log(
    console: Console,
    log: BotLog,
    rules: Rules,
    commands_for: Callable[[FaultGroup], dict[str, str]],
) -> None:
    if not log.played:
        say(console, f"{log.name}: left out", "bold")
        say(console, str(log.left_out), "yellow")
        return
    faults = sum(group.count for group in log.groups)
    say(console, f"{log.name}: {count(faults, 'fault') if faults else 'no faults'}", "bold")
    if log.left_out:
        say(console, f"Another of its submissions was left out: {log.left_out}", "yellow")
    if log.withdrawn:
        say(console, f"Withdrawn: {log.withdrawn}", "yellow")
    if log.void:
        say(console, f"Void: {log.void}", "yellow")
    for group in log.groups[:_MOST_GROUPS]:
        fault, record = group.first, group.record
        where = f"match {record.key.match_id}, hole {fault.hole + 1}, move {fault.move}"
        say(console)
        say(console, f"{group.count:,} x {fault.cause.kind}: {fault.cause.detail}", "red")
        say(console, f"  First in {where}:", "dim")
        view = position_at(record, rules, fault.hole, fault.move)
        show_position(console, view, record.key.seats)
        if fault.cause.trace:
            say(console, textwrap.indent(fault.cause.trace, "  "))
        for label, command in commands_for(group).items():
            say(console, f"  {label}: {command}")
    if (more := len(log.groups) - _MOST_GROUPS) > 0:
        say(console, f"\nAnd {count(more, 'other cause')}, which --json lists.", "dim")
    by_move = [
        f"  hole {each.hole + 1}, move {each.move}: {line}"
        for each in log.printed
        for line in each.text.splitlines()
    ]
    if log.output:
        _show_lines(console, "Output", log.output.rstrip("\n").split("\n"), cut=True)
    if log.match and by_move:
        heading = f"Printed in match {log.match.match_id}"
        _show_lines(console, heading, by_move, cut=bool(log.output))
    if not (log.output or by_move):
        kept = " that was kept with this match" if log.match else ""
        say(console, f"It printed nothing{kept}.", "dim")


def _show_lines(console: Console, heading: str, lines: list[str], cut: bool) -> None:
    if cut and console.is_terminal and len(lines) > _LAST_LINES:  # Or the faults would scroll away.
        heading += f", the last {_LAST_LINES} of {len(lines):,} lines (a pipe gets them all)"
        lines = lines[-_LAST_LINES:]
    say(console, f"\n{heading}:", "bold")
    say(console, "\n".join(lines))
