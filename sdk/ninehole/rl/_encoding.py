"""Views to arrays, and numbers to actions."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ninehole.rl._encoder import encoder_for, write_views
from ninehole.rules import actions
from ninehole.rules.actions import Action
from ninehole.rules.view import View

Observation = dict[str, NDArray[Any]]


def encode(view: View) -> Observation:
    """The seat's `"observation"`, from -1 to 1, and its `"action_mask"`, which is 1 where legal."""
    encoder = encoder_for(view.rules, view.seats)
    seen, mask = np.zeros(encoder.inputs, np.float32), np.zeros(encoder.actions, np.int8)
    write_views(encoder, [view], seen.data, mask.data)
    return {"observation": seen, "action_mask": mask}


def encode_many(views: Sequence[View]) -> Observation:
    """As `encode`, but each array has a row for each view."""
    if not views:
        raise ValueError("encode_many needs at least one view")
    encoder = encoder_for(views[0].rules, views[0].seats)
    seen = np.zeros((len(views), encoder.inputs), np.float32)
    masks = np.zeros((len(views), encoder.actions), np.int8)
    write_views(encoder, views, seen.ravel().data, masks.ravel().data)
    return {"observation": seen, "action_mask": masks}


def decode(view: View, number: SupportsIndex) -> Action:
    """The action that a number stands for. Raises `IllegalMove` unless the mask allows it."""
    action = actions.decode(encoder_for(view.rules, view.seats).code(view.seat, number))
    view._menu.find(action)
    return action


def number_of(view: View, action: Action) -> int:
    """The number that `decode` turns into this action. Raises `IllegalMove` unless it is legal."""
    return encoder_for(view.rules, view.seats).numbers[view.seat][view._menu.find(action)]
