"""Stored versions of bots."""

import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, func, select

from ninehole.rules.spelling import unknown
from ninehole_server.model.bots import BotVersion, File
from ninehole_server.store.damage import check_rows
from ninehole_server.store.errors import Damage
from ninehole_server.store.members import names_in
from ninehole_server.store.tables import Blob, Version, VersionFile
from ninehole_server.util.errors import InputError


def launch_of(bot: BotVersion) -> dict[str, Any]:
    return {key: getattr(bot, key) for key in ("entry", "command", "python", "in_place", "origin")}


def number_for(session: Session, bot: BotVersion) -> int:
    """The version number that the bot has, or would get if it were saved."""
    name = names_in(session).current(bot.name)
    check_rows(session, "version", "name = :name", name=name)
    same_name = Version.name == name
    known = session.exec(select(Version.number).where(same_name, Version.hash == bot.hash)).first()
    return known or 1 + (session.exec(select(func.max(Version.number)).where(same_name)).one() or 0)


def save_version(session: Session, bot: BotVersion) -> Version:
    """The bot's row, with the next number if it is new."""
    number, name = number_for(session, bot), names_in(session).current(bot.name)
    same = Version.name == name, Version.hash == bot.hash
    if known := session.exec(select(Version).where(*same)).first():
        known.launch = launch_of(bot)
        return known
    version = Version(
        name=name,
        number=number,
        hash=bot.hash,
        params=dict(bot.params),
        launch=launch_of(bot),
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


def size_of_versions(session: Session, name: str) -> int:
    """The bytes that all of one bot's versions take together."""
    hashes = select(VersionFile.blob_hash).join(Version).where(Version.name == name)
    size = select(func.sum(func.length(Blob.content))).where(col(Blob.hash).in_(hashes))
    return int(session.exec(size).one() or 0)


def load_version(
    session: Session, name: str, number: int, launch: Mapping[str, Any] | None = None
) -> BotVersion:
    check_rows(session, "version", "name = :name", name=name)
    versions = {v.number: v for v in session.exec(select(Version).where(Version.name == name))}
    if not versions:
        names = session.exec(select(Version.name).distinct())
        raise InputError(unknown("stored bot", name, map(str, names)))
    if number not in versions:
        raise InputError(f"there is no version {number}: the newest is {name}@{max(versions)}")
    version = versions[number]
    own = "version_id = :id"
    check_rows(session, "version_file", own, id=version.id)
    blobs = f"hash IN (SELECT blob_hash FROM version_file WHERE {own})"
    check_rows(session, "blob", blobs, id=version.id)
    rows = session.exec(
        select(VersionFile, Blob.content)
        .join(Blob, col(Blob.hash) == VersionFile.blob_hash)
        .where(VersionFile.version_id == version.id)
    )
    files = {file.path: File(content, file.executable) for file, content in rows}
    launch = dict(launch or version.launch)
    launch["command"] = launch["command"] and tuple(launch["command"])
    bot = BotVersion(name=name, params=version.params, files=files, **launch)
    if bot.hash != version.hash:
        raise Damage(f"the files, params or command of {name}@{number} are not those that it had")
    return bot
