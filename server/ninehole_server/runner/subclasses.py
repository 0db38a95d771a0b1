"""Notices a bot that may be playing its base class, and not the class that its author meant."""

import ast
from collections.abc import Iterator
from pathlib import PurePosixPath

from ninehole._sources import is_test_file, parse
from ninehole_server.model.bots import BotVersion


def subclass_warnings(bot: BotVersion, class_name: str) -> Iterator[str]:
    """One for each class that extends the one that plays, in a file beside the bot's own."""
    if not (bot.entry and class_name):
        return
    entry = PurePosixPath(bot.entry)
    for name, file in sorted(bot.files.items()):
        path = PurePosixPath(name)
        beside = path.parent == entry.parent and path != entry and path.suffix == ".py"
        if beside and not is_test_file(path.name) and class_name.encode() in file.content:
            for subclass in _subclasses_in(file.content, class_name):
                yield (
                    f"{class_name} in {entry} plays, but {subclass} in {path} extends it. "
                    f'To play {subclass}, put path = "{path}" in a bot.toml. '
                    f"To keep {class_name}, rename {subclass} to _{subclass}"
                )


def _subclasses_in(source: bytes, class_name: str) -> Iterator[str]:
    """Classes are told apart by their names alone, except that a sample's is never the bot's."""
    tree = parse(source) or ast.Module([], [])
    imported = {
        alias.asname or alias.name: f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".")
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    own = {kind.name for kind in classes} - imported.keys()

    def is_the_bot(base: ast.expr) -> bool:
        first, *rest = ast.unparse(base).partition("[")[0].split(".")
        names = [*imported.get(first, first).split("."), *rest]
        return names[-1] == class_name and names[0] not in ("sample_bots", "ninehole", *own)

    for kind in classes:
        if not kind.name.startswith("_") and any(map(is_the_bot, kind.bases)):
            yield kind.name
