"""The ways in which an open database can be lost."""

import os
import shutil
from pathlib import Path

from stocking import plan_for, stock


def another_database():
    stock(other := Path("other.db"), plan_for("yz", secret=bytes(32)), [])
    return other


LOSSES = {
    "deleted": Path.unlink,
    "deleted with its log": lambda path: [file.unlink() for file in path.parent.glob("*.db*")],
    "log deleted": lambda path: os.unlink(f"{path}-wal"),
    "folder deleted": lambda path: shutil.rmtree(path.parent),
    "moved": lambda path: path.rename("moved.db"),
    "folder moved": lambda path: path.parent.rename("moved"),
    "replaced": lambda path: another_database().replace(path),
    "overwritten": lambda path: shutil.copyfile(another_database(), path),
    "emptied": lambda path: os.truncate(path, 0),
}
OVERWRITES = "overwritten", "emptied"
