"""The entrants of a tournament, from its file or its command line."""

import glob
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ninehole_server.config.schema import MAX_ENTRANTS, BotEntry
from ninehole_server.config.toml_files import find_path
from ninehole_server.intake.archives import CLUTTER, Allowance, is_zip
from ninehole_server.intake.arguments import (
    BotArgument,
    GivenBot,
    distinct_names,
    read_bot,
    split_params,
)
from ninehole_server.intake.candidates import Candidate, candidate_for, identify, split_downloads
from ninehole_server.intake.locating import (
    Located,
    default_name,
    locate,
    require_launchable,
    take_snapshot,
)
from ninehole_server.intake.missing import find_missing
from ninehole_server.intake.people import Members
from ninehole_server.intake.rosters import read_roster
from ninehole_server.intake.unpacking import Submission, Unpacker
from ninehole_server.model.bots import BotVersion, Entrant, is_a_real_sample
from ninehole_server.model.matches import Limits
from ninehole_server.model.people import Intake, LeftOut
from ninehole_server.model.tournaments import SKIPPING_HINT
from ninehole_server.store.locks import files_of
from ninehole_server.util.errors import InputError, prefix_errors

_USUAL_LIMITS = Limits()


class EntrantReader:
    """Checks every entry before it raises an error, so that the user sees all problems at once."""

    def __init__(
        self,
        database: Path,
        limits: Limits = _USUAL_LIMITS,
        skip_broken: bool = False,
        members: Members | None = None,
        private: Sequence[Path] = (),
        allowance: Callable[[], Allowance] = Allowance,
        roster: Path | None = None,
    ) -> None:
        """Only a tournament has `members`. In practice, a `roster` only confines its people's
        bots. The `private` files are never copied with a bot."""
        self._database, self._limits, self._skip_broken = database, limits, skip_broken
        self._members, self._private = members, [*private, *files_of(database)]
        self._broken: list[LeftOut] = []
        self._roster, self.is_one_bot, self._has_people = roster, False, False
        self._stack = ExitStack()
        self._unpacker = Unpacker(self._stack, members or Members(database), allowance)

    def named(
        self, given: Sequence[GivenBot], rivals: Sequence[str] = (), carry_over: bool = False
    ) -> list[Entrant]:
        """The `rivals` are added if there is only one bot, and it was not named by a pattern.
        With `carry_over`, the one bot of a download has the class's earlier bots to play."""
        expanded: list[GivenBot] = []
        for bot in given:
            expanded += _expand(bot, Path()) if isinstance(bot, str) else [bot]
        _require_room(len(expanded))
        with self._stack:
            typed = self._typed(expanded)
            for each, bot in zip(typed, expanded, strict=True):
                each.by_pattern = bot not in given
            candidates = self._split(typed)
            patterns = any(isinstance(bot, str) and is_pattern(bot, Path()) for bot in given)
            has_rivals = carry_over and bool(self._members and self._members.have_played)
            is_a_download = any(each.in_download for each in candidates) and any(
                _may_be_a_download(each.sent) for each in typed
            )
            is_a_week = patterns or (has_rivals and is_a_download)
            self.is_one_bot = len(candidates) < 2 and not is_a_week
            if self.is_one_bot:
                candidates += self._typed(rivals)
                self._skip_broken &= not rivals  # Or the samples would play by themselves.
            self._locate(candidates, Path())
            bots = self._snapshots(candidates)
        names = distinct_names([each.argument for each in bots], list(bots.values()))
        return self._unless_broken(list(map(Entrant, names, bots.values())))

    def listed(self, file: Path, entries: Sequence[BotEntry]) -> list[Entrant]:
        candidates: list[Candidate] = []
        for index, written in enumerate(entries):
            paths = [None] if written.path is None else _expand(written.path, file.parent)
            _require_room(len(candidates) + len(paths))
            place = f"{file}: bots[{index}]"
            for key in ("name", "id"):
                if getattr(written, key) and len(paths) > 1:
                    raise InputError(f'{place}: a pattern enters many bots: drop "{key}"')
            for path in paths:
                entry = written.model_copy(update={"path": path})
                argument = BotArgument(path or entry.sample or f"bot {index + 1}", entry)
                by_pattern = path != written.path
                candidates.append(candidate_for(argument, file.parent, "" if by_pattern else place))
                candidates[-1].by_pattern = by_pattern
        with self._stack:
            candidates = self._split(candidates)
            self._locate(candidates, file.parent)
            self._refuse_namesakes(candidates)
            bots = self._snapshots(candidates)
        return self._unless_broken([Entrant(b.name, b, each.place) for each, b in bots.items()])

    def intake(self, entrants: Sequence[Entrant], is_late_work: bool = False) -> Intake:
        """Whoever is on the roster, and has neither an entrant nor a broken entry, is missing."""
        members = self._members
        assert members
        members.warnings += self._unpacker.guesses
        guesses = [*members.roster.guesses, *self._unpacker.guesses]
        if members.is_optional and not self._has_people:
            if sum(not is_a_real_sample(e.bot.name, e.bot.origin) for e in entrants) > 2:
                members.warnings.append("No bot fits the roster, so all are taken for your own.")
            return Intake(left_out=tuple(self._broken))
        entered = {entrant.bot.name for entrant in entrants}
        missing = find_missing(members, entered, self._broken, guesses, is_late_work)
        return Intake(members.all, (*self._broken, *missing))

    def _typed(self, given: Sequence[GivenBot]) -> list[Candidate]:
        candidates = []
        for bot in given:
            text = bot if isinstance(bot, str) else bot.bot
            target = split_params(text)[0] if isinstance(text, str) else text.name
            found = Candidate(BotArgument(target, BotEntry()), default_name(Path(target).stem))
            with found.checking():
                found = candidate_for(read_bot(bot), Path())
            candidates.append(found)
        return candidates

    def _split(self, candidates: list[Candidate]) -> list[Candidate]:
        self._private += (c.sent for c in candidates if isinstance(c.sent, Path) and is_zip(c.sent))
        _require_room(len(split := split_downloads(candidates, self._unpacker)))
        return split

    def _locate(self, candidates: list[Candidate], folder: Path) -> None:
        if self._members or any(each.in_download for each in candidates):
            identify(candidates, self._members or Members(self._database))
        self._has_people = any(each.member for each in candidates)
        if self._roster and (files := [each for each in candidates if each.sent]):
            people = Members(self._database, read_roster(self._roster))
            for each in files:
                each.confined |= people.may_own(each.name)
        for each in (each for each in candidates if not each.problem):
            argument, entry = each.argument, each.argument.entry
            if each.member or isinstance(each.sent, Submission):
                entry = entry.model_copy(update={"name": each.name})
                each.argument = replace(argument, entry=entry)
            with each.checking():
                if argument.stored and entry.files:
                    raise InputError(f"{argument.target} is stored, so no files can be added to it")
                if argument.stored or argument.snapshot:
                    version = argument.snapshot or self._stored(argument)
                    if entry.name:
                        version = replace(version, name=entry.name, author=None, of_a_person=False)
                    params = {**version.params, **entry.params}
                    each.bot = require_launchable(replace(version, params=params))
                    continue
                if each.sent and (path := self._unpacker.folder_for(each.sent)) != each.sent:
                    entry = entry.model_copy(update={"path": str(path)})
                each.located = self._confined(each, locate(entry, folder))
                each.name = each.located.name

    def _confined(self, candidate: Candidate, bot: Located) -> Located:
        """An entry that points at a rival's file is refused here. If it were kept, that file would
        count as its own, and be left out of the rival's snapshot."""
        unpacked = self._is_unpacked(bot)
        if (self._limits.sandbox or candidate.confined or unpacked) and (own := bot.own_path):
            if (allowed := bot.author_folder) and not own.is_relative_to(allowed.resolve()):
                raise InputError(f"{own} leads out of {allowed}, which the sandbox forbids")
            link = bot.root if bot.whole_folder else bot.notebook or bot.entry or bot.source
            if link and link.is_symlink():
                raise InputError(f"{link} is a link, which the sandbox forbids: enter {own} itself")
        if unpacked and bot.python:
            raise InputError('a bot that comes in a zip or a download cannot name its "python"')
        if bot.shares_its_folder and (self._limits.sandbox or candidate.confined):
            raise InputError(
                'in the sandbox, a "command" needs its "files", as this folder is not its own'
            )
        has_own_folder = unpacked or bot.whole_folder or bot.author_folder
        is_a_file = isinstance(candidate.sent, Path) and candidate.sent.is_file()
        return replace(bot, alone=bool(candidate.member and is_a_file and not has_own_folder))

    def _is_unpacked(self, bot: Located) -> bool:
        return self._unpacker.is_temporary(bot.author_folder or bot.root)

    def _refuse_namesakes(self, candidates: list[Candidate]) -> None:
        taken: dict[str, Candidate] = {}
        for each in (each for each in candidates if each.located):
            with each.checking():
                if (first := taken.setdefault(each.name, each)) is not each:
                    other = first.place.rpartition(": ")[2] or first.argument.target
                    raise InputError(
                        f'duplicate name "{each.name}", which {other} has too. '
                        f'Give one its own, such as name = "{each.name}-2"'
                    )

    def _snapshots(self, candidates: list[Candidate]) -> dict[Candidate, BotVersion]:
        # The database holds the secret, and a tournament file may hold the seed.
        excluded = {path.resolve() for path in self._private}
        located = {each: each.located for each in candidates if each.located and not each.problem}
        excluded |= {bot.own_path for bot in located.values() if bot.own_path}
        for each, found in located.items():
            with each.checking():
                unpacked = self._is_unpacked(found)
                bot = take_snapshot(
                    found, excluded, self._limits.sandbox or each.confined or unpacked
                )
                origin = self._unpacker.origin_of(bot.origin) if unpacked else bot.origin
                bot = replace(bot, origin=origin, confined=each.confined)
                each.bot = replace(bot, of_a_person=each.member is not None)
        own_paths = self._unpacker.in_own_paths
        broken = (
            LeftOut(each.name, own_paths(each.problem), names_others=each.names_others)
            for each in candidates
            if each.problem
        )
        self._broken = list(dict.fromkeys(broken))
        return {each: each.bot for each in candidates if each.bot}

    def _unless_broken(self, entrants: list[Entrant]) -> list[Entrant]:
        if self._broken and not self._skip_broken:
            problems = (str(each) if self._members else each.cause for each in self._broken)
            raise InputError("\n".join(problems) + SKIPPING_HINT * (len(entrants) > 8))
        return entrants

    def _stored(self, argument: BotArgument) -> BotVersion:
        # Not at the top: the store is slow to load, and bots start before it is needed.
        from ninehole_server.store.database import reading
        from ninehole_server.store.versions import find_version, load_version

        assert argument.stored
        with prefix_errors(argument.target):
            with reading(self._database) as session:
                bot = load_version(session, find_version(session, *argument.stored).id)
            bot.require_copy()
        return bot


def _may_be_a_download(sent: object) -> bool:
    return isinstance(sent, Path) and (os.path.isdir(sent) or is_zip(sent))


def is_pattern(text: str, folder: Path) -> bool:
    return glob.has_magic(text) and not os.path.exists(find_path(folder, text))


def _expand(text: str, folder: Path) -> list[str]:
    """A pattern that matches nothing stays as it is, to be reported as missing."""
    matches = [text]
    if is_pattern(text, folder):
        matches = sorted(glob.glob(str(find_path(Path(), text)), root_dir=folder)) or matches
    return [match for match in matches if Path(match).name not in CLUTTER]


def _require_room(entrants: int) -> None:
    if entrants > MAX_ENTRANTS:
        raise InputError(f"there are {entrants} bots, and the limit is {MAX_ENTRANTS}")
