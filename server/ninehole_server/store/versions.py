"""Stored versions of bots."""

import time

from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, func, select

from ninehole.rules.spelling import unknown
from ninehole_server.bots import BotVersion, File
from ninehole_server.errors import InputError
from ninehole_server.store.tables import Blob, Version, VersionFile


def save_version(session: Session, bot: BotVersion) -> Version:
    """The bot's row, with the next number if it is new."""
    same_name = Version.name == bot.name
    if known := session.exec(select(Version).where(same_name, Version.hash == bot.hash)).first():
        return known
    newest = session.exec(select(func.max(Version.number)).where(same_name)).one()
    launch = {key: getattr(bot, key) for key in ("entry", "command", "in_place", "origin")}
    version = Version(
        name=bot.name,
        number=(newest or 0) + 1,
        hash=bot.hash,
        params=dict(bot.params),
        launch=launch,
        created_at=int(time.time()),
    )
    session.add(version)
    session.flush()
    run = session.connection().execute
    for path, file in bot.files.items():
        run(insert(Blob).on_conflict_do_nothing(), {"hash": file.hash, "content": file.content})
        link = {"path": path, "blob_hash": file.hash, "executable": file.executable}
        run(insert(VersionFile), {"version_id": version.id, **link})
    return version


def load_version(session: Session, name: str, number: int) -> BotVersion:
    versions = {v.number: v for v in session.exec(select(Version).where(Version.name == name))}
    if not versions:
        names = session.exec(select(Version.name).distinct())
        raise InputError(unknown("stored bot", name, names))
    if number not in versions:
        raise InputError(f"{name}@{number} is not stored: the newest is {name}@{max(versions)}")
    version = versions[number]
    files = session.exec(
        select(VersionFile, Blob.content)
        .join(Blob, col(Blob.hash) == VersionFile.blob_hash)
        .where(VersionFile.version_id == version.id)
    )
    launch = version.launch
    return BotVersion(
        name=name,
        params=version.params,
        files={file.path: File(content, file.executable) for file, content in files},
        origin=launch["origin"],
        entry=launch["entry"],
        command=launch["command"] and tuple(launch["command"]),
        in_place=launch["in_place"],
    )
