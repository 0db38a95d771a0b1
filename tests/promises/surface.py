"""The public surface, as lines of text. Each is one thing that a user's program may rely on."""

import enum
import inspect
from importlib import import_module

import typer

import ninehole_server
from ninehole import Rules
from ninehole.rules.options import options_of
from ninehole.rules.presets import PRESETS
from ninehole_server.cli import app
from ninehole_server.config.schema import ArenaSettings, BotEntry, Settings
from ninehole_server.intake.locating import SAMPLES
from sample_bots.champion import train

# Users are handed these, and never make them.
NOT_MADE_BY_USERS = {"View", "Card", "Phase", "DuelResult", "PlayedMatch", "TournamentResult"}
NOT_MADE_BY_USERS |= {"ReviewResult", "TuningResult"}
PRIVATE_BASES = {"_Document", "_Result", "_ManyMatches", "UserError"}


def sdk():
    for module in map(import_module, ["ninehole", "ninehole.events", "ninehole.rl"]):
        for name in module.__all__:
            yield from _described(f"{module.__name__}.{name}", getattr(module, name))
    for sample in SAMPLES:
        module = import_module(f"sample_bots.{sample}")
        names = getattr(module, "__all__", dir(module))
        (bot,) = (getattr(module, name) for name in names if name.lower() == sample)
        yield f"{module.__name__}.{bot.__name__}"
        # A sample may be tuned, so its defaults are not promised.
        yield from _parameters(f"{module.__name__}.{bot.__name__}", bot, with_defaults=False)


def api():
    for name in ninehole_server.__all__:
        yield from _described(f"ninehole_server.{name}", getattr(ninehole_server, name))


def _described(name, thing):
    yield name
    if inspect.isroutine(thing) and callable(thing):  # `isfunction` misses compiled methods.
        yield from _parameters(name, thing)
    elif isinstance(thing, enum.EnumMeta):
        yield from (f"{name}.{member.name} = {member.value}" for member in thing)
    elif inspect.isclass(thing):
        if thing.__name__ not in NOT_MADE_BY_USERS and not issubclass(thing, Exception):
            yield from _parameters(name, thing)
        bases = (base.__name__ for base in thing.__bases__ if base is not object)
        yield from (f"{name} is a {base}" for base in bases if base not in PRIVATE_BASES)
        own = [kind for kind in thing.__mro__ if kind.__module__.startswith("ninehole")]
        members = {name for kind in own for name in (*vars(kind), *inspect.get_annotations(kind))}
        for member in sorted(members):
            if not member.startswith("_") and member != "exit_code":
                yield from _described(f"{name}.{member}", getattr(thing, member, None))


def _parameters(name, function, with_defaults=True):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        how = f"at {place}" if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD else "by name"
        default = f"default {parameter.default!r}" if with_defaults else "optional"
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            yield f"{name}({parameter.kind.description})"
        else:
            needed = parameter.default is parameter.empty
            yield f"{name}({parameter.name}): {how}, {'required' if needed else default}"


def commands():
    yield from (f"champion.train {a.option_strings or a.dest}" for a in train._parser()._actions)
    for name, command in typer.main.get_command(app).commands.items():
        yield name
        if hasattr(command, "commands"):
            yield f"{name} argument 0"
        for place, parameter in _parameters_of(command):
            many = ", repeats" * bool(parameter.nargs < 0 or getattr(parameter, "multiple", False))
            needed = ", required" * (parameter.required and parameter in command.params)
            if parameter.param_type_name == "argument":
                yield f"{name} argument {place}{many}{needed}"
                continue
            values = 0 if parameter.is_flag else parameter.nargs
            variable = f", or {parameter.envvar}" * bool(parameter.envvar)
            for flag in parameter.opts:
                yield f"{name} {flag}: {values} values{many}{needed}{variable}"


def _parameters_of(command):
    """A group's first argument names its action. It takes all that any of its actions takes."""
    yield from enumerate(command.params)
    for action in getattr(command, "commands", {}).values():
        yield from enumerate(action.params, start=1)


def files():
    for prefix, model in (("", Settings), ("bots.", BotEntry), ("arena: ", ArenaSettings)):
        for key, field in model.model_fields.items():
            yield f"{prefix}{key}: default {field.get_default(call_default_factory=True)!r}"
    for preset in PRESETS:
        for option, value in options_of(Rules.preset(preset)).items():
            yield f"preset {preset}: {option} = {value!r}"


def fields_of(name, document):
    """The path to each value of a JSON document, and its type."""
    if isinstance(document, dict):
        for key, value in document.items():
            yield from fields_of(f"{name}.{key}", value)
    elif isinstance(document, list):
        yield f"{name}: list"
        for item in document:
            yield from fields_of(f"{name}[]", item)
    elif document is None:
        yield f"{name}: may be null"
    else:
        kinds = {bool: "boolean", str: "text", int: "number", float: "number"}
        yield f"{name}: {kinds[type(document)]}"
