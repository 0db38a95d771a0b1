"""Reads the names that Canvas and Moodle give to files when all submissions are downloaded.

Canvas (lib/content_zipper.rb) writes NAME_[LATE_]USER_FILE_ORIGINAL, where USER and FILE are ids.
For a group, NAME is the group's, and USER is one of its members.

Moodle (mod/assign/classes/downloader.php) writes NAME_NUMBER_assignsubmission_file, as a folder or
in front of each file's name. Its NUMBER is new for each assignment, so it is no lasting id.
For a group, NAME and NUMBER are the group's, and nothing shows that they are not a person's.
"""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, Protocol

_LETTERS = r"[\w\x80-\U0010ffff]"  # Many scripts need marks, which \w leaves out.
_AFTER_THE_ID = r"_(?:\d{3,}_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_AFTER_THE_NAME = r"_(?P<late>LATE_)?(?P<number>\d+)" + _AFTER_THE_ID
_CANVAS = re.compile(rf"(?P<name>{_LETTERS}*?){_AFTER_THE_NAME}")
_CANVAS_NUMBERED_NAME = re.compile(rf"(?P<name>{_LETTERS}*?_\d+){_AFTER_THE_NAME}")
_CANVAS_ANONYMOUS = re.compile(r"(?P<name>)(?P<late>LATE_)?(?P<number>anon_\w{5})" + _AFTER_THE_ID)
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# Canvas (Attachment.make_unique_filename) adds -1 to -7 to a name that it has had from the same
# person, and after that a UUID. It goes before all the endings, as in weights-1.tar.gz.
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ADDED_BY_CANVAS = re.compile(rf"(?<=.)-(?:[1-7]|{_UUID})(?=(?:\.[A-Za-z]\w*)*(?:\.\w*)?$)")
_DIGITS_IN_A_GROUPS_NAME = 3


class Sender(NamedTuple):
    system: Literal["Canvas", "Moodle"]
    name: str
    number: str
    late: bool = False

    @property
    def id(self) -> str:
        """As the system's own list of the class has it."""
        return f"Participant {self.number}" if self.system == "Moodle" else self.number


class SentFile(NamedTuple):
    sender: Sender
    name: str
    """Its name when it was sent. It is empty for a folder that holds the sender's files."""


class People(Protocol):
    def is_known(self, id: str) -> bool:
        """Whether the id may be somebody's."""

    def lists(self, name_or_id: str) -> bool:
        """Whether the roster has it."""


def read_names(names: Iterable[str], people: People) -> dict[str, SentFile]:
    """Those of these names that come from a download.

    Other files can look like Canvas's, as bot_20260115_1200_b.py does. So it takes two senders, or
    one who is late or whose id is known, and no id may have two names.
    """
    moodle, others = {}, []
    for name in names:
        if found := _MOODLE.fullmatch(name):
            sender = Sender("Moodle", _composed(found["name"].strip()), found["number"] or "")
            moodle[name] = SentFile(sender, found["file"])
        else:
            others.append(name)
    canvas = _read_canvas_names(others, people)
    senders = {(sender.name, sender.number) for sender, _ in canvas.values()}
    numbers = {number for _, number in senders}
    plausible = len({name for name, _ in senders}) > 1 or any(
        sender.late or people.is_known(sender.number) for sender, _ in canvas.values()
    )
    return moodle | (canvas if plausible and len(numbers) == len(senders) else {})


def _read_canvas_names(names: list[str], people: People) -> dict[str, SentFile]:
    """team_1_41_900_bot.py is bot.py from team_1, or else 900_bot.py from user 1 named team."""
    plain = _read_with(_CANVAS, names) | _read_with(_CANVAS_ANONYMOUS, names)
    numbered = _read_with(_CANVAS_NUMBERED_NAME, names)
    files_of = Counter(sent.sender for sent in (*plain.values(), *numbered.values()))

    def is_a_numbered_name(usual: Sender, other: Sender) -> bool:
        if other.name != f"{usual.name}_{usual.number}":
            return False  # Those numbers are all in the file's own name.
        if people.lists(other.name) or people.lists(usual.name):
            return people.lists(other.name)
        if people.lists(other.number):
            return True
        if files_of[usual] > 1:  # No two files have one id, and no sender has two.
            return files_of[other] == files_of[usual]
        return len(usual.number) <= _DIGITS_IN_A_GROUPS_NAME

    return plain | {
        name: sent
        for name, sent in numbered.items()
        if is_a_numbered_name(plain[name].sender, sent.sender)
    }


def _read_with(pattern: re.Pattern[str], names: list[str]) -> dict[str, SentFile]:
    files = {}
    for found in filter(None, map(pattern.fullmatch, names)):
        name = _composed(found["name"]) or found["number"]
        sender = Sender("Canvas", name, found["number"], bool(found["late"]))
        files[found[0]] = SentFile(sender, found["file"] or found["typed"])
    return files


def _composed(name: str) -> str:
    """A Mac may write an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def names_before_canvas(names: list[str], code: dict[str, bytes]) -> list[str]:
    """helper-1.py becomes helper.py, unless another file would too, or the `code` uses that name.

    The `code` is by the names of its files.
    """

    def original(name: str) -> str:
        if any(os.fsencode(name) in text for file, text in code.items() if file != name):
            return name
        return _ADDED_BY_CANVAS.sub("", name)

    plain = list(map(original, names))
    uses = Counter(plain)
    return [
        new if uses[new] == 1 and new not in names else old
        for old, new in zip(names, plain, strict=True)
    ]
