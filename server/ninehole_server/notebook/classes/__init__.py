"""Turns a `Bot` class from a notebook or a script into files, so that it plays like any other bot.

The class is pickled with the helpers and globals that it uses, so the bot's process never runs the
notebook or the script. Functions are saved as source, and not as bytecode, where it can be had.
The same code gives the same files, and so the same stored version.
"""

import inspect
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from ninehole import Bot
from ninehole_server.config.toml_files import find_path
from ninehole_server.intake.snapshots import Snapshot
from ninehole_server.model.bots import CLASS_ORIGIN, BotVersion, File
from ninehole_server.notebook.classes import loader
from ninehole_server.notebook.classes.pickler import PROJECT, ClassPickler
from ninehole_server.store.locks import files_of
from ninehole_server.util.errors import prefix_errors

_ENTRY = "saved_bot.py"
_MOST_NAMED = 3


def snapshot_class(kind: type[Bot], data_files: Sequence[str], database: Path) -> BotVersion:
    private = {path.resolve() for path in files_of(database)}
    script = getattr(sys.modules.get(kind.__module__), "__file__", None)
    modules = Snapshot(Path(script).absolute().parent if script else Path.cwd(), private)
    snapshot = Snapshot(Path.cwd(), private)
    with prefix_errors(kind.__name__):
        for name in data_files:
            snapshot.add_listed(find_path(snapshot.root, name))
        pickler = ClassPickler(pickled := io.BytesIO(), snapshot.files)
        pickler.save_class(kind)
        for name in sorted(pickler.imported_later - PROJECT):
            modules.add_module(name)
        modules.follow_imports()
        source = "".join(pickler.source.lines).encode(errors="backslashreplace")
        contents = {
            _ENTRY: _entry_code(pickler.source.without_source),
            loader.PICKLE_FILE: pickled.getvalue(),
            loader.SOURCE_FILE: source,
        }
        for name, content in contents.items():
            snapshot.add_content(name, File(content))
    files, origin = modules.files | snapshot.files, f"{CLASS_ORIGIN}{kind.__name__}>"
    return BotVersion(name=kind.__name__, params={}, files=files, origin=origin, entry=_ENTRY)


def _entry_code(without_source: list[str]) -> bytes:
    code = inspect.getsource(loader) + "\n\n"
    if without_source:
        names = ", ".join(without_source[:_MOST_NAMED])
        code += f"require_python({sys.version_info[:2]}, {names!r})\n"
    return f"{code}SavedBot = load()\n".encode()
