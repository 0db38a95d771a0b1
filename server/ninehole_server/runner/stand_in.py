"""What the host does where champion has no weights, so that no other bot plays in its place."""

import json
import shutil
import sys
from pathlib import Path

from ninehole.rules.options import Rules, nearest_preset, options_of
from ninehole_server.model.bots import BotVersion
from ninehole_server.util.text import shell_line, toml_value
from sample_bots.champion._grids import has_usual_grid
from sample_bots.champion._messages import NO_WEIGHTS, PLAYS_AS_SHIPPED, TRAINER

# A stored champion of an earlier release prints this, and plays on.
_PLAYS_AS_TACTICIAN = "champion has no weights for these rules, so it plays as tactician."


def weights_trial(bot: BotVersion, rules: Rules) -> str:
    """For `ninehole._trial`, if the bot may be or use a champion with no weights. Else empty."""
    if has_usual_grid(rules) or not any(b"champion" in file.content for file in bot.files.values()):
        return ""
    refusal = no_weights(rules, _python())
    return json.dumps({"rules": options_of(rules), "error": NO_WEIGHTS, "refusal": refusal})


def no_weights(rules: Rules, python: str = "python") -> str:
    return f"{NO_WEIGHTS} To train it: {training_command(rules, 2, python)}"


def lacks_weights(why_no_start: str) -> bool:
    return why_no_start.startswith(NO_WEIGHTS)


def champion_warning(bot: str, printed: str, rules: Rules, seats: int) -> str | None:
    """It goes by what the bot `printed`, so it also finds a bot that extends or uses champion."""
    for message in _PLAYS_AS_TACTICIAN, PLAYS_AS_SHIPPED:
        if message in printed:
            who = "" if message.startswith(f"{bot} ") else f"{bot}: "
            return f"Warning: {who}{message} To train it: {training_command(rules, seats)}"
    return None


def training_command(rules: Rules, seats: int, python: str = "") -> str:
    preset, changes = nearest_preset(rules, seats)
    made = Rules.preset(preset, **changes)
    if (made.values, made.powers) != (rules.values, rules.powers):  # `--set` only adds to these.
        usual = options_of(Rules())
        preset, changes = "six", {k: v for k, v in options_of(rules).items() if v != usual[k]}
    changes.pop("holes", None)
    options = [word for k, v in changes.items() for word in ("--set", f"{k}={toml_value(v)}")]
    return shell_line([python or _python(), "-m", TRAINER, preset, *options])


def _python() -> str:
    on_path = Path(shutil.which("python") or "").parent == Path(sys.executable).parent
    return "python" if on_path else sys.executable
