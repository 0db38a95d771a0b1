"""Find the `Bot` class in an author's file, or say why there is none to play."""

import copy
import inspect
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from ninehole._bot import Bot, create
from ninehole._errors import trace_of
from ninehole._importing import import_bot
from ninehole._params import misfits
from ninehole.rules.spelling import unknown


class LoadError(Exception):
    """The bot cannot be played. The message is for its author."""


def load(path: Path, params: Mapping[str, Any]) -> type[Bot]:
    """Import the file, and make one bot to see that its params are accepted."""
    try:
        kind = _find_class(import_bot(path), path)
        _check_params(kind, params, path)
        _try_params(kind, params, path)
    except LoadError:
        raise
    except SyntaxError as error:
        place = f"{error.filename or path}, line {error.lineno or 1}"
        source = f"\n    {error.text.strip()}" if error.text else ""
        raise LoadError(f"{place}: syntax error: {error.msg}{source}") from None
    except (Exception, SystemExit) as error:
        raise LoadError(f"{path} failed to load:\n{trace_of(error)}") from None
    return kind


def _find_class(module: ModuleType, path: Path) -> type[Bot]:
    classes = list(dict.fromkeys(v for v in vars(module).values() if isinstance(v, type)))
    defined = [kind for kind in classes if kind.__module__ == module.__name__]
    bots = [kind for kind in classes if issubclass(kind, Bot) and kind is not Bot]
    own = [kind for kind in bots if kind in defined]
    acting = [kind.__name__ for kind in defined if hasattr(kind, "act")]
    if not own and acting:
        raise LoadError(f'{path}: no Bot class. Did you mean "class {acting[0]}(Bot):"?')
    if not bots:
        raise LoadError(f'{path}: no Bot class. Add "class MyBot(Bot):" with a method act')

    public = [kind for kind in own if not kind.__name__.startswith("_")] or own or bots
    leaves = [kind for kind in public if not any(kind in other.__mro__[1:] for other in public)]
    if len(leaves) > 1:
        raise LoadError(
            f"{path}: more than one Bot class: {', '.join(kind.__name__ for kind in leaves)}. "
            "Start the names of all but one with an underscore"
        )
    if leaves[0].act is Bot.act:
        raise LoadError(f'{path}: {leaves[0].__name__} has no method "act(self, view)"')
    return leaves[0]


def _check_params(kind: type[Bot], params: Mapping[str, Any], path: Path) -> None:
    accepted = list(inspect.signature(kind).parameters.values())
    named = [p for p in accepted if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    names = [parameter.name for parameter in named]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted):
        for name in params:
            if name not in names:
                note = "" if names else f": {kind.__name__} takes no params"
                raise LoadError(f"{path}: {unknown('param', name, names)}{note}")
    for parameter in named:
        if parameter.default is parameter.empty and parameter.name not in params:
            raise LoadError(f'{path}: {kind.__name__} needs the param "{parameter.name}"')


def _try_params(kind: type[Bot], params: Mapping[str, Any], path: Path) -> None:
    try:
        create(kind, copy.deepcopy(params), b"")
    except Exception as error:
        if isinstance(error, ValueError) and error.__suppress_context__ and not error.__cause__:
            raise LoadError(f"{path}: {error}") from None  # `from None` asks for no traceback.
        if causes := [f"{path}: {misfit.message}" for misfit in misfits(kind, params)]:
            raise LoadError("\n".join([*causes, trace_of(error)])) from None
        raise
