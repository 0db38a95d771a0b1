"""The files, the command and the environment that start a bot."""

import os
import site
import sys
from pathlib import Path

import cloudpickle
import google.protobuf
import grpc

import ninehole
import sample_bots
from ninehole import _build, _wire
from ninehole_server.model.bots import BotVersion, is_folder, params_as_json
from ninehole_server.runner import sandbox, toolchains
from ninehole_server.runner.stand_in import mend_earlier_champion

_PYTHON_NAME = f"python3.{sys.version_info.minor}"
# The host's packages come last on the path. So a bot's own interpreter need not have the SDK.
_USE_HOST_SDK = f"""
import os, sys
os.environ.pop("PYTHONSAFEPATH", None)
sys.path = [folder for folder in sys.path if folder] + sys.argv.pop(1).splitlines()
try:
    from MODULE import main
except Exception as error:
    sys.exit({_wire.REFUSAL_MARK!r} + "%s cannot load the SDK (%s). It must be Python 3.11 or "
             "later, with grpcio and protobuf installed" % (sys.executable, error))
main()
"""


def sdk_packages() -> list[Path]:
    packages = [Path(module.__path__[0]) for module in (ninehole, sample_bots, grpc, cloudpickle)]
    return [*packages, Path(google.protobuf.__path__[0]).parent]


def command_for(bot: BotVersion, bot_folder: Path, sandboxed: bool = False) -> list[str]:
    if bot.command and bot.protocol == "grpc":
        return list(bot.command)
    module = "ninehole._text_relay" if bot.command else "ninehole._launch"
    arguments = bot.command or [str(bot_folder / (bot.entry or ""))]
    if not (bot.python or sandboxed):
        return [sys.executable, "-P", "-m", module, *arguments]
    folders = "\n".join(dict.fromkeys(str(package.parent) for package in sdk_packages()))
    script = _USE_HOST_SDK.replace("MODULE", module)
    return [bot.python or sys.executable, "-c", script, folders, *arguments]


def visible_to(bot: BotVersion) -> list[Path]:
    """What the sandbox shows it, besides the system's folders and its own."""
    visible = [*sdk_packages(), *sandbox.installed_packages()]
    # Python 3.15 complains of any folder that an editable install names and it cannot see.
    visible.append(Path(__file__).parent.parent)
    # A virtual environment may hold a copy of its interpreter, and not a link to it.
    pythons = [sys.executable, os.path.join(sys.base_prefix, "bin", _PYTHON_NAME), bot.python]
    for program in filter(None, [*pythons, *toolchains.programs_for(bot)]):
        visible += toolchains.runtime_of(program)
    return visible + toolchains.rustup_files() if bot.command or bot.build else visible


def environment_for(bot: BotVersion, sandboxed: bool = False) -> dict[str, str]:
    variables = _in_the_sandbox(bot) if sandboxed else os.environ
    inherited = {k: v for k, v in variables.items() if not k.startswith("NINEHOLE_")}
    if search_path := inherited.get("PYTHONPATH"):  # The bot starts in another folder.
        folders = map(os.path.abspath, search_path.split(os.pathsep))
        inherited["PYTHONPATH"] = os.pathsep.join(folders)
    if bot.runs_the_sdk and (bot.python or sandboxed):  # As -P does, which an old Python refuses.
        inherited["PYTHONSAFEPATH"] = "1"
    return _wire.BOT_DEFAULTS | inherited | {_wire.PARAMS_VARIABLE: params_as_json(bot.params)}


def _in_the_sandbox(bot: BotVersion) -> dict[str, str]:
    """Of the host's environment, it gets only what says where programs and packages are."""
    variables = {"PYTHONUSERBASE": site.getuserbase()} if site.USER_SITE in sys.path else {}
    for name in ("PYTHONPATH", _build.SOURCE_VARIABLE):
        if value := os.environ.get(name):
            variables[name] = value
    programs = toolchains.programs_for(bot)
    if programs:
        variables |= toolchains.rustup_variables()
    path = toolchains.search_path([*programs, sys.executable] if bot.entry else programs)
    return variables | sandbox.ENVIRONMENT | {"PATH": path}


def unpack(bot: BotVersion, folder: Path) -> None:
    """Write the bot's files and folders. Any that are already there stay as they are."""
    for name, file in bot.files.items():
        path = folder / name
        if is_folder(name):
            path.mkdir(parents=True, exist_ok=True)
        elif not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o777 if file.executable else 0o666)
            path.write_bytes(mend_earlier_champion(name, file.content))


def copy_into(parent: Path, bot: BotVersion) -> Path:
    """The copy has the name of the author's folder, since the bot may import a package by it."""
    folder = parent / bot.folder_name
    folder.mkdir(exist_ok=True)
    unpack(bot, folder)
    return folder
