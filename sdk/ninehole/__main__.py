"""`python -m ninehole join` and `submit`, which need only the SDK."""

import argparse
import json
import os
import sys
from pathlib import Path

from ninehole import _wire
from ninehole._invitation import Invitation
from ninehole._join import PATIENCE, Joiner, JoinError, printable
from ninehole._languages import language_of
from ninehole._submit import submit


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ninehole")
    commands = parser.add_subparsers(required=True, dest="command")
    join = commands.add_parser("join", help="Play in a remote seat.")
    join.add_argument("bot", type=Path, help="A Python file, or a folder with a bot.py.")
    join.add_argument("--server", required=True, metavar="INVITATION", help="From the host.")
    join.add_argument("--params", default="{}", metavar="JSON", help='Such as {"threshold": 4}.')
    join.add_argument(
        "--wait", type=float, default=PATIENCE, metavar="SECONDS", help="For a host that has gone."
    )
    send = commands.add_parser("submit", help="Send a bot to an arena.")
    send.add_argument("bot", type=Path, help="A Python file, a folder, a zip or a notebook.")
    send.add_argument(
        "--to",
        required=True,
        metavar="URL",
        help="The arena's address. If it has no HTTPS, start it with http://",
    )
    send.add_argument("--name", help="Your name on the ladder. By default, the bot's.")
    send.add_argument("--key", help="The join key, or your token. It is needed only once.")
    send.add_argument(
        "--wait", action="store_true", help="Wait for its verdict and its dearest mistakes."
    )
    send.add_argument("--json", action="store_true", help="Print one JSON document.")
    options = parser.parse_args()
    try:
        if options.command == "submit":
            where = options.to, options.name, options.key
            sys.exit(submit(options.bot, *where, options.json, wait=options.wait))
        _join(join, options)
    except JoinError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)


def _join(join: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    file = (options.bot / "bot.py" if options.bot.is_dir() else options.bot).absolute()
    if language_of(file) or (options.bot.is_dir() and not file.is_file()):
        join.error("this plays a Python file, or a folder's bot.py. For others, use: ninehole join")
    if not file.is_file():
        join.error(f"no such file: {file}")
    try:
        invitation = Invitation.parse(options.server)
        if not isinstance(json.loads(options.params), dict):
            raise ValueError("--params must be a JSON object")
    except ValueError as error:
        join.error(str(error))

    command = [sys.executable, "-P", "-m", "ninehole._launch", str(file), "--warn"]
    environment = _wire.BOT_DEFAULTS | dict(os.environ) | {_wire.PARAMS_VARIABLE: options.params}
    Joiner(command, str(file.parent), environment, invitation, options.wait).play()


if __name__ == "__main__":
    main()
