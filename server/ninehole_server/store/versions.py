"""Stored versions of bots."""

import time
from dataclasses import asdict, replace
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, func, select

from ninehole._sources import imports_in
from ninehole_server.model.bots import BotVersion, File, is_a_real_sample
from ninehole_server.model.likeness import Likeness
from ninehole_server.model.people import Member
from ninehole_server.store.authors import authors_in
from ninehole_server.store.damage import check_rows
from ninehole_server.store.documents import Launch, parse
from ninehole_server.store.errors import Damage
from ninehole_server.store.tables import Blob, Version, VersionFile
from ninehole_server.util.errors import InputError


def launch_of(bot: BotVersion) -> dict[str, Any]:
    return {key: getattr(bot, key) for key in Launch.__annotations__}


def versions_of(session: Session, author: int | None) -> list[Version]:
    """Oldest first."""
    check_rows(session, "version", "author_id = :id", id=author)
    own = select(Version).where(Version.author_id == author)
    return list(session.exec(own.order_by(col(Version.number))))


def number_for(session: Session, bot: BotVersion, author: int | None) -> int:
    """The version number that the bot has, or would get if it were saved."""
    numbers = {version.hash: version.number for version in versions_of(session, author)}
    return numbers.get(bot.hash) or 1 + max(numbers.values(), default=0)


def as_stored(session: Session, bot: BotVersion, author: int | None) -> BotVersion:
    """If the author has sent the same files under another name, the bot gets that name back."""
    versions = versions_of(session, author) if bot.of_a_person and bot.entry else []
    hashes = {version.hash for version in versions}
    if bot.hash in hashes:
        return bot
    entries = dict.fromkeys(
        parse(Launch, version.launch, f"table version, id {version.id}: launch")["entry"]
        for version in reversed(versions)
    )
    for entry in filter(None, entries):
        renamed = _with_entry_named(bot, entry)
        if renamed.hash in hashes and not _depends_on_entry_name(bot, entry):
            return renamed
    return bot


def _with_entry_named(bot: BotVersion, entry: str) -> BotVersion:
    if entry in bot.files:
        return bot
    files = {entry if path == bot.entry else path: file for path, file in bot.files.items()}
    return replace(bot, entry=entry, files=files)


def _depends_on_entry_name(bot: BotVersion, other: str) -> bool:
    """It may import its main file by either name, or find a file such as bot.json by it."""
    own, renamed = PurePosixPath(bot.entry or ""), PurePosixPath(other)
    used = {"__init__", *(PurePosixPath(path).stem for path in bot.files if path != bot.entry)}
    for source in (file.content for path, file in bot.files.items() if path.endswith(".py")):
        for _, names in imports_in(source):
            if names[0] not in ("ninehole", "sample_bots"):
                used.update(names)
    return own.parent != renamed.parent or own.stem in used or renamed.stem in used


def save_version(session: Session, bot: BotVersion, sandboxed: bool = False) -> Version:
    """The bot's row, with the next number if it is new. `sandboxed` is how it is to play."""
    authors = authors_in(session)
    author = authors.for_bot(bot.name) if bot.author is None else authors.owner(authors[bot.author])
    if bot.of_a_person and not authors.is_person(author.id):  # Practice has no list of people.
        authors.enrol([Member("", author.name, on_roster=False)])
    if author.deleted:
        raise InputError(f"{author.name} was erased, so it can have no new entry")
    bot = as_stored(session, bot, author.id)
    number = number_for(session, bot, author.id)
    confined = bot.confined or (sandboxed and not is_a_real_sample(bot.name, bot.origin))
    same = Version.author_id == author.id, Version.number == number
    if known := session.exec(select(Version).where(*same)).first():
        known.launch, known.confined = launch_of(bot), known.confined or confined
        save_likenesses(known, bot)
        return known
    version = Version(
        author_id=author.key,
        number=number,
        hash=bot.hash,
        params=dict(bot.params),
        launch=launch_of(bot),
        created_at=int(time.time()),
        confined=confined,
    )
    save_likenesses(version, bot)
    session.add(version)
    session.flush()
    run = session.connection().execute
    for path, file in bot.files.items():
        run(insert(Blob).on_conflict_do_nothing(), {"hash": file.hash, "content": file.content})
        link = {"path": path, "blob_hash": file.hash, "executable": file.executable}
        run(insert(VersionFile), {"version_id": version.id, **link})
    return version


def save_likenesses(version: Version, bot: BotVersion) -> None:
    likenesses = {game: found and asdict(found) for game, found in bot.likenesses.items()}
    version.likenesses = (version.likenesses or {}) | likenesses


def likenesses_of(version: Version) -> dict[str, Likeness | None]:
    if not version.likenesses:
        return {}
    place = f"table version, id {version.id}: likenesses"
    return dict(parse(dict[str, Likeness | None], version.likenesses, place))


def with_stored_likenesses(session: Session, bot: BotVersion) -> BotVersion:
    """With all that is known of its files and params, whoever sent them."""
    check_rows(session, "version", "hash = :hash", hash=bot.hash)
    for version in session.exec(select(Version).where(Version.hash == bot.hash)):
        bot = replace(bot, likenesses=likenesses_of(version) | dict(bot.likenesses))
    return bot


def size_of_versions(session: Session, author: int) -> int:
    """The bytes that all of one bot's versions take together."""
    hashes = select(VersionFile.blob_hash).join(Version).where(Version.author_id == author)
    size = select(func.sum(func.length(Blob.content))).where(col(Blob.hash).in_(hashes))
    return int(session.exec(size).one() or 0)


def find_version(session: Session, typed: str, number: int) -> Version:
    authors = authors_in(session)
    author = authors.require(typed, "stored bot")
    if not (versions := {version.number: version for version in versions_of(session, author.id)}):
        raise InputError(f"no version of {authors.name_of(author.id)} is stored")
    if number not in versions:
        newest = f"{authors.name_of(author.id)}@{max(versions)}"
        raise InputError(f"there is no version {number}: the newest is {newest}")
    return versions[number]


def load_version(session: Session, id: int | None, launch: Launch | None = None) -> BotVersion:
    """An entry has a `launch` of its own."""
    check_rows(session, "version", "id = :id", id=id)
    version, authors = session.get_one(Version, id), authors_in(session)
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
    bot = BotVersion(
        name=authors.name_of(version.author_id),
        params=parse(dict[str, Any], version.params, f"table version, id {id}: params"),
        files=files,
        **launch or parse(Launch, version.launch, f"table version, id {id}: launch"),
        confined=version.confined,
        author=version.author_id,
        of_a_person=authors.is_person(version.author_id),
        deleted=authors[version.author_id].deleted,
        likenesses=likenesses_of(version),
    )
    if bot.hash != version.hash and not bot.deleted:
        label = f"{bot.name}@{version.number}"
        raise Damage(f"the files, params or command of {label} are not those that it had")
    return bot
