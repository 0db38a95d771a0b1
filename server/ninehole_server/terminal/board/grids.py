"""Cards and grids."""

from collections.abc import Collection, Iterator, Sequence

from rich.console import Console
from rich.text import Text

from ninehole.rules.cards import CARD_OR_NONE
from ninehole.rules.hole import Hole
from ninehole.rules.view import View
from ninehole_server.terminal.console import plain, say


def card_text(name: str, face_up: bool = True, cancelled: bool = False) -> Text:
    """Two columns wide. A card that is known but lies face down is in lower case."""
    style = "red" if name[1:] in ("H", "D") else ""
    if cancelled:
        style += " dim strike"
    return Text.assemble((name if face_up else name.lower(), style.strip()), " " * (2 - len(name)))


def grid_rows(cards: Sequence[Text], columns: int) -> list[Text]:
    return [Text(" ").join(cards[at : at + columns]) for at in range(0, len(cards), columns)]


def revealed_rows(names: Sequence[str], columns: int, cancelled: Collection[int]) -> list[Text]:
    cards = [card_text(name, cancelled=slot in cancelled) for slot, name in enumerate(names)]
    return grid_rows(cards, columns)


def grid_as_seen(hole: Hole, seat: int) -> Text:
    """A seat's grid on one line, as that seat knows it."""
    layout = hole.cards
    cards = [
        card_text(str(card), bool(layout.face_up[place]))
        if (card := CARD_OR_NONE[layout.seen[seat][place]])
        else Text("..", "dim")
        for place in range(seat * layout.size, (seat + 1) * layout.size)
    ]
    return Text(" / ").join(grid_rows(cards, hole.rules.columns))


def show_position(console: Console, view: View, names: Sequence[str]) -> None:
    """The table as the seat that is to move sees it."""
    blocks = []
    for seat, name in enumerate(names):
        cards = [
            card_text(str(card), up) if card else Text("..", "dim")
            for card, up in zip(view.grids[seat], view.face_up[seat], strict=True)
        ]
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
    """The lines of equally tall blocks, as many abreast as fit, after a blank line."""
    margin = 4
    widest = max(line.cell_len for block in blocks for line in block)
    abreast = max(1, width // (widest + margin))
    for start in range(0, len(blocks), abreast):
        yield Text()
        for cells in zip(*blocks[start : start + abreast], strict=True):
            line = Text()
            for cell in cells:
                line += Text.assemble(" " * margin, cell, " " * (widest - cell.cell_len))
            line.rstrip()
            yield line
