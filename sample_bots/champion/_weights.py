"""Files of weights, and the rules that each is for."""

import json
from dataclasses import fields
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import numpy as np

from ninehole import Rules

from . import _first_format
from ._game import PACK, game_of
from ._grids import has_usual_grid
from ._model import COMMON, SHAPES, Model, conditions, pack, unpack
from ._network import Network, padded

SHIPPED = Path(__file__).parent / "weights"
ANY_RULES = "any"  # The label of weights for all rules on the usual grids.

# One set of weights serves any length of match, any number of decks, and any turn limit.
_NOT_COMPARED = {"holes", "play_to", "decks", "turn_limit", "values", "powers"}
# Earlier files name none of these options, and have fewer rows, as they had fewer features.
_LATER_OPTIONS = {
    "last_round", "skip_flip", "flip_turn", "finisher_knocks", "keep_negative", "set_bonus",
}  # fmt: skip
_EARLIER_ROWS = {"grid": 25, "move": 28, "pattern_rules": 26, "table_rules": 26}

Arrays = dict[str, Any]


def save(model: Model, rules: Rules | None, file: Path) -> None:
    """For `rules`, or else for any. A file is replaced only by a whole one that can be played."""
    parts = [unpack(part) for part in model.parts.values()]
    with np.errstate(over="ignore"):
        arrays: Arrays = {name: np.array([p[name] for p in parts], np.float16) for name in SHAPES}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("training ended with weights that are not finite. Try another --seed")
    arrays |= {"rules": _label(rules) if rules else ANY_RULES, "parts": list(model.parts)}
    draft = file.with_suffix(".part")
    try:
        with draft.open("wb") as stream:
            np.savez_compressed(stream, **arrays)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


@lru_cache
def find_network(place: Path, rules: Rules, more_seats: bool) -> Network | None:
    """The place is a file or a folder. Weights for these very rules come before those for any."""
    files = list_files(place)
    file = files.get(_label(rules)) or (files.get(ANY_RULES) if has_usual_grid(rules) else None)
    if file is None:
        return None
    if "parts" not in (arrays := read(file)):
        return _first_format.network(arrays, rules, more_seats)
    return _model(arrays).network(game_of(rules), 3 if more_seats else 2)


def shipped_model(rules: Rules) -> Model:
    """The nearest to these rules, whatever their grid."""
    files = list_files(SHIPPED)
    return read_model(files.get(_label(rules), files[ANY_RULES]))


def read_model(file: Path) -> Model:
    return _model(read(file))


@cache
def list_files(place: Path) -> dict[str, Path]:
    """By the label of its rules. Of two files for the same rules, the last by name counts."""
    files = sorted(place.glob("*.npz")) if place.is_dir() else [place]
    if not files or not place.exists():
        raise ValueError(
            f'weights: there are none at "{place}". A bot plays from a snapshot of its own files, '
            "so enter the folder that the trainer wrote"
        ) from None
    return {str(read(file)["rules"]): file for file in files}


def read(file: Path) -> Arrays:
    """Its arrays, which are checked against the rules that it names."""
    try:
        with file.open("rb") as stream:
            if not is_zipfile(stream):
                raise ValueError("it is cut short, or is not a zip file")
            stream.seek(0)
            with np.load(stream, allow_pickle=False) as stored:
                arrays = dict(stored)
        _add_later_rows(arrays)
        _check(arrays)
    except Exception as error:  # zipfile, zlib and numpy have many kinds of error for bad bytes.
        raise ValueError(
            f"{file} is damaged, or is not a file of champion's weights ({error}). "
            "Restore it, delete it, or train it again"
        ) from None
    return arrays


def _model(arrays: Arrays) -> Model:
    return Model(
        {
            part: pack({name: arrays[name][number] for name in SHAPES}).astype(np.float32)
            for number, part in enumerate(arrays["parts"].tolist())
        }
    )


def _add_later_rows(arrays: Arrays) -> None:
    for name, rows in _EARLIER_ROWS.items():
        if name in arrays and arrays[name].shape[1:] == (rows, SHAPES[name][1]):
            arrays[name] = np.array([padded(part, SHAPES[name][0]) for part in arrays[name]])


def _check(arrays: Arrays) -> None:
    for name, shape in _shapes(arrays).items():
        if (array := arrays.get(name)) is None:
            raise ValueError(f"the array {name} is missing")
        if array.shape != shape:
            raise ValueError(f"the array {name} has the shape {array.shape}, and needs {shape}")
        if array.dtype.kind not in "fiu" or not (np.abs(array) <= np.finfo(np.float16).max).all():
            raise ValueError(f"the array {name} holds NaN, or some other value that is no weight")


def _shapes(arrays: Arrays) -> dict[str, tuple[int, ...]]:
    if "parts" not in arrays and not SHAPES.keys() & arrays.keys():
        return _first_format.shapes(_rules_of(arrays))
    rules = Rules() if str(arrays.get("rules")) == ANY_RULES else _rules_of(arrays)
    parts = np.ravel(arrays.get("parts", [])).tolist()
    if COMMON not in parts or not conditions(game_of(rules), 2).keys() >= set(parts):
        raise ValueError("the array parts is missing, or names a part that this release lacks")
    return {name: (len(parts), *shape) for name, shape in SHAPES.items()}


def _rules_of(arrays: Arrays) -> Rules:
    try:
        options = json.loads(str(arrays["rules"]))
        values = dict(zip(map(str, PACK), options.pop("values"), strict=True))
        return Rules(**options, values=values)
    except (KeyError, ValueError, TypeError, AttributeError):
        raise ValueError("it does not say which rules it is for") from None


def _label(rules: Rules) -> str:
    """It leaves out the later options that have their defaults, as earlier files do."""
    usual = Rules()
    unused = {name for name in _LATER_OPTIONS if getattr(rules, name) == getattr(usual, name)}
    names = {field.name for field in fields(rules)} - _NOT_COMPARED - unused
    options = {name: getattr(rules, name) for name in names}
    options["values"] = [rules.value(card) for card in PACK]
    in_play = PACK if rules.jokers else PACK[:-1]
    if powers := {str(card): power for card in in_play if (power := rules.power(card))}:
        options["powers"] = powers
    return json.dumps(options, sort_keys=True, default=dict)
