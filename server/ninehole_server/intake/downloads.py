"""Reads the names that Canvas and Moodle give to files when all submissions are downloaded.

Canvas (lib/content_zipper.rb) writes NAME_[LATE_]USER_FILE_ORIGINAL, where USER and FILE are ids.
Moodle (mod/assign/classes/downloader.php) writes NAME_NUMBER_assignsubmission_file, as a folder or
in front of each file's name. Its NUMBER is new for each assignment, so it is no lasting id.
"""

import os
import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

_CANVAS = re.compile(
    r"(?:(?P<name>\w*?)_)??(?P<late>LATE_)?(?P<number>\d+|anon_\w{5})_"
    r"(?:\d{3,}_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# Canvas numbers a file that has been sent before, and so does a browser.
_COPY_NUMBER = re.compile(r"(?:-\d+| ?\(\d+\))+(?=\.\w+$)")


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


def read_names(names: Iterable[str], is_known: Callable[[str], bool]) -> dict[str, SentFile]:
    """Those of these names that come from a download.

    Other files can look like Canvas's, as bot_20260115_1200_b.py does. So it takes two senders, or
    one who is late or whose id `is_known`, and no id may have two names.
    """
    moodle, canvas = {}, {}
    for name in names:
        if found := _MOODLE.fullmatch(name):
            sender = Sender("Moodle", found["name"].strip(), found["number"] or "")
            moodle[name] = SentFile(sender, found["file"])
        elif (found := _CANVAS.fullmatch(name)) and (found["name"] or "anon" in found["number"]):
            number = found["number"]
            sender = Sender("Canvas", found["name"] or number, number, bool(found["late"]))
            canvas[name] = SentFile(sender, found["file"] or found["typed"])
    senders = {(sender.name, sender.number) for sender, _ in canvas.values()}
    numbers = {number for _, number in senders}
    plausible = len({name for name, _ in senders}) > 1 or any(
        sender.late or is_known(sender.number) for sender, _ in canvas.values()
    )
    return moodle | (canvas if plausible and len(numbers) == len(senders) else {})


def original_names(names: list[str], code: bytes) -> list[str]:
    """helper-1.py becomes helper.py, unless the `code` uses that name or another file would too."""
    used = {name for name in names if not name.endswith(".py") and os.fsencode(name) in code}
    plain = [name if name in used else _COPY_NUMBER.sub("", name) for name in names]
    return [new if plain.count(new) == 1 else old for old, new in zip(names, plain, strict=True)]
