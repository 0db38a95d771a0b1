"""Prints the log of `watch`, `match` and `replay`: a line for each turn, and news apart from them.

On a pipe it has no styles, writes cards as the exports do, and never cuts or folds a line.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from ninehole.rules import events
from ninehole.rules.cards import CARDS, Card, code_of
from ninehole_server.model.titles import hole_title
from ninehole_server.replay import narration
from ninehole_server.replay.board import cancelled_slots
from ninehole_server.replay.turns import Turn
from ninehole_server.spectate.news import News
from ninehole_server.terminal.board.grids import grid_rows, side_by_side
from ninehole_server.terminal.board.renderer import SUITS, name_in
from ninehole_server.terminal.console import as_shown
from ninehole_server.util.text import one_line

# Neither light nor dark, so that they can be read on any background.
_BOT_COLOURS = [f"color({number})" for number in (32, 166, 28, 163, 99, 136, 30, 131)]
_GOOD, _BAD, _NOTABLE = "color(28)", "color(160)", "color(130)"
_MARK_COLOURS = {"pair": _GOOD, "line": _GOOD, "gift": _NOTABLE, "fault": _BAD}
_OTHER_MARKS = "color(25)"
_NEWS_COLOURS = {"fault": _BAD, "notice": _NOTABLE, "leader": _GOOD, "winner": _GOOD}
_HEADINGS = ("tournament", "match", "end")
_LABEL_WIDTH = len("result: ")
_ROOM_FOR_MARKS, _ROOM_FOR_POWERS = 8, 36  # With less room after the grid, it is left out.


def news_line(news: News) -> Text:
    if news.kind in _HEADINGS:
        return Text(one_line(news.text), "bold")
    label = f"{news.kind}:".ljust(_LABEL_WIDTH), f"bold {_NEWS_COLOURS.get(news.kind, '')}"
    return Text.assemble(label, one_line(news.text))


def _badge(mark: str) -> Text:
    return Text(mark.upper(), f"bold color(231) on {_MARK_COLOURS.get(mark, _OTHER_MARKS)}")


class LogPrinter:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._suits = console.is_terminal and not console.options.ascii_only
        self._card_width = 3 if self._suits else 2
        self._colours: dict[str, str] = {}
        self._next_colours = deque(_BOT_COLOURS)
        self._last_block = ""

    def show(self, entries: Iterable[Turn | News]) -> None:
        for entry in entries:
            if isinstance(entry, Turn):
                self.show_turn(entry)
            else:
                self._show_news(entry)
        self._console.file.flush()

    def show_turn(self, turn: Turn, remarks: Iterable[str] = ()) -> None:
        names = self._seat_names(turn.names)
        if turn.opens_hole:
            self._show_start(turn, names)
        self._print(self._turn_line(turn, names), indent=max(name.cell_len for name in names) + 4)
        for fault, instead in turn.faults:
            kind, detail = fault.cause.kind, fault.cause.detail
            cause = f"{kind}: {detail}" if detail else kind
            name = turn.names[fault.seat]
            self._note(f"Fault by {name}, {cause}. Played instead: {instead}.", _BAD)
        for remark in remarks:
            self._note(remark, "dim")
        for event in turn.told:
            finished_another = isinstance(event, events.LastRound) and event.finisher != turn.seat
            if finished_another or isinstance(event, events.Reshuffled):
                self._note(narration.sentence(event, turn.names, turn.hole.rules), _NOTABLE)
        if turn.hole.scores:
            self._show_ending(turn, names)

    def _show_news(self, news: News) -> None:
        block = "heading" if news.kind in _HEADINGS else "news"
        if self._last_block not in ("", block):
            self._print(Text())
        self._last_block = block
        if news.kind == "match":
            self._seat_names(news.bots)  # It may change their colours.
        line = news_line(replace(news, text=as_shown(self._console, news.text)))
        for bot in news.bots if self._console.is_terminal else ():
            whole_name = rf"(?<= ){re.escape(as_shown(self._console, bot))}(?![^ ,.])"
            line.highlight_regex(whole_name, self._colour_of(bot))
        self._print(line, indent=_LABEL_WIDTH)

    def _show_start(self, turn: Turn, names: Sequence[Text]) -> None:
        hole, self._last_block = turn.hole, "hole"
        title = hole_title(hole.rules, hole.number), "bold"
        upcard = self._card(CARDS[hole.cards.upcard])
        self._print(Text())
        first = names[hole.first]
        self._print(Text.assemble(title, ": ", first, " plays first, ", upcard, " is on the pile"))
        if hole.rules.opening == "peek":
            face_down = "A faint card" if self._suits else "A card in lower case"
            self._note(f"Each seat peeks at its bottom row. {face_down} lies face down.", "dim")

    def _turn_line(self, turn: Turn, names: Sequence[Text]) -> Text:
        """The bot, what it did, its grid afterwards if that fits, and then all else."""
        rules, name = turn.hole.rules, names[turn.seat].copy()
        name.align("left", max(each.cell_len for each in names))
        did = self._main_moves(turn)
        last_slot = len(turn.grid) - 1
        did.pad_right(len(f"draws  for , slot {last_slot}") + 2 * self._card_width - len(did))
        line = Text.assemble("  ", name, "  ", did, "  ")
        grid = self._grid_line(turn)
        room = _ROOM_FOR_POWERS if rules.powers or rules.flip_after_discard else _ROOM_FOR_MARKS
        if line.cell_len + grid.cell_len + 2 + room <= self._console.width:
            line += grid + "  "
        later = Text(", ").join(self._later_moves(turn, names))
        return line + Text(" ").join([*map(_badge, turn.marks), later])

    def _main_moves(self, turn: Turn) -> Text:
        match turn.told:
            case [events.Knocked(), *_]:
                return Text("knocks")
            case [events.Flipped(seat, slot, card), *_] if turn.hole.turns[seat]:
                return Text.assemble("flips ", self._cell(card), f", slot {slot}")
            case [events.Flipped(), *_]:
                flipped = (each.card for each in turn.told if isinstance(each, events.Flipped))
                return Text(" ").join([Text("flips"), *map(self._cell, flipped)])
        verb = "draws " if isinstance(turn.told[0], events.Drew) else "takes "
        did = Text.assemble(verb, self._cell(turn.picked_up))
        if isinstance(swap := turn.told[1], events.Swapped):
            return Text.assemble(did, " for ", self._cell(swap.discarded), f", slot {swap.slot}")
        return did.append(", discards it", "dim")

    def _later_moves(self, turn: Turn, names: Sequence[Text]) -> Iterator[Text]:
        """What followed a discard: the card's power, or a flip."""
        if not any(isinstance(event, events.Discarded) for event in turn.told):
            return
        for event in turn.told:
            if isinstance(event, events.Peeked | events.Traded | events.Passed | events.Flipped):
                shown = [name.plain for name in names]
                words = narration.action_words(event, shown, turn.hole.rules)
                if card := getattr(event, "card", None):
                    before, _, after = words.partition(str(card))
                    yield Text.assemble(before, self._card(card), after)
                else:
                    yield Text(words)

    def _grid_line(self, turn: Turn) -> Text:
        hole, cells = turn.hole, []
        face_up = hole.cards.face_up[turn.seat * hole.cards.size :]
        cancelled = cancelled_slots(hole.rules, map(code_of, turn.grid))
        for slot, card in enumerate(turn.grid):
            cell = self._cell(card, "strike" if slot in cancelled else "")
            if card and not face_up[slot]:
                cell.plain = cell.plain.lower()
                cell.stylize("dim")
            cells.append(cell)
        return Text(" / ").join(grid_rows(cells, hole.rules.columns))

    def _show_ending(self, turn: Turn, names: Sequence[Text]) -> None:
        hole, blocks = turn.hole, []
        for note in narration.ending_sentences(hole, turn.names):
            self._note(note, _NOTABLE)
        for seat, name in enumerate(names):
            grid = [CARDS[code] for code in hole.cards.grid(seat)]
            cancelled = cancelled_slots(hole.rules, hole.cards.grid(seat))
            cells = [self._final_cell(card, slot in cancelled) for slot, card in enumerate(grid)]
            title = Text.assemble(" ", name, (f" {hole.scores[seat]}", "bold"))
            blocks.append([title, *grid_rows(cells, hole.rules.columns)])
        for line in side_by_side(blocks, self._console.width):
            self._print(line)
        order = sorted(range(hole.seats), key=turn.totals.__getitem__)
        totals = Text(", ").join(Text.assemble(names[n], f" {turn.totals[n]}") for n in order)
        self._print(Text())
        self._print(Text.assemble((f"  Totals after hole {hole.number + 1}: ", "bold"), totals), 4)
        for note in narration.play_to_sentences(hole.rules, turn.totals):
            self._note(note, _NOTABLE)

    def _final_cell(self, card: Card, cancelled: bool) -> Text:
        """A cancelled card stands between dashes, which show where styles do not."""
        edge = "-" if cancelled else " "
        cell = Text.assemble(edge, self._card(card), edge, style="strike" if cancelled else "")
        return Text.assemble(" " * (self._card_width + 2 - len(cell)), cell)

    def _card(self, card: Card | None) -> Text:
        if card is None:
            return Text("··" if self._suits else "..", "dim")
        name = card.rank.replace("T", "10") + SUITS.get(card.suit, "") if self._suits else str(card)
        return Text(name, "red" if card.suit in ("H", "D") else "")

    def _cell(self, card: Card | None, style: str = "") -> Text:
        """All cells are equally wide."""
        face = self._card(card)
        face.stylize(style)
        return Text.assemble(" " * (self._card_width - len(face)), face)

    def _seat_names(self, bots: Sequence[str]) -> list[Text]:
        """A bot keeps its colour from match to match, unless another at its table has the same."""
        names, taken = [], set()
        for bot in bots:
            while self._colour_of(bot) in taken:
                del self._colours[bot]
            taken.add(self._colour_of(bot))
            shown, widest = as_shown(self._console, bot), max(8, self._console.width // 6)
            names.append(name := name_in(shown, widest, f"bold {self._colour_of(bot)}"))
            name.rstrip()
        return names

    def _colour_of(self, bot: str) -> str:
        if bot not in self._colours:
            self._colours[bot] = self._next_colours[0]
            self._next_colours.rotate(-1)
        return self._colours[bot]

    def _note(self, text: str, style: str) -> None:
        self._print(Text(f"    {as_shown(self._console, text)}", style), indent=6)

    def _print(self, line: Text, indent: int = 2) -> None:
        """What does not fit a terminal goes on below, with the `indent`."""
        console = self._console
        line.rstrip()
        if not console.is_terminal:
            print(line.plain, file=console.file)  # Far quicker than rich, for a fast tournament.
            return
        first = line.wrap(console, console.width)[0]
        console.print(first, soft_wrap=True)
        if rest := line.plain[len(first) :].lstrip():
            for more in line[-len(rest) :].wrap(console, max(2, console.width - indent)):
                more.rstrip()
                console.print(Text.assemble(" " * indent, more), soft_wrap=True)
