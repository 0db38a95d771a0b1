"""A person's seat, in plain lines, for when there is no terminal."""

import sys

from rich.console import Console

from ninehole import Action, View
from ninehole_server.terminal.board.renderer import LEGEND, BoardRenderer
from ninehole_server.terminal.console import say
from ninehole_server.terminal.play.person import PersonChannel
from ninehole_server.terminal.play.typed_moves import Refused, question_for, read_move
from ninehole_server.terminal.reports.rule_book import rules_summary


def play_by_lines(console: Console, channel: PersonChannel) -> None:
    """Returns at the end of the match or of the input."""
    renderer, printed = BoardRenderer(80, plain=True), 0
    while prompt := channel.prompts.get():
        scorecard = [] if prompt.view else renderer.scorecard(prompt.board, 80)
        lines = (line.plain.rstrip() for line in renderer.table(prompt.board) + scorecard)
        say(console, "\n".join(["", *prompt.log[printed:], *lines]))
        printed = len(prompt.log) if prompt.view else 0
        if prompt.verdict:
            say(console, prompt.verdict)
            return
        action = _ask(console, channel, prompt.view) if prompt.view else None
        if prompt.view and action is None:
            return
        channel.replies.put(action)


def _ask(console: Console, channel: PersonChannel, view: View) -> Action | None:
    while True:
        say(console, question_for(view, ", hint, help, quit"))
        typed = (sys.stdin.readline() or "quit").strip().lower()
        if typed in ("q", "quit"):
            return None
        if typed in ("h", "hint", "?"):
            say(console, channel.hint(view))
            continue
        if typed in ("help", "rules"):
            say(console, f"{rules_summary(view.rules)} {LEGEND}")
            continue
        try:
            return read_move(typed, view)
        except Refused as refusal:
            say(console, str(refusal))
