"""Makes the move that a trained network values most, averaged over what it may draw."""

from functools import cache
from pathlib import Path

from ninehole import Action, Bot, Rules, View
from sample_bots.tactician import Tactician

from ._choices import choose
from ._weights import SHIPPED, find, has_powers, list_files


class Champion(Bot):
    def __init__(self, weights: str | Path | None = None) -> None:
        """`weights` is a file from the trainer, or a folder of them, to try before its own."""
        self._places = [SHIPPED] if weights is None else [Path(weights).absolute(), SHIPPED]
        list_files(self._places[0])  # So that bad weights are refused before play.
        self._understudy = Tactician()

    def act(self, view: View) -> Action:
        for place in self._places:
            if weights := find(view.rules, place):
                return choose(weights.two_seats if view.seats == 2 else weights.more_seats, view)
        _explain_once(view.rules)
        return self._understudy.act(view)


@cache
def _explain_once(rules: Rules) -> None:
    command = "python -m sample_bots.champion.train PRESET [--set OPTION=VALUE]"
    remedy = "It cannot learn power cards. For other rules" if has_powers(rules) else "To train it"
    print(f"champion has no weights for these rules, so it plays as tactician. {remedy}: {command}")
