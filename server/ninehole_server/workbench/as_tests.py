"""Writes positions out as tests for pytest, with `ninehole.position`."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ninehole import Action, Card, Rules, View, position
from ninehole.rules.cards import CARDS
from ninehole.rules.options import for_seats, options_of
from ninehole.rules.presets import PRESETS
from ninehole.rules.view import HEADER
from ninehole_server.intake.bot_files import class_name_in
from ninehole_server.model.bots import CLASS_ORIGIN, BotVersion
from ninehole_server.runner.launching import copy_into
from ninehole_server.util.errors import InputError
from ninehole_server.util.sequences import chunks


class Case(NamedTuple):
    match: str
    hole: int
    move: int
    view: View
    comment: str
    wanted: Sequence[Action] = ()
    """If there are none, any legal move will do."""


def as_tests(bot: BotVersion, cases: Sequence[Case]) -> str:
    """A file to save beside the bot's own."""
    (module, class_name), params = _class_of(bot), bot.params
    plain = all(name.isidentifier() for name in params)
    given = (
        ", ".join(f"{k}={_code(v)}" for k, v in params.items()) if plain else f"**{_code(params)}"
    )
    names, tests = {"position"}, []
    for case in cases:
        arguments = arguments_for(case.view)
        names |= {type(action).__name__ for action in case.wanted}
        names |= {"Rules"} if isinstance(arguments["rules"], Rules) else set()
        wanted = f"[{', '.join(map(_code, case.wanted))}]" if case.wanted else "view.legal_actions"
        lines = [
            f"def test_match_{case.match}_hole_{case.hole + 1}_move_{case.move}():",
            f"    # {case.comment}",
            "    view = position(",
            f"        {_code(arguments.pop('grid'))},",
            *(f"        {name}={_code(value)}," for name, value in arguments.items()),
            "    )",
            f"    assert {class_name}({given}).act(view) in {wanted}",
        ]
        tests.append("\n".join(lines))
    if all(part.isidentifier() for part in module.split(".")):
        own = f"from {module} import {class_name}"
    else:
        own = f'{class_name} = __import__("importlib").import_module({_code(module)}).{class_name}'
    return "\n\n\n".join([f"from ninehole import {', '.join(sorted(names))}\n{own}", *tests])


def arguments_for(view: View) -> dict[str, Any]:
    """Those from which `position` makes this very view. Any that has its default is left out."""
    order = [(view.seat + step) % view.seats for step in range(view.seats)]
    grid, *rivals = (_grid_text(view, seat) for seat in order)
    known_by = {
        (seat, slot): sorted(view.known_by[seat][slot])
        for seat in order
        for slot, up in enumerate(view.face_up[seat])
        if not up
    }
    _, _, _, _, still_to_play, *_, recycled = HEADER.unpack_from(view._data)
    arguments: dict[str, Any] = {
        "grid": grid,
        "rivals": rivals,
        "drawn": view.drawn,
        "discards": " ".join(map(str, view.discards)),
        "rules": _rules_argument(view.rules, view.seats),
        "phase": str(view.phase),
        "seat": view.seat,
        "hole": view.hole,
        "turn": view.turn,
        "totals": list(view.totals),
        "finisher": view.finisher,
        "knocker": view.knocker,
        "still_to_play": still_to_play,
        "reshuffled": " ".join(
            str(CARDS[code]) for code in view._data[len(view._data) - recycled :]
        ),
        "known_by": known_by,
    }

    def gives_the_view(**changes: Any) -> bool:
        given = {key: value for key, value in (arguments | changes).items() if value is not None}
        try:
            made = position(**given)
        except ValueError:
            return False
        return (made.seat, made._data) == (view.seat, view._data)

    for place in list(known_by):
        if gives_the_view(known_by={key: who for key, who in known_by.items() if key != place}):
            del known_by[place]
    for name in list(arguments):
        if name not in ("grid", "rivals", "rules") and gives_the_view(**{name: None}):
            del arguments[name]
    return arguments


def _grid_text(view: View, seat: int) -> str:
    cards = zip(view.grids[seat], view.face_up[seat], strict=True)
    words = ["?" if card is None else str(card) if up else f"({card})" for card, up in cards]
    return " / ".join(map(" ".join, chunks(words, view.rules.columns)))


def _rules_argument(rules: Rules, seats: int) -> Rules | str:
    return next((name for name in PRESETS if for_seats(Rules.preset(name), seats) == rules), rules)


def _code(value: Any) -> str:
    """Python's text for a value."""
    match value:
        case str() | Card():
            return json.dumps(str(value), ensure_ascii=False)
        case Action():
            return f"{type(value).__name__}({', '.join(map(str, astuple(value)))})"
        case Rules():
            usual = options_of(Rules())
            changes = {key: own for key, own in options_of(value).items() if own != usual[key]}
            return f"Rules({', '.join(f'{key}={_code(own)}' for key, own in changes.items())})"
        case Mapping():
            return "{" + ", ".join(f"{_code(k)}: {_code(v)}" for k, v in value.items()) + "}"
        case list():
            return f"[{', '.join(map(_code, value))}]"
        case float() if value - value != 0:  # Infinity or NaN.
            return f'float("{value}")'
        case _:
            return repr(value)


def _class_of(bot: BotVersion) -> tuple[str, str]:
    """Its module and its name."""
    name = None
    if bot.entry and not bot.origin.startswith(CLASS_ORIGIN):
        with tempfile.TemporaryDirectory(prefix="ninehole-") as parent:
            name = class_name_in(copy_into(Path(parent), bot) / bot.entry)
    if not (bot.entry and name):
        raise InputError(f"{bot.name} is not a class in a Python file, so a test cannot import it")
    parts = PurePosixPath(bot.entry).with_suffix("").parts
    if bot.folder_name == "sample_bots":
        return f"sample_bots.{parts[0]}", name
    return ".".join(parts), name
