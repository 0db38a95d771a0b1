"""A person's seat at the table."""

import threading

from rich.text import Text
from textual import events

from ninehole_server.terminal.apps.base import Page
from ninehole_server.terminal.board.renderer import LEGEND, BoardRenderer, fitted, shortened
from ninehole_server.terminal.console import keys_lines, plain
from ninehole_server.terminal.play.person import PersonChannel, Prompt
from ninehole_server.terminal.play.typed_moves import Refused, question_for, read_move
from ninehole_server.terminal.reports.rule_book import rules_summary
from ninehole_server.util.text import one_line

_KEYS = {"enter": "play", "tab": "next legal move", "?": "hint", "help": "rules", "q": "quit"}
_LONGEST = 30
_BESIDE_THE_TABLE = 15  # Lines that larger cards must leave.
_LEAST_LOG_LINES = 4  # The scoring rules are always shown if they leave more lines than this.


class PlayScreen(Page):
    def __init__(self, heading: str, channel: PersonChannel) -> None:
        super().__init__()
        self.prompt: Prompt | None = None
        self.waiting, self.explaining = True, False
        self.typed = self.remark = self.hint = ""
        self._heading, self._channel = heading, channel

    def on_mount(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()

    def on_key(self, event: events.Key) -> None:
        view = None if self.waiting or self.prompt is None else self.prompt.view
        if event.character == "q" and not self.typed:
            self.typed = "quit"  # Enter confirms, so that one wrong key does not end the match.
        elif event.key == "enter":
            self._submit()
        elif event.key == "backspace" and self.typed != "quit":
            self.typed = self.typed[:-1]
        elif event.key in ("backspace", "escape"):
            self.typed = ""
        elif event.key in ("tab", "shift+tab") and view:
            moves = list(map(str, view.legal_actions))
            step = 1 if event.key == "tab" else -1
            at = moves.index(self.typed) + step if self.typed in moves else min(step, 0)
            self.typed = moves[at % len(moves)]
        elif event.character == "?" and view:
            self.remark, self.hint = "", self._channel.hint(view)
        elif event.is_printable and self.typed != "quit":
            self.typed = (self.typed + (event.character or ""))[:_LONGEST]
        self.redraw()

    def body(self, renderer: BoardRenderer, height: int) -> list[Text]:
        lines = [fitted(self._heading, renderer.width, "bold"), Text()]
        if self.prompt is None:
            return [*lines, Text("Starting the bots.")]
        board = self.prompt.board
        table = renderer.table(board, height - _BESIDE_THE_TABLE - len(board.names))
        lines += [*table, Text(), *renderer.scorecard(board, renderer.width)]
        scoring = f"{rules_summary(board.rules)} {LEGEND}"
        notes = Text(scoring, "cyan").wrap(self.console, renderer.width)
        if self.explaining or height - len(lines) - len(notes) > _LEAST_LOG_LINES:
            lines += [Text(), *notes]
        room = max(2, height - len(lines) - 1)
        log = (renderer.words(line, board.names) for line in self.prompt.log[-room:])
        return [*lines, Text(), *(shortened(line, renderer.width, "dim") for line in log)]

    def footer(self, width: int) -> list[Text]:
        prompt = self.prompt
        if self.waiting or prompt is None:
            question = "Waiting for the bots."
        elif prompt.view:
            question = BoardRenderer(width, self.plain).words(question_for(prompt.view))
        else:
            question = f"{prompt.verdict} Enter leaves." if prompt.verdict else "Enter goes on."
        asked = list(plain(question, "bold").wrap(self.console, width))
        remark = one_line(self.remark or self.hint), "yellow"
        line = Text.assemble(f"> {self.typed}", (" ", "reverse"), "  ", remark)
        keys = [] if prompt and prompt.verdict else keys_lines(_KEYS, width)
        return [*asked, fitted(line, width), *keys]

    def _submit(self) -> None:
        typed, self.typed, prompt = self.typed.strip().lower(), "", self.prompt
        if typed == "quit" or (prompt and prompt.verdict):
            self.exit()
        elif typed in ("help", "rules"):
            self.explaining, self.remark = not self.explaining, ""
        elif prompt is None or self.waiting:
            self.typed = typed
        elif prompt.view and typed in ("h", "hint"):
            self.remark, self.hint = "", self._channel.hint(prompt.view)
        elif prompt.view and self.hint and not typed:
            self.remark = ""
        else:
            try:
                self._channel.replies.put(read_move(typed, prompt.view) if prompt.view else None)
                self.waiting, self.explaining, self.remark, self.hint = True, False, "", ""
            except Refused as refusal:
                self.remark = str(refusal)

    def _listen(self) -> None:
        try:
            while True:
                prompt = self._channel.prompts.get()
                self.call_from_thread(self._ask, prompt)
                if prompt is None or prompt.verdict:
                    return
        except RuntimeError:  # The screen has been closed.
            pass

    def _ask(self, prompt: Prompt | None) -> None:
        if prompt is None:
            self.exit()
        else:
            self.prompt, self.waiting = prompt, False
            self.redraw()
