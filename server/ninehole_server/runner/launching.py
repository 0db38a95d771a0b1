"""The files, the command and the environment that start a bot."""

import json
import os
import site
import sys
from pathlib import Path

import cloudpickle
import google.protobuf
import grpc

import ninehole
import sample_bots
from ninehole import _wire
from ninehole_server.model.bots import BotVersion

# The host's packages come last on the path. So a bot's own interpreter need not have the SDK.
_USE_HOST_SDK = f"""
import json, sys
sys.path = [folder for folder in sys.path if folder] + json.loads(sys.argv.pop(1))
try:
    from ninehole._launch import main
except Exception as error:
    sys.exit({_wire.REFUSAL_MARK!r} + "%s cannot load the SDK (%s). It must be Python 3.11 or "
             "later, with grpcio and protobuf installed" % (sys.executable, error))
main()
"""


def sdk_packages() -> list[Path]:
    packages = [Path(module.__path__[0]) for module in (ninehole, sample_bots, grpc, cloudpickle)]
    return [*packages, Path(google.protobuf.__path__[0]).parent]


def command_for(bot: BotVersion, bot_folder: Path, sandboxed: bool = False) -> list[str]:
    if bot.command:
        return list(bot.command)
    assert bot.entry
    arguments = [str(bot_folder / bot.entry), json.dumps(bot.params)]
    if not (bot.python or sandboxed):
        return [sys.executable, "-P", "-m", "ninehole._launch", *arguments]
    folders = list(dict.fromkeys(str(package.parent) for package in sdk_packages()))
    return [bot.python or sys.executable, "-c", _USE_HOST_SDK, json.dumps(folders), *arguments]


def environment_for(bot: BotVersion, sandboxed: bool = False) -> dict[str, str]:
    variables = _where_packages_are() if sandboxed else os.environ
    inherited = {k: v for k, v in variables.items() if not k.startswith("NINEHOLE_")}
    if search_path := inherited.get("PYTHONPATH"):  # The bot starts in another folder.
        folders = map(os.path.abspath, search_path.split(os.pathsep))
        inherited["PYTHONPATH"] = os.pathsep.join(folders)
    return _wire.BOT_DEFAULTS | inherited | {"NINEHOLE_PARAMS": json.dumps(bot.params)}


def _where_packages_are() -> dict[str, str]:
    """All that a sandboxed bot gets of the host's environment."""
    variables = {"PYTHONUSERBASE": site.getuserbase()} if site.USER_SITE in sys.path else {}
    if search_path := os.environ.get("PYTHONPATH"):
        variables["PYTHONPATH"] = search_path
    return variables


def unpack(bot: BotVersion, folder: Path) -> None:
    for name, file in bot.files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o777 if file.executable else 0o666)
        path.write_bytes(file.content)
