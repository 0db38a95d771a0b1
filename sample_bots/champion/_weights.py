"""Files of weights, and the rules that each is for."""

import json
from dataclasses import fields
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import is_zipfile

import numpy as np

from ninehole import Rules

from ._game import PACK, game_of
from ._network import Network, shapes

SHIPPED = Path(__file__).parent / "weights"

# One set of weights serves any number of holes and decks, and any turn limit.
_NOT_COMPARED = {"holes", "decks", "turn_limit", "values", "powers"}


class Weights(NamedTuple):
    two_seats: Network
    more_seats: Network


def has_powers(rules: Rules) -> bool:
    return any(rules.power(card) for card in PACK if card.rank != "X" or rules.jokers)


def save(weights: Weights, file: Path) -> None:
    """A file that exists is replaced only by a whole one that can be played."""
    with np.errstate(over="ignore"):
        arrays: dict[str, Any] = {
            f"{table}.{name}": layer.astype(np.float16)
            for table, network in weights._asdict().items()
            for name, layer in network.layers.items()
        }
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("training ended with weights that are not finite. Try another --seed")
    draft = file.with_suffix(".part")
    try:
        with draft.open("wb") as stream:
            np.savez_compressed(stream, rules=_label(weights.two_seats.game.rules), **arrays)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


@cache
def find(rules: Rules, place: Path) -> Weights | None:
    """The weights for these rules, from a file or a folder of them."""
    file = list_files(place).get(_label(rules))
    if file is None or has_powers(rules):
        return None
    game, stored = game_of(rules), read(file)

    def network(table: str) -> Network:
        layers = {name: stored[f"{table}.{name}"].astype(np.float32) for name in shapes(game)}
        return Network(game, layers)

    return Weights._make(map(network, Weights._fields))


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


def read(file: Path) -> dict[str, Any]:
    """Its arrays, which are checked against the rules that it names."""
    try:
        with file.open("rb") as stream:
            if not is_zipfile(stream):
                raise ValueError("it is cut short, or is not a zip file")
            stream.seek(0)
            with np.load(stream, allow_pickle=False) as stored:
                arrays = dict(stored)
        _check(arrays)
    except Exception as error:  # zipfile, zlib and numpy have many kinds of error for bad bytes.
        raise ValueError(
            f"{file} is damaged, or is not a file of champion's weights ({error}). "
            "Restore it, delete it, or train it again"
        ) from None
    return arrays


def _check(arrays: dict[str, Any]) -> None:
    try:
        options = json.loads(str(arrays["rules"]))
        values = dict(zip(map(str, PACK), options.pop("values"), strict=True))
        rules = Rules(**options, values=values)
    except (KeyError, ValueError, TypeError, AttributeError):
        raise ValueError("it does not say which rules it is for") from None
    for table, (layer, shape) in product(Weights._fields, shapes(game_of(rules)).items()):
        if (array := arrays.get(name := f"{table}.{layer}")) is None:
            raise ValueError(f"the array {name} is missing")
        if array.shape != shape:
            raise ValueError(f"the array {name} has the shape {array.shape}, and needs {shape}")
        if array.dtype.kind not in "fiu" or not (np.abs(array) <= np.finfo(np.float16).max).all():
            raise ValueError(f"the array {name} holds NaN, or some other value that is no weight")


def _label(rules: Rules) -> str:
    names = {field.name for field in fields(rules)} - _NOT_COMPARED
    options = {name: getattr(rules, name) for name in names}
    return json.dumps(options | {"values": [rules.value(card) for card in PACK]}, sort_keys=True)
