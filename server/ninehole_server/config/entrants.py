"""The entrants of a tournament, from its file or its command line."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ninehole_server.config.arguments import BotArgument, GivenBot, distinct_names, read_bot
from ninehole_server.config.entries import Located, locate, require_launchable, take_snapshot
from ninehole_server.config.schema import MAX_ENTRANTS, BotEntry
from ninehole_server.config.toml_files import find_path
from ninehole_server.model.bots import BotVersion, Entrant
from ninehole_server.model.tournaments import SKIPPING_HINT
from ninehole_server.store.locks import files_of
from ninehole_server.util.errors import InputError, prefix_errors

_CLUTTER = ("__pycache__", "__MACOSX", "desktop.ini", "Thumbs.db")


class EntrantReader:
    """Checks every entry before it raises an error, so that the user sees all problems at once."""

    def __init__(self, database: Path, sandboxed: bool = False, skip_broken: bool = False) -> None:
        self.broken: list[str] = []
        self._database, self._sandboxed, self._skip_broken = database, sandboxed, skip_broken

    def named(self, given: Sequence[GivenBot]) -> list[Entrant]:
        expanded: list[GivenBot] = []
        for bot in given:
            expanded += _expand(bot, Path()) if isinstance(bot, str) else [bot]
        _require_room(len(expanded))
        arguments: dict[int, BotArgument] = {}
        found: dict[int, Located] = {}
        bots: dict[int, BotVersion] = {}
        for number, bot in enumerate(expanded):
            with self._collecting_errors(""):
                arguments[number] = argument = read_bot(bot)
                if argument.stored and argument.entry.files:
                    raise InputError(f"{argument.target} is stored, so no files can be added to it")
                if argument.stored or argument.snapshot:
                    version, entry = argument.snapshot or self._stored(argument), argument.entry
                    name, params = entry.name or version.name, {**version.params, **entry.params}
                    bots[number] = require_launchable(replace(version, name=name, params=params))
                else:
                    found[number] = self._locate(argument.entry, Path())
        bots = dict(sorted((bots | self._snapshots(found, dict.fromkeys(found, ""))).items()))
        names = distinct_names([arguments[number] for number in bots], list(bots.values()))
        return self._unless_broken(list(map(Entrant, names, bots.values())))

    def listed(self, file: Path, entries: Sequence[BotEntry]) -> list[Entrant]:
        found: dict[int, Located] = {}
        places: dict[int, str] = {}
        taken: dict[str, int] = {}
        for index, written in enumerate(entries):
            paths = [None] if written.path is None else _expand(written.path, file.parent)
            _require_room(len(found) + len(paths))
            if written.name and len(paths) > 1:
                raise InputError(f'{file}: bots[{index}]: a pattern enters many bots: drop "name"')
            for path in paths:
                with self._collecting_errors(place := f"{file}: bots[{index}]"):
                    bot = self._locate(written.model_copy(update={"path": path}), file.parent)
                    if bot.name in taken:
                        raise InputError(
                            f'duplicate name "{bot.name}", which bots[{taken[bot.name]}] has too. '
                            f'Give one its own, such as name = "{bot.name}-2"'
                        )
                    taken[bot.name], places[len(found)] = index, place
                    found[len(found)] = bot
        bots = self._snapshots(found, places, file)
        return self._unless_broken([Entrant(bot.name, bot, places[n]) for n, bot in bots.items()])

    @contextmanager
    def _collecting_errors(self, place: str) -> Iterator[None]:
        try:
            with prefix_errors(place):
                yield
        except InputError as error:
            self.broken.append(str(error))

    def _locate(self, entry: BotEntry, folder: Path) -> Located:
        """An entry that points at a rival's file is refused here. If it were kept, that file would
        count as its own, and be left out of the rival's snapshot."""
        bot = locate(entry, folder)
        if self._sandboxed and (own := bot.own_path):
            if (allowed := bot.author_folder) and not own.is_relative_to(allowed.resolve()):
                raise InputError(f"{own} leads out of {allowed}, which the sandbox forbids")
            if (link := bot.root if bot.whole_folder else bot.entry) and link.is_symlink():
                raise InputError(f"{link} is a link, which the sandbox forbids: enter {own} itself")
        return bot

    def _unless_broken(self, entrants: list[Entrant]) -> list[Entrant]:
        if self.broken and not self._skip_broken:
            raise InputError("\n".join(self.broken) + SKIPPING_HINT * (len(entrants) > 8))
        return entrants

    def _snapshots(
        self, found: dict[int, Located], places: dict[int, str], *private: Path
    ) -> dict[int, BotVersion]:
        # The database holds the secret, and a tournament file may hold the seed.
        excluded = {path.resolve() for path in (*files_of(self._database), *private)}
        excluded |= {bot.own_path for bot in found.values() if bot.own_path}
        bots = {}
        for number, bot in found.items():
            with self._collecting_errors(places[number]):
                bots[number] = take_snapshot(bot, excluded, confined=self._sandboxed)
        return bots

    def _stored(self, argument: BotArgument) -> BotVersion:
        # Not at the top: the store is slow to load, and bots start before it is needed.
        from ninehole_server.store.database import reading
        from ninehole_server.store.versions import load_version

        assert argument.stored
        with prefix_errors(argument.target):
            with reading(self._database) as session:
                bot = load_version(session, *argument.stored)
            bot.require_copy()
        return bot


def is_pattern(text: str, folder: Path) -> bool:
    return glob.has_magic(text) and not os.path.exists(find_path(folder, text))


def _expand(text: str, folder: Path) -> list[str]:
    """A pattern that matches nothing stays as it is, to be reported as missing."""
    matches = [text]
    if is_pattern(text, folder):
        matches = sorted(glob.glob(str(find_path(Path(), text)), root_dir=folder)) or matches
    return [match for match in matches if Path(match).name not in _CLUTTER]


def _require_room(entrants: int) -> None:
    if entrants > MAX_ENTRANTS:
        raise InputError(f"there are {entrants} bots, and the limit is {MAX_ENTRANTS}")
