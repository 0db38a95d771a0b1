"""Draws a `Board` as lines of text. It needs neither colour nor Unicode."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.text import Text

from ninehole.rules.cards import Card, code_of
from ninehole_server.replay.board import Board, cancelled_slots
from ninehole_server.util.sequences import chunks
from ninehole_server.util.text import one_line

SUITS = dict(zip("SHDC", "♠♥♦♣", strict=True))
_NAME_WIDTH = 12
_LARGE_CARDS = (12, 7), (10, 5), (6, 3)  # Columns and lines, with the border.
# The key is whether a card has just moved, and whether it is shown although it is face down.
_EDGES = {(False, False): "  ", (True, False): "[]", (False, True): "()", (True, True): "{}"}
LEGEND = "[5H] has just moved. (5H) is shown, but lies face down. {5H} is both."


def fitted(text: str | Text, width: int, style: str = "") -> Text:
    """One line, cut or padded to the width."""
    line = text.copy() if isinstance(text, Text) else Text(one_line(text), style)
    line.truncate(width, overflow="crop", pad=True)
    return line


def shortened(text: str | Text, width: int, style: str = "") -> Text:
    """One line of the given width. It ends in "..." if it was cut."""
    line = text if isinstance(text, Text) else Text(one_line(text), style)
    if line.cell_len > width > 3:
        line = fitted(line, width - 3).append("...")
    return fitted(line, width)


def name_in(name: str, width: int, style: str = "") -> Text:
    """A long name loses its middle, since similar names usually differ at the end."""
    name = one_line(name)
    if cell_len(name) > width > 4:
        start, end = chop_cells(name, (width - 1) // 2)[0], chop_cells(name[::-1], width // 2)[0]
        name = f"{start}~{end[::-1]}"
    return fitted(name, width, style)


def beside(left: Sequence[Text], right: Sequence[Text], left_width: int) -> list[Text]:
    rows = zip_longest(left, right, fillvalue=Text())
    return [Text.assemble(fitted(first, left_width), second) for first, second in rows]


class BoardRenderer:
    def __init__(self, width: int, plain: bool) -> None:
        """With `plain`, only ASCII is used."""
        self.width, self.plain = width, plain

    def words(self, text: str, names: Sequence[str] = ()) -> str:
        """The text, with its cards written as they are on the table."""
        if self.plain:
            return text
        longest_first = sorted(names, key=len, reverse=True)
        pattern = "|".join([*map(re.escape, longest_first), r"\b([2-9TJQKA])([SHDC])\b"])
        return re.sub(pattern, lambda m: m[1] + SUITS[m[2]] if m[1] else m[0], text)

    def table(self, board: Board, room: int = 0) -> list[Text]:
        """The cards are as large as the width allows, and `room` lines."""
        lines = self._large_grids(board, room) or self._small_grids(board)
        return [*lines, self._middle(board)]

    def _large_grids(self, board: Board, room: int) -> list[Text]:
        seats, rules = len(board.names), board.rules
        for width, height in _LARGE_CARDS:
            across = rules.columns * (width + 1) + 3
            if seats * across <= self.width + 4 and rules.rows * height + 2 <= room:
                blocks = [self._large_seat(board, n, across, width, height) for n in range(seats)]
                return [
                    fitted(Text.assemble(*row), self.width) for row in zip(*blocks, strict=True)
                ]
        return []

    def _large_seat(
        self, board: Board, seat: int, across: int, width: int, height: int
    ) -> list[Text]:
        side, bar, *corners = list("|-++++" if self.plain else "│─╭╮╰╯")
        cards = []
        for slot, face in enumerate(self._faces(board, seat, roomy=True)):
            style, inner = face.spans[-2].style if len(face.spans) > 1 else "dim", width - 2
            blank = Text.assemble(side, (" " * inner, style), side)
            pad = " " * ((inner - face.cell_len) // 2), style
            label = f"{slot}:" * board.numbered
            top = Text(f"{corners[0]}{label.ljust(inner, bar)}{corners[1]}")
            middle, margin = Text.assemble(side, pad, face, pad, side), [blank] * (height // 2 - 1)
            cards.append(
                [top, *margin, middle, *margin, Text(f"{corners[2]}{bar * inner}{corners[3]}")]
            )
        rows = chunks(cards, board.rules.columns)
        lines = (Text(" ").join(line) for row in rows for line in zip(*row, strict=True))
        return [fitted(line, across) for line in (_title(board, seat, across), *lines)]

    def _small_grids(self, board: Board) -> list[Text]:
        seats, columns = len(board.names), board.rules.columns
        digits = len(f"{len(board.grids[0]) - 1}:") * board.numbered
        roomy = seats * (columns * (5 + digits) + 3) <= self.width
        fit = seats * (columns * (4 + digits) + 1) <= self.width
        labels = [digits if fit or seat == 0 else 0 for seat in range(seats)]  # A person is seat 0.
        needs = [max(12, columns * (4 + label + roomy)) for label in labels]
        spare = self.width + 1 - sum(needs)  # The last seat's margin may run over the edge.
        margin = max(0, min(spare // seats, 26 - needs[0]))
        blocks = [
            self._seat(board, seat, needs[seat] + margin, roomy, labels[seat])
            for seat in range(seats)
        ]
        if roomy and seats + board.rules.rows <= 6:  # There is height to spare, too.
            gap = fitted("", needs[0] + margin)
            blocks = [[title, *(x for row in grid for x in (row, gap))] for title, *grid in blocks]
        per_row = seats if sum(needs) <= self.width else max(1, self.width // needs[0])
        rows = (row for group in chunks(blocks, per_row) for row in zip(*group, strict=True))
        return [fitted(Text.assemble(*row), self.width) for row in rows]

    def _middle(self, board: Board) -> Text:
        if board.stock_size is None:
            return Text()
        pile = self._card(board.top_discard) if board.top_discard else " -- "
        middle = Text.assemble("Pile ", pile, f"   Stock {board.stock_size}")
        if board.holding:
            middle += Text.assemble("   In hand ", self._card(board.hand))
        if board.finisher is not None:
            finisher = one_line(board.names[board.finisher])
            last_round = "Last round: " if board.rules.last_round else ""
            middle.append(f"   {last_round}{finisher} finished", "yellow")
        return fitted(middle, self.width)

    def scorecard(self, board: Board, width: int) -> list[Text]:
        """The latest holes that fit. It has none that may never be played."""
        cell = max([3, *(len(str(score)) + 1 for hole in board.scores[-20:] for score in hole)])
        room = max(1, (width - _NAME_WIDTH - 6) // cell)
        most = board.rules.holes if board.rules.play_to is None else board.hole + 1
        first = max(0, min(board.hole + 1, most) - room)
        holes = range(first, min(first + room, most))
        numbers = "".join(f"{hole + 1:>{cell}}"[-cell:] for hole in holes)
        lines = [Text(f"{'Hole':{_NAME_WIDTH}}{numbers} Total", "dim")]
        for seat, name in enumerate(board.names):
            line = name_in(name, _NAME_WIDTH)
            for hole in holes:
                scores = board.scores[hole] if hole < len(board.scores) else ()
                best = bool(scores) and scores[seat] == min(scores)
                line.append(f"{scores[seat] if scores else '':>{cell}}", "green" * best)
            lines.append(line.append(f"{sum(hole[seat] for hole in board.scores):>6}", "bold"))
        return lines

    def bar(self, share: float, width: int) -> Text:
        done, (full, empty) = round(width * min(1, share)), "#-" if self.plain else "━─"
        return Text.assemble((full * done, "green"), (empty * (width - done), "dim"))

    def _seat(self, board: Board, seat: int, width: int, roomy: bool, digits: int) -> list[Text]:
        cells = [
            Text.assemble((f"{slot}:".rjust(digits) if digits else "", "dim"), face)
            for slot, face in enumerate(self._faces(board, seat, roomy))
        ]
        rows = [Text(" " * roomy).join(row) for row in chunks(cells, board.rules.columns)]
        return [fitted(line, width) for line in (_title(board, seat, width), *rows)]

    def _faces(self, board: Board, seat: int, roomy: bool) -> list[Text]:
        cancelled = cancelled_slots(board.rules, map(code_of, board.grids[seat]))
        faces = []
        for slot, card in enumerate(board.grids[seat]):
            hidden = card is not None and not board.face_up[seat][slot]
            edges = _EDGES[(seat, slot) in board.marked, hidden]
            faces.append(self._card(card, edges, slot in cancelled, roomy))
        return faces

    def _card(
        self, card: Card | None, edges: str = "  ", cancelled: bool = False, roomy: bool = True
    ) -> Text:
        if card is None:
            face, style = ".." if self.plain else "░░", "bright_white on blue"
        else:
            face = card.rank + (card.suit if self.plain else SUITS.get(card.suit, "")).ljust(1)
            style = f"{'red' if card.suit in ('H', 'D') else 'black'} on bright_white"
        style = "dim strike" if cancelled else style
        just_moved = edges[0] in "[{"
        rim = "bold black on bright_yellow" if just_moved else style * (roomy and not cancelled)
        return Text.assemble((edges[0], rim), (face, style), (edges[1], rim))


def _title(board: Board, seat: int, width: int) -> Text:
    moving = seat == board.mover
    title = Text(">" * moving + f"{seat} " * board.numbered, "bold cyan" if moving else "bold")
    return title + name_in(board.names[seat], width - 1 - title.cell_len)
