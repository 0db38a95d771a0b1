"""A person's seat, in plain lines, for when there is no terminal."""

import sys

from rich.console import Console

from ninehole import Action, View
from ninehole_server.terminal.person import Chair
from ninehole_server.terminal.rule_book import primer
from ninehole_server.terminal.scenes import LEGEND, Painter
from ninehole_server.terminal.screen import say
from ninehole_server.terminal.typed_moves import Refused, choices, read_move, task


def play_by_lines(console: Console, chair: Chair) -> None:
    """Returns at the end of the match or of the input."""
    painter, told = Painter(80, plain=True), 0
    while prompt := chair.prompts.get():
        lines = painter.table(prompt.scene) + (
            [] if prompt.view else painter.scorecard(prompt.scene, 80)
        )
        say(
            console, "\n".join(["", *prompt.story[told:], *(line.plain.rstrip() for line in lines)])
        )
        told = len(prompt.story) if prompt.view else 0
        if prompt.verdict:
            say(console, prompt.verdict)
            return
        action = _ask(console, chair, prompt.view) if prompt.view else None
        if prompt.view and action is None:
            return
        chair.replies.put(action)


def _ask(console: Console, chair: Chair, view: View) -> Action | None:
    while True:
        say(console, f"{task(view)}: {choices(view)}, hint, help, quit")
        typed = (sys.stdin.readline() or "quit").strip().lower()
        if typed in ("q", "quit"):
            return None
        if typed in ("h", "hint", "?"):
            say(console, chair.hint(view))
            continue
        if typed in ("help", "rules"):
            say(console, f"{primer(view.rules)} {LEGEND}")
            continue
        try:
            return read_move(typed, view)
        except Refused as refusal:
            say(console, str(refusal))
