"""Cards and grids."""

from collections.abc import Collection, Iterator, Sequence

from rich.text import Text

from ninehole.rules.cards import CARD_OR_NONE
from ninehole.rules.hole import Hole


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
