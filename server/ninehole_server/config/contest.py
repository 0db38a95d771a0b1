"""`ninehole.toml`, which gives defaults to every command that is run in its folder."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ninehole._kit_files import CONTEST_FILE
from ninehole_server.config.rules import read_rules
from ninehole_server.config.schema import ContestSettings, Strict, in_file, validate
from ninehole_server.config.toml_files import find_path, read_toml
from ninehole_server.model.marks import Marks
from ninehole_server.util.errors import InputError, prefix_errors
from ninehole_server.util.text import one_line

GAME_KEYS = "rules", "seats", "move_time", "time_bank", "start_time", "max_faults", "memory_limit"
"""These say what is played, in a tournament, an arena and practice alike."""

_ONLY_FOR_AN_ARENA = {"join_key", "anchors", "deadline", "submissions_per_hour"}
# If another file has one key of a pair, it has answered the question that both of them answer.
_PAIRS = {"sandbox", "trusted"}, {"roster", "join_key"}


@dataclass(frozen=True)
class Contest:
    written: Mapping[str, Any] = field(default_factory=dict)
    """The file's keys, which have been checked. The roster's path is absolute."""
    notice: str = ""
    """The line that says that it is in use."""

    @cached_property
    def settings(self) -> ContestSettings:
        return ContestSettings.model_validate(self.written)

    @property
    def describes_an_arena(self) -> bool:
        return not _ONLY_FOR_AN_ARENA.isdisjoint(self.written)

    @property
    def marks(self) -> Marks | None:
        return Marks(self.settings.marks, CONTEST_FILE) if self.settings.marks else None

    def defaults(self, model: type[Strict], other: Mapping[str, Any] = {}) -> dict[str, Any]:
        """Those of its keys that the `model` has, and that the `other` file leaves open."""
        answered = set(other).union(*(pair for pair in _PAIRS if not pair.isdisjoint(other)))
        wanted = model.model_fields.keys() - answered
        return {key: value for key, value in self.written.items() if key in wanted}

    def as_an_arena(self) -> "Contest":
        """For its own arena, which keeps the limits that the contest's tournaments have."""
        limits = self.settings.model_dump(include={"start_time", "memory_limit"})
        return Contest({**limits, **self.written}, self.notice) if self.written else self

    def only(self, *keys: str) -> "Contest":
        return Contest({key: value for key, value in self.written.items() if key in keys})

    def without(self, *keys: str) -> "Contest":
        return Contest({key: value for key, value in self.written.items() if key not in keys})


def is_contest_file(path: object) -> bool:
    return isinstance(path, str | Path) and os.path.abspath(path) == os.path.abspath(CONTEST_FILE)


def read_contest(quietly: bool = False) -> Contest:
    """From the working folder. It is empty if there is no such file. Its `notice` is logged."""
    if not os.path.lexists(file := Path(CONTEST_FILE)):
        above = (folder / CONTEST_FILE for folder in Path.cwd().parents)
        if not quietly and (unused := next(filter(os.path.isfile, above), None)):
            _say_once(
                str(unused), f"{one_line(str(unused))} is not used, as it is in another folder."
            )
        return Contest()
    written = read_toml(file)
    if "bots" in written:
        raise InputError(
            f"{file} holds defaults for every command, so it cannot list [[bots]]. "
            "Move those to a tournament file with another name"
        )
    settings = validate(ContestSettings, written, in_file(file))
    if settings.sandbox and settings.trusted:
        raise InputError(f"{file}: the sandbox cannot be both on and off: keep sandbox or trusted")
    with prefix_errors(f"{file}: rules"):
        read_rules(settings.rules, settings.seats)
    notice = f"Using the settings in {file}."
    if settings.trusted:
        notice += " They turn the sandbox off."
    if settings.roster:
        written["roster"] = os.path.abspath(find_path(Path(), settings.roster))
        if not os.path.exists(written["roster"]):
            notice += f" Its roster, {one_line(settings.roster)}, is not here."
    if not quietly:
        _say_once(os.path.abspath(file), notice)
    return Contest(written, notice)


def is_trusted(flag: bool) -> bool:
    """For a command that has `--trust`, and no `--sandbox`."""
    return flag or read_contest().settings.trusted


def shows_real_names(flag: bool, display_names: bool) -> bool:
    return flag or (not display_names and read_contest().settings.real_names)


@cache
def _say_once(file: str, notice: str) -> None:
    """A program may read the `file` many times."""
    logging.getLogger("ninehole").warning(notice)
