"""Checks the API's keywords, which are the commands' flags, and sorts them by who needs them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from ninehole.rules.checks import shown
from ninehole.rules.options import Rules, merge_options, options_of
from ninehole_server.config.contest import Contest, read_contest
from ninehole_server.config.flags import Flags, read_options
from ninehole_server.config.rules import is_a_rules_file, read_rules, rules_table_in
from ninehole_server.config.schema import Settings, Strict, Word, validate
from ninehole_server.model.kinds import DuelTerms
from ninehole_server.referee.pace import SLOWEST
from ninehole_server.scheduler.endpoints import Listen
from ninehole_server.scheduler.session import HostOptions
from ninehole_server.util.errors import InputError
from ninehole_server.workers.jobs import Jobs

_MAX_DUEL_MATCHES = 20_000
_MAX_JOBS = 4096


def as_plain_data(value: Any) -> Any:
    """Paths become text, and numpy's numbers and arrays become Python's."""
    if isinstance(value, Mapping):
        return {key: as_plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_plain_data, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


class Keywords(Strict):
    db: Word
    tournament: Any = None
    rules: Any = None
    set: Any = None
    holes: Any = None
    skip_broken: bool = False
    unrated: bool = False
    replace: bool = False
    keep_both: bool = False
    trust: bool = False
    from_tournament: int | str | None = None
    top: Annotated[int, Field(ge=2)] | None = None
    jobs: Annotated[int, Field(ge=1, le=_MAX_JOBS)] | None = None
    cluster: Word | None = None
    pace: float = 0.0
    listen: Any = None
    advertise: Word | None = None
    tls_cert: Word | None = None
    tls_key: Word | None = None
    matches: Annotated[int, Field(ge=1)] | None = None
    max_matches: Annotated[int, Field(ge=1)] = _MAX_DUEL_MATCHES
    seat: int | str | None = None
    margin: float = DuelTerms().equal_within
    settings: dict[str, Any]
    """Those that are also keys of a tournament file, and are checked with the file."""

    @classmethod
    def read(cls, arguments: Mapping[str, Any]) -> Self:
        """From a function's arguments. `None` means that a keyword was left out."""
        names = cls.model_fields.keys() | Settings.model_fields.keys() - {"bots", "trusted"}
        if arguments["db"] == ":memory:":
            raise InputError(
                "db: results are always stored in a file. Name one in a scratch folder"
            )
        given = {k: as_plain_data(v) for k, v in arguments.items() if k in names and v is not None}
        given.setdefault("db", os.environ.get("NINEHOLE_DB") or "ninehole.db")
        if "jobs" in arguments and (jobs := os.environ.get("NINEHOLE_JOBS")):
            given.setdefault("jobs", int(jobs) if jobs.strip().isdecimal() else jobs)
        settings = {key: given.pop(key) for key in list(given) if key not in cls.model_fields}
        return validate(
            cls, given | {"settings": settings}, lambda key: "--" + key.replace("_", "-")
        )

    @property
    def database(self) -> Path:
        return Path(self.db)

    @property
    def tournament_id(self) -> str | None:
        if not isinstance(self.tournament, int | str | None):
            kind = type(self.tournament).__name__
            raise InputError(f"--tournament: must be an id, as in result.tournament, not a {kind}")
        return None if self.tournament is None else str(self.tournament)

    def flags(self, reads_contest: bool = True) -> Flags:
        given = [self.set] if isinstance(self.set, str) else self.set or []
        if not (isinstance(given, dict | list) and all(isinstance(each, str) for each in given)):
            raise InputError(f'--set: must be a dict such as {{"jokers": 2}}, not {shown(given)}')
        preset, options = self.rules, read_options(given, self.holes)
        contest = read_contest() if reads_contest else Contest()
        if isinstance(preset, str) and is_a_rules_file(preset):
            preset = read_rules(rules_table_in(Path(preset)), None)
        if isinstance(preset, Rules):
            options, preset = merge_options(options_of(preset), options), "six"
        if not isinstance(preset, str | None):
            raise InputError(
                f'--rules: must be a name such as "six", or Rules, not {shown(preset)}'
            )
        return Flags(
            database=self.database,
            preset=preset,
            options=options,
            rated=not self.unrated,
            skip_broken=self.skip_broken,
            contest=contest.without("rules") if preset else contest,
        ).setting(**self.settings, trusted=self.trust)

    def host_options(self) -> HostOptions:
        if not 0 <= self.pace <= SLOWEST:
            raise InputError(f"--pace: must be from 0 to {SLOWEST:g} seconds, not {self.pace:g}")
        address = None if self.listen is None else str(self.listen)
        files = (Path(name) if name else None for name in (self.tls_cert, self.tls_key))
        listen = Listen(address, self.advertise, *files)
        return HostOptions(Jobs(self.jobs, self.cluster), self.pace, listen, self.trust)

    def duel_terms(self) -> DuelTerms:
        if not 0 <= self.margin < float("inf"):
            raise InputError(f"--margin: must be 0 or more points a hole, not {self.margin:g}")
        return DuelTerms(self.margin, fixed_length=self.matches is not None)
