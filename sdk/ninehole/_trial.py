"""A bot's first turn, tried before it connects, to find out that it cannot play the rules."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ninehole._bot import Bot, create
from ninehole._local import LocalMatch
from ninehole.rules.options import Rules


def refusal(kind: type[Bot], params: Mapping[str, Any], trial: str) -> str | None:
    """`trial` is JSON: the `rules`, the words of an `error`, and the `refusal` to give for it."""
    terms = json.loads(trial)
    rules = replace(Rules(**terms["rules"]), holes=1, turn_limit=1)
    try:
        local = LocalMatch([create(kind, params, b""), Bot()], rules, b"")
        match = local.match
        while not match.over:
            if match.hole.seat == 0:
                match.play(match.hole.menu.find(local.catch_up(0).act(match.view())))
            else:
                match.play(match.hole.default_move())
    except Exception as error:  # Any other error is a fault, to be reported in play.
        if terms["error"] in str(error):
            return str(terms["refusal"])
    return None
