"""A view as HTML, for a notebook.

Styles are inline, as a notebook may drop a style sheet. Cards have their own colours and text has
the page's, so it suits a light page and a dark one. All the text comes from the engine.
"""

from ninehole.rules.cards import Card
from ninehole.rules.view import View

_MOST_ACTIONS = 16  # A trade may have hundreds.
_SUITS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
_BLOCK = "display: inline-block; vertical-align: top; margin: 0 8px 8px 0; padding: 4px 8px"
_CARD = (
    "display: inline-block; width: 34px; line-height: 42px; margin: 2px 0; border-radius: 4px; "
    "font-size: 15px; text-align: center; white-space: nowrap"
)
_FACE_UP = "background-color: #ffffff; border: 1px solid #888888"
_KNOWN = "background-color: #cfdcf2; border: 1px dashed #35558f"
_UNKNOWN = "background-color: #35558f; border: 1px solid #888888; color: #ffffff"


def as_html(view: View) -> str:
    heading = f'hole={view.hole}, turn={view.turn}, phase="{view.phase}"'
    if view.last_round:
        heading += ", last round"
    seats = [_seat(view, seat) for seat in range(view.seats)]
    middle = [_block("In hand", _card(view.drawn))] if view.drawn else []
    top = _card(view.top_discard) if view.top_discard else "empty"
    middle += [_block("Pile", top), _block(f"Stock: {view.stock_size}", _card(None))]
    lines = [f"<b>Seat {view.seat} to move:</b> {heading}", "".join(seats), "".join(middle)]
    if under := view.discards[:-1]:
        lines.append(f"Under the top discard, newest first: {' '.join(map(_name, under[::-1]))}")
    lines.append(f"Legal: {_actions(view)}")
    return _div("".join(map(_div, lines)), "line-height: 1.5")


def _seat(view: View, seat: int) -> str:
    title = f"Seat {seat}"
    if seat == view.finisher:
        title += " knocked" if seat == view.knocker else " finished"
    grid, face_up, columns = view.grids[seat], view.face_up[seat], view.rules.columns
    cards = [_card(card, face_up[slot], f"slot {slot}") for slot, card in enumerate(grid)]
    rows = [" ".join(cards[start : start + columns]) for start in range(0, len(cards), columns)]
    notes = [f"Expected score {view.expected_score(grid):z.1f}", f"Total {view.totals[seat]}"]
    if any(card and not up for card, up in zip(grid, face_up, strict=True)):
        notes.append("( ) is face down")
    content = "".join(map(_div, rows)) + _div("<br>".join(notes), "font-size: 12px")
    border = "2px solid #2f9e5b" if seat == view.seat else "2px solid rgba(128, 128, 128, 0.3)"
    return _div(_div(title) + content, f"{_BLOCK}; border: {border}; border-radius: 8px")


def _card(card: Card | None, face_up: bool = True, tip: str = "") -> str:
    text, style = "?", _UNKNOWN
    if card:
        colour = "#b3151b" if card.suit in ("H", "D") else "#111111"
        text, style = _name(card), f"{_FACE_UP}; color: {colour}"
        if not face_up:
            text, style = f"({text})", f"{_KNOWN}; color: {colour}; font-size: 12px"
    return f'<span title="{tip}" style="{_CARD}; vertical-align: top; {style}">{text}</span>'


def _name(card: Card) -> str:
    """U+FE0E keeps a phone from drawing the suit as an emoji."""
    return f"{card.rank}{_SUITS[card.suit]}\ufe0e" if card.suit else card.rank


def _actions(view: View) -> str:
    names = list(map(str, view.legal_actions))
    if len(names) > _MOST_ACTIONS:
        names[_MOST_ACTIONS - 1 :] = [f"and {len(names) - _MOST_ACTIONS + 1} more"]
    return ", ".join(names)


def _block(title: str, content: str) -> str:
    return _div(_div(title) + _div(content), _BLOCK)


def _div(content: str, style: str = "") -> str:
    return f'<div style="{style}">{content}</div>' if style else f"<div>{content}</div>"
