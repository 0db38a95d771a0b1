"""Turns a `Bot` class from a notebook or a script into files, so that it plays like any other bot.

The class is pickled with the helpers and globals that it uses, so the bot's process never runs the
notebook or the script. The same code gives the same files, and so the same stored version.
"""

import io
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from ninehole import Bot
from ninehole_server.config.toml_files import find_path
from ninehole_server.intake.snapshots import Snapshot
from ninehole_server.model.bots import CLASS_ORIGIN, BotVersion, File
from ninehole_server.notebook.classes.pickler import PROJECT, ClassPickler
from ninehole_server.notebook.classes.source import SOURCE_FILE
from ninehole_server.store.locks import files_of
from ninehole_server.util.errors import prefix_errors

_ENTRY, _PICKLE = "saved_bot.py", "saved_bot.pickle"
_LOADER = f'''\
"""Loads a bot that was a class in a notebook or a script. {SOURCE_FILE} shows its code."""

import pickle
import sys
from pathlib import Path

if sys.version_info[:2] != {sys.version_info[:2]}:
    sys.exit("It was saved from a class, and needs Python {sysconfig.get_python_version()}.")


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, saved):
        return saved


with Path(__file__).with_name("{_PICKLE}").open("rb") as _file:
    SavedBot = _Unpickler(_file).load()
'''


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
        contents = {_ENTRY: _LOADER.encode(), _PICKLE: pickled.getvalue(), SOURCE_FILE: source}
        for name, content in contents.items():
            snapshot.add_content(name, File(content))
    files, origin = modules.files | snapshot.files, f"{CLASS_ORIGIN}{kind.__name__}>"
    return BotVersion(name=kind.__name__, params={}, files=files, origin=origin, entry=_ENTRY)
