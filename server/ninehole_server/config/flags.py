"""What a command's flags, or the API's keywords, say about a tournament."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ninehole import parse_options
from ninehole.rules.checks import RulesError
from ninehole.rules.options import merge_options
from ninehole_server.config.contest import Contest
from ninehole_server.util.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Flags:
    """These override a tournament file. `settings` has the same keys as that file."""

    database: Path
    settings: Mapping[str, Any] = field(default_factory=dict)
    preset: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    rated: bool = True
    skip_broken: bool = False
    contest: Contest = field(default_factory=Contest)
    """The defaults. A tournament file overrides these in turn."""

    def setting(self, **keys: Any) -> "Flags":
        """A copy with these keys of a tournament file. `None` means that a key was not given."""
        given = {key: value for key, value in keys.items() if value is not None}
        for switch in ("sandbox", "trusted"):  # Their flags can only turn them on.
            if given.get(switch) is False:
                del given[switch]
        return replace(self, settings={**self.settings, **given})


def read_options(
    given: Sequence[str] | Mapping[str, Any], holes: int | None = None
) -> dict[str, Any]:
    """The rule options given by `--set` and `--holes`."""
    try:
        options = merge_options(given) if isinstance(given, Mapping) else parse_options(given)
    except RulesError as error:
        raise InputError(f"--set: {error}") from None
    try:
        return merge_options(options, {} if holes is None else {"holes": holes})
    except RulesError as error:
        raise InputError(f"--{error}") from None
