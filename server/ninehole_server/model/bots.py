"""What a bot is, once its files have been read."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ninehole.rules.options import Rules
from ninehole_server.model.likeness import Likeness, likeness_in
from ninehole_server.util.errors import InputError

Protocol = Literal["grpc", "text"]

SAMPLES = ("random", "greedy", "counter", "tactician", "montecarlo", "champion")
CLASS_ORIGIN = "<class "  # How `origin` starts for a class from a notebook or a script.
_TEXT_OR_INFINITY = re.compile(r'("(?:\\.|[^"\\])*")|Infinity')


def params_as_json(params: Mapping[str, Any]) -> str:
    """JSON has no word for infinity, but a number that is too large is read as that."""
    return _TEXT_OR_INFINITY.sub(lambda found: found[1] or "1e999", json.dumps(params))


def is_a_real_sample(name: str, origin: str) -> bool:
    return name in SAMPLES and re.split(r"[/\\]", origin)[-1] == "sample_bots"


def split_version(typed: str) -> tuple[str, int | None]:
    """`mine@3` gives its name and its number."""
    found = re.fullmatch(r"(.+)@([0-9]{1,9})", typed)
    return (found[1], int(found[2])) if found else (typed, None)


def is_folder(name: str) -> bool:
    """Among a bot's files, an empty folder has a name that ends in a slash, and no content."""
    return name.endswith("/")


@dataclass(frozen=True)
class File:
    content: bytes
    executable: bool = False

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True, kw_only=True)
class BotVersion:
    """A snapshot of a bot, with its params. It has a Python `entry`, a `command` or neither."""

    name: str
    params: Mapping[str, Any]
    files: Mapping[str, File]
    origin: str
    """The folder that the files came from."""
    entry: str | None = None
    command: tuple[str, ...] | None = None
    protocol: Protocol = "grpc"
    build: tuple[str, ...] | None = None
    python: str | None = None
    """The interpreter for `entry`, if not the host's."""
    in_place: bool = False
    """Only a stored version can have this. Its command runs in `origin`, and its `files` serve
    only to tell its versions apart."""
    confined: bool = False
    """It is other people's code, or has played in the sandbox, and so it runs only there."""
    author: int | None = field(default=None, compare=False)
    """The key of its stored author. With none, its author is whoever has its `name`."""
    of_a_person: bool = False
    deleted: bool = False
    """Its author has been erased, with all their files."""
    likenesses: Mapping[str, Likeness | None] = field(default_factory=dict, compare=False)
    """By `game_key`, for each game that it has been asked about: the sample that it plays like."""

    @classmethod
    def external(cls, name: str) -> "BotVersion":
        return cls(name=name, params={}, files={}, origin="")

    @property
    def is_external(self) -> bool:
        """Somebody else starts its client: it is a remote bot, or a person."""
        return self.entry is None and self.command is None

    @property
    def runs_the_sdk(self) -> bool:
        """Its process is Python: the bot itself, or the relay for a text bot."""
        return self.entry is not None or self.protocol == "text"

    @property
    def folder_name(self) -> str:
        """The last part of `origin`, if a package could have that name."""
        name = re.split(r"[/\\]", self.origin)[-1]  # The path may be from another system.
        return name if name.isidentifier() else "bot-files"

    @property
    def may_be_a_copy(self) -> bool:
        """The host starts it, and it is not a sample, under any name or with any params."""
        return not self.is_external and (self.of_a_person or self.folder_name != "sample_bots")

    def plays_like(self, rules: Rules, seats: int) -> Likeness | None:
        return likeness_in(self.likenesses, rules, seats)

    def require_trust(self, trusted: bool, command: str) -> None:
        """For a command that has no sandbox."""
        if self.confined and not trusted:
            raise InputError(
                f"{self.name} runs only in the sandbox, and {command} has none. "
                "To let it do whatever you can on this machine, add --trust"
            )

    def require_copy(self) -> None:
        if self.deleted:
            raise InputError(f"{self.name} was erased, so there is no copy of it")
        if self.is_external:
            raise InputError(f"{self.name} played from elsewhere, so there is no copy of it")
        if self.in_place:
            raise InputError(
                f"{self.name} ran in place, so there is no copy of it. Enter it again to make one"
            )

    @cached_property
    def hash(self) -> str:
        """The bot's name and the place of its folder do not affect the hash."""
        files = {path: [file.hash, file.executable] for path, file in self.files.items()}
        parts: list[object] = [files, self.entry, self.command, self.params]
        if self.build or self.protocol != "grpc":  # Stored hashes must stay the same.
            parts += self.protocol, self.build
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Entrant:
    """A bot in one tournament. Its name is the bot's, unless two versions of that bot meet."""

    name: str
    bot: BotVersion
    source: str = ""
    """Its place in the tournament file, for messages, if it has one to itself."""
    replaces: tuple[str, ...] = ()
    """Earlier entrants of the same bot, which stop playing and counting once this one is in."""
    seat: str = field(default="", compare=False)
    """The name that its deals derive from, if that is settled."""

    @property
    def name_if_refused(self) -> str:
        """A new version is refused under its bot's name, as it gets no number."""
        return self.bot.name if self.name.startswith(f"{self.bot.name}@") else self.name
