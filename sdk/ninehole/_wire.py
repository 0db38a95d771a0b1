"""What both ends of the protocol share."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NoReturn

import grpc

from ninehole.rules.checks import OPTIONAL, READERS
from ninehole.rules.options import Rules, options_of
from ninehole.v1 import referee_pb2 as pb

# gRPC reads these when the first channel or server is made.
# Its own resolver asks only DNS, and so cannot find a name such as ann-laptop.local.
os.environ.setdefault("GRPC_DNS_RESOLVER", "native")
# Its fork handlers can hang or print, and on macOS they would run whenever a process is started.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

SERVER_VARIABLE = "NINEHOLE_SERVER"
TOKEN_VARIABLE = "NINEHOLE_TOKEN"
PARAMS_VARIABLE = "NINEHOLE_PARAMS"
TRIAL_VARIABLE = "_NINEHOLE_TRIAL"

# Starts the last output of a Python bot that does not load. The reason follows.
REFUSAL_MARK = "This bot cannot be played: "
# When a text bot fails, its relay prints the request under this heading, and then the cause.
REQUEST_HEADING = "The program was sent:"
FAULT_MARK = "This bot has failed: "

BOT_DEFAULTS = {
    "PYTHONHASHSEED": "0",  # So that the order of a set of strings repeats.
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONUNBUFFERED": "1",  # So that a crash loses no output.
    "OMP_NUM_THREADS": "1",  # Each thinking bot has one core.
}

# Options that start a process out of the reach of Ctrl-C, which is for its parent alone.
DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

# gRPC metadata, from a bot that has no `on_event`.
NO_EVENTS = "ninehole-events", "none"

MAX_TABLES = 1024
MAX_MESSAGE_TO_REFEREE = 1 << 20
MAX_DETAIL = 300
MAX_TRACE = 4000
MAX_PRINTED = 2000  # Characters for one move.
MAX_PRINTED_A_MATCH = 32_000

CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),  # Or http_proxy would capture a loopback channel.
    ("grpc.max_receive_message_length", -1),
]
# For both ends of a public port, so that a dead link is noticed within 20 seconds.
KEEPALIVE = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),  # Or gRPC waits a minute, despite the line above.
    ("grpc.http2.max_pings_without_data", 0),
]


def launchable(command: Sequence[str], folder: str | os.PathLike[str]) -> list[str]:
    """The command, in a form that can be started with `folder` as its working folder.

    Windows looks for a relative program from the parent's folder, and on the PATH only for an .exe.
    """
    program, *arguments = command
    if sys.platform == "win32":
        if os.path.dirname(program):
            program = os.path.abspath(os.path.join(folder, program))
        elif found := shutil.which(program):
            program = os.path.abspath(found)
    return [program, *arguments]


def exit_with(mark: str, reason: str) -> NoReturn:
    """End a bot's process, with last output that the host finds by its `mark`."""
    print(f"\n{mark}{reason}", file=sys.stderr, flush=True)
    os._exit(1)  # A thread that the bot started must not keep the process alive.


def describe_exit(code: int) -> str:
    """What follows "the process", for a `returncode`."""
    if code >= 0:
        return f"exited with code {code}"
    names = {-known.value: known.name for known in signal.Signals}
    return f"was killed by {names.get(code, f'signal {-code}')}"


def local_channel(target: str) -> grpc.Channel:
    return grpc.insecure_channel(target, options=CHANNEL_OPTIONS)


@lru_cache
def encode_rules(rules: Rules) -> pb.Rules:
    options = options_of(rules)
    options["set_bonus"] = dict(rules.set_bonus)  # Its keys are numbers here, and text in JSON.
    return pb.Rules(
        **options,
        card_values=rules._scorer.values,
        line_slots=map(bytes, rules.line_slots),
    )


def decode_rules(message: pb.Rules) -> Rules:
    return _decode_rules(message.SerializeToString(deterministic=True))


@lru_cache
def _decode_rules(data: bytes) -> Rules:
    message = pb.Rules.FromString(data)
    sent = {field.name for field, _ in message.ListFields()}
    names = (name for name in READERS if name in sent or name not in OPTIONAL)
    options = {name: getattr(message, name) for name in names}
    options["lines"] = [*message.lines]
    return Rules(**options)
