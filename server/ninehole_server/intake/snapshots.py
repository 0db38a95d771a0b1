"""The SDK's choice of a bot's files, made of the `File`s that a version holds."""

from ninehole import _snapshots
from ninehole._snapshots import MAX_BYTES, MAX_FILES
from ninehole_server.model.bots import File

__all__ = ["MAX_BYTES", "MAX_FILES", "Snapshot"]


class Snapshot(_snapshots.Snapshot[File]):
    make_file = File
