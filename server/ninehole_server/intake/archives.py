"""Unpacks zip files, within limits, and never outside the folder that they are given."""

import os
import shutil
import unicodedata
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from ninehole._packing import LABEL_FILE, NAME_IS_UTF8
from ninehole._snapshots import MAX_BYTES, MAX_FILES
from ninehole_server.config.toml_files import MAX_FILE_SIZE
from ninehole_server.util.encodings import FROM_ZIPS, encoding_of, is_a_guess
from ninehole_server.util.errors import InputError
from ninehole_server.util.host_faults import raise_if_host_fault
from ninehole_server.util.text import one_line

CLUTTER = ("__pycache__", "__MACOSX", "desktop.ini", "Thumbs.db")
OTHER_ARCHIVES = (".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz")
_MAX_DEPTH = 32
# With any other method, Python may unpack far more into memory than the zip says that it holds.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED = 0x1  # A flag of an item.


@dataclass
class Allowance:
    """How much may be unpacked. A zip inside another draws on the same allowance."""

    what: str = "a bot"
    files: int = MAX_FILES
    size: int = MAX_BYTES
    _files_used: int = 0
    _size_used: int = 0

    def use(self, archive: Path, files: int, size: int) -> None:
        if self._files_used + files > self.files or self._size_used + size > self.size:
            limit = f"{self.files:,} files and {self.size >> 20:,} MiB, once unpacked"
            raise InputError(f"{archive} is too large for {self.what}: the limit is {limit}")
        self._files_used += files
        self._size_used += size


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in CLUTTER


def files_in(archive: Path) -> list[PurePosixPath]:
    with _open(archive, _encoding_of_names(archive)) as opened:
        return list(_wanted(archive, opened))


def unpack(archive: Path, folder: Path, allowance: Allowance) -> str | None:
    """Hidden files and virtual environments are left out. A link becomes a plain file.

    Returns the encoding of its names, if that had to be guessed.
    """
    encoding = _encoding_of_names(archive)
    with _open(archive, encoding) as opened:
        wanted = _wanted(archive, opened)
        sizes = [item.file_size for item in wanted.values() if not _is_label(item)]
        allowance.use(archive, len(sizes), sum(sizes))
        folder.mkdir(parents=True, exist_ok=True)
        for path, item in wanted.items():
            try:
                _extract(opened, item, folder / path)
            except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
                raise _damaged(archive) from None
            except OSError as error:
                raise_if_host_fault(archive.name, error)
                problem = f'"{path}" cannot be unpacked: {error.strerror}'
                raise InputError(f"{archive}: {problem}") from None
    return encoding if is_a_guess(encoding, "".join(map(str, wanted))) else None


def _encoding_of_names(archive: Path) -> str:
    """Unless a name is marked as UTF-8, a zip does not say what its encoding is. A Mac uses UTF-8
    even so, and Windows uses a code page for the user's language."""
    with _open(archive, "latin-1") as opened:  # Each byte becomes one character.
        unmarked = [i.orig_filename for i in opened.infolist() if not i.flag_bits & NAME_IS_UTF8]
    names = "\n".join(name for name in unmarked if not name.isascii())
    try:
        return encoding_of(names.encode("latin-1"), FROM_ZIPS) if names else "utf-8"
    except UnicodeError:
        raise _damaged(archive) from None


def _open(archive: Path, encoding: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(archive, metadata_encoding=encoding)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise _damaged(archive) from None


def _damaged(archive: Path) -> InputError:
    return InputError(f"{archive} is damaged, or is not a zip file")


def _wanted(archive: Path, opened: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    items = {}
    for item in opened.infolist():
        name = unicodedata.normalize("NFC", item.filename)  # A Mac writes an accent apart.
        path = PurePosixPath(name.replace("\\", "/"))  # As some Windows tools write them.
        if not path.parts:
            continue
        if problem := _why_refused(path, item):
            raise InputError(f'{archive}: "{one_line(item.filename):.200}" {problem}')
        items[path] = item
    if any(map(_is_label, items.values())):  # `submit` has already chosen the files.
        return items
    items = {path: item for path, item in items.items() if not any(map(is_clutter, path.parts))}
    environments = {path.parent for path in items if path.name == "pyvenv.cfg" and path.parts[1:]}
    return {p: item for p, item in items.items() if environments.isdisjoint((p, *p.parents))}


def _is_label(item: zipfile.ZipInfo) -> bool:
    return item.filename == LABEL_FILE and item.file_size <= MAX_FILE_SIZE


def _why_refused(path: PurePosixPath, item: zipfile.ZipInfo) -> str | None:
    if path.is_absolute() or any(p == ".." or PureWindowsPath(p).drive for p in path.parts):
        return "would be written outside the zip's own folder"
    if len(path.parts) > _MAX_DEPTH:
        return f"is nested deeper than the limit of {_MAX_DEPTH} folders"
    if item.flag_bits & _ENCRYPTED:
        return "needs a password. Zip it again without one"
    if item.compress_type not in _METHODS:
        return "is compressed in an unusual way. Zip it again with the usual method, Deflate"
    return None


def _extract(opened: zipfile.ZipFile, item: zipfile.ZipInfo, target: Path) -> None:
    if item.filename.endswith(("/", "\\")):
        target.mkdir(parents=True, exist_ok=True)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with opened.open(item) as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    if item.external_attr >> 16 & 0o100:
        target.chmod(0o700)
