"""The warning that champion has no weights for the rules, with the command that trains it."""

import shutil
import sys
from pathlib import Path

from ninehole.rules.options import Rules, nearest_preset, options_of
from ninehole_server.util.text import shell_line, toml_value
from sample_bots.champion._messages import PLAYS_AS_SHIPPED, PLAYS_AS_TACTICIAN, TRAINER


def champion_warning(bot: str, printed: str, rules: Rules, seats: int) -> str | None:
    """It goes by what the bot `printed`, so it also finds a bot that extends or uses champion."""
    for message in PLAYS_AS_TACTICIAN, PLAYS_AS_SHIPPED:
        if message in printed:
            who = "" if message.startswith(f"{bot} ") else f"{bot}: "
            return f"Warning: {who}{message} To train it: {training_command(rules, seats)}"
    return None


def training_command(rules: Rules, seats: int) -> str:
    preset, changes = nearest_preset(rules, seats)
    made = Rules.preset(preset, **changes)
    if (made.values, made.powers) != (rules.values, rules.powers):  # `--set` only adds to these.
        usual = options_of(Rules())
        preset, changes = "six", {k: v for k, v in options_of(rules).items() if v != usual[k]}
    changes.pop("holes", None)
    options = [word for k, v in changes.items() for word in ("--set", f"{k}={toml_value(v)}")]
    on_path = Path(shutil.which("python") or "").parent == Path(sys.executable).parent
    return shell_line(["python" if on_path else sys.executable, "-m", TRAINER, preset, *options])
