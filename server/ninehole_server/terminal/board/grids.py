"""Cards and grids."""

from collections.abc import Collection, Iterator, Sequence

from rich.console import Console
from rich.text import Text

from ninehole.rules.cards import Card
from ninehole.rules.view import View
from ninehole_server.terminal.console import plain, say
from ninehole_server.util.sequences import chunks


def card_text(card: Card | str | None, face_up: bool = True, cancelled: bool = False) -> Text:
    """Two columns wide. A card that is known but lies face down is in lower case."""
    if card is None:
        return Text("..", "dim")
    name = str(card)
    style = "red" if name[1:] in ("H", "D") else ""
    if cancelled:
        style += " dim strike"
    return Text.assemble((name if face_up else name.lower(), style.strip()), " " * (2 - len(name)))


def grid_rows(cards: Sequence[Text], columns: int) -> list[Text]:
    return [Text(" ").join(row) for row in chunks(cards, columns)]


def revealed_rows(names: Sequence[str], columns: int, cancelled: Collection[int]) -> list[Text]:
    cards = [card_text(name, cancelled=slot in cancelled) for slot, name in enumerate(names)]
    return grid_rows(cards, columns)


def show_position(console: Console, view: View, names: Sequence[str]) -> None:
    """The table as the seat that is to move sees it."""
    blocks = []
    for seat, name in enumerate(names):
        cards = list(map(card_text, view.grids[seat], view.face_up[seat]))
        title = plain(f"{name} (seat {seat})", "bold" if seat == view.seat else "")
        blocks.append([title, *grid_rows(cards, view.rules.columns)])
    for line in list(side_by_side(blocks, console.width))[1:]:
        console.print(line, soft_wrap=True)
    facts = {
        f'phase "{view.phase}"': True,
        f"{view.drawn} in hand": view.drawn,
        f"{view.top_discard or 'nothing'} on the pile": True,
        f"{view.stock_size} in the stock": True,
        "last round": view.last_round,
    }
    say(console, "    " + ", ".join(fact for fact, holds in facts.items() if holds))


def side_by_side(blocks: Sequence[list[Text]], width: int) -> Iterator[Text]:
    """Put blocks of equal height side by side, as many as fit. A blank line starts each row."""
    margin = 4
    widest = max(line.cell_len for block in blocks for line in block)
    for row in chunks(blocks, max(1, width // (widest + margin))):
        yield Text()
        for cells in zip(*row, strict=True):
            line = Text()
            for cell in cells:
                line += Text.assemble(" " * margin, cell, " " * (widest - cell.cell_len))
            line.rstrip()
            yield line
