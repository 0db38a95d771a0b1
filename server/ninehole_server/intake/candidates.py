"""Entries before their files are read: how many there are, and whose each one is."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ninehole_server.config.toml_files import find_path
from ninehole_server.intake.arguments import (
    BotArgument,
)
from ninehole_server.intake.locating import (
    Located,
    default_name,
)
from ninehole_server.intake.people import Members, Namesakes
from ninehole_server.intake.unpacking import Submission, Unpacker
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.people import Member
from ninehole_server.util.errors import InputError, describe
from ninehole_server.util.host_faults import raise_if_host_fault
from ninehole_server.util.text import listed


@dataclass(eq=False)
class Candidate:
    """One would-be entrant. Each step fills in more of it, unless it has a `problem`."""

    argument: BotArgument
    name: str
    place: str = ""
    """Its place in the tournament file, if it has one to itself."""
    sent: Submission | Path | None = None
    in_download: bool = False
    by_pattern: bool = False
    member: Member | None = None
    confined: bool = False
    located: Located | None = None
    bot: BotVersion | None = None
    problem: str | None = None
    names_others: bool = False

    @contextmanager
    def checking(self) -> Iterator[None]:
        """An error in the block becomes its `problem`, unless the host's machine is at fault."""
        try:
            yield
        except (InputError, OSError) as error:
            raise_if_host_fault(self.name, error)
            self.problem = f"{self.place}: {describe(error)}" if self.place else describe(error)
            self.names_others = isinstance(error, Namesakes)


def candidate_for(argument: BotArgument, folder: Path, place: str = "") -> Candidate:
    entry = argument.entry
    path = None if entry.path is None else Path(os.path.abspath(find_path(folder, entry.path)))
    name = argument.target if path is None else path.name if os.path.isdir(path) else path.stem
    return Candidate(argument, entry.name or default_name(name), place, path)


def split_downloads(candidates: list[Candidate], unpacker: Unpacker) -> list[Candidate]:
    """A download becomes a candidate for each sender. So do its files, if they come singly."""
    singly = {each.sent for each in candidates if isinstance(each.sent, Path) and _is_bare(each)}
    owners = {file: sent for sent in unpacker.group(sorted(singly)) for file in sent.files}
    split: list[Candidate] = []
    for each in candidates:
        found = [each]
        if isinstance(each.sent, Path) and _is_bare(each):
            with each.checking():
                if own := owners.get(each.sent):
                    found = [_part_of(each, own)] * (each.sent == next(iter(own.files)))
                elif parts := unpacker.split_download(each.sent):
                    found = [_part_of(each, part) for part in parts]
        split += found
    return split


def identify(candidates: list[Candidate], members: Members) -> None:
    """Give each candidate its member, if it has one, and that member's name."""
    sent = {each: each.sent.sender for each in candidates if isinstance(each.sent, Submission)}
    of_senders = members.of_senders(sent.values())
    for each in candidates:
        with each.checking():
            if id := each.argument.entry.id:
                each.member = members.with_id(id, each.name)
            elif each in sent:
                if isinstance(found := of_senders[sent[each]], InputError):
                    each.name = f"{each.name} ({sent[each].number})"
                    raise found
                each.member = found
            elif each.sent:
                each.member = members.of_file(each.name)
    _identify_teams(candidates, members)
    _identify_strangers(candidates, members)
    by_member: defaultdict[tuple[str, str], list[Candidate]] = defaultdict(list)
    for each in candidates:
        if each.member:
            each.name, each.confined = each.member.bot, True
            by_member[each.member.identity] += [each] if each.member.id and not each.problem else []
    for own in by_member.values():
        if len(sources := list(dict.fromkeys(each.argument.target for each in own))) > 1:
            for each in own:
                each.problem = f"cannot tell which is their bot: {listed(sources, 'or')}"
                each.names_others = members.is_team(each.member)  # A file may have a member's id.


def _identify_teams(candidates: list[Candidate], members: Members) -> None:
    """A file that is no person's may be a team's. Then each team's members are given its bot."""
    senders = members.sent_earlier | {each.member.identity for each in candidates if each.member}
    for each in candidates:
        if isinstance(each.sent, Path) and not (each.member or each.problem):
            with each.checking():
                each.member = members.team_of_file(each.name, senders)
    members.join_teams(senders)


def _identify_strangers(candidates: list[Candidate], members: Members) -> None:
    """A file that fits no row of the roster may still be a student's, so it is confined. It is
    taken for a person's if it came in a download, by a pattern, or from among people's files."""
    files = [each.sent for each in candidates if each.member and isinstance(each.sent, Path)]
    folders = {file.parent for file in files}
    on_roster = {member.bot for member in members.all if member.on_roster}
    for each in candidates:
        in_doubt = members.is_a_class and each.sent and _is_bare(each)
        if not (in_doubt or each.in_download) or (each.member and each.member.on_roster):
            continue
        among_people = isinstance(each.sent, Path) and each.sent.parent in folders
        if each.in_download or each.by_pattern or among_people or each.names_others:
            each.member = each.member or members.stranger(each.name)
        elif members.is_optional:
            continue
        each.confined = True
        if members.has_roster and not (each.problem or each.place):
            name = each.member.bot if each.member else each.name
            whose = "" if each.member else " It is taken for your own bot, so its name is public."
            if name not in on_roster:  # It may have been merged with somebody who is.
                members.warnings.append(f"{name} is not on the roster.{whose}")


def _is_bare(candidate: Candidate) -> bool:
    """Whether it is up to its files to say whose it is."""
    return not (candidate.argument.entry.name or candidate.argument.entry.id)


def _part_of(download: Candidate, part: Submission | Path) -> Candidate:
    path = part if isinstance(part, Path) else next(iter(part.files))
    entry = download.argument.entry.model_copy(update={"path": str(path)})
    name = default_name(part.stem if isinstance(part, Path) else part.sender.name)
    return Candidate(
        BotArgument(path.name, entry), name, sent=part, in_download=True, confined=True
    )
