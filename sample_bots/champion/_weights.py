"""Files of weights, and the rules that each is for."""

import json
import zipfile
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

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
    arrays: dict[str, Any] = {
        f"{table}.{name}": layer.astype(np.float16)
        for table, network in weights._asdict().items()
        for name, layer in network.layers.items()
    }
    np.savez_compressed(file, rules=_label(weights.two_seats.game.rules), **arrays)


@cache
def find(rules: Rules, place: Path) -> Weights | None:
    """The weights for these rules, from a file or a folder of them."""
    file = list_files(place).get(_label(rules))
    if file is None or has_powers(rules):
        return None
    game, stored = game_of(rules), _read(file)

    def network(table: str) -> Network:
        layers = {name: stored.get(f"{table}.{name}", np.empty(0)) for name in shapes(game)}
        if {name: layer.shape for name, layer in layers.items()} != shapes(game):
            raise ValueError(f"{file} is for another release of champion: train it again")
        return Network(game, {name: layer.astype(np.float32) for name, layer in layers.items()})

    return Weights._make(map(network, Weights._fields))


@cache
def list_files(place: Path) -> dict[str, Path]:
    """By the label of its rules. Of two files for the same rules, the last by name counts."""
    files = sorted(place.glob("*.npz")) if place.is_dir() else [place]
    if not files or not place.exists():
        raise ValueError(
            f'weights: there are none at "{place}". A bot plays from a snapshot of its own files, '
            "so enter the folder that the trainer wrote"
        )
    return {str(_read(file)["rules"]): file for file in files}


def _read(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            return {"rules": stored["rules"], **stored}
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise ValueError(f"{file} is not a file of champion's weights") from None


def _label(rules: Rules) -> str:
    names = {field.name for field in fields(rules)} - _NOT_COMPARED
    options = {name: getattr(rules, name) for name in names}
    return json.dumps(options | {"values": [rules.value(card) for card in PACK]}, sort_keys=True)
