"""The SDK's choice of a bot's files, made of the `File`s that a version holds."""

from ninehole import _snapshots
from ninehole_server.model.bots import File


class Snapshot(_snapshots.Snapshot[File]):
    make_file = File
