"""Help in plain words, without the parser's own notation, and hints for likely slips."""

from typing import Any

from typer.core import TyperCommand

from ninehole_server.util.errors import InputError

_FOR_ROUNDS = {
    "duel": "a duel stops when it knows. For a fixed length, use --matches N",
    "review": "to say how long it plays, use --matches N",
    "tune": "to say how long it plays, use --matches N",
}
LISTED = 20
"""What an option whose value is shown as [N] means, if it has no number."""


class Command(TyperCommand):
    allow_extra_args = True  # So that `parse_args` can say what may have been meant.

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if self.name in _FOR_ROUNDS and any(word.partition("=")[0] == "--rounds" for word in args):
            raise InputError(_FOR_ROUNDS[self.name])
        for option in (each for each in self.params if not _is_argument(each)):
            if option.metavar == "BOT...":
                args = _repeat_flag(option.opts[0], args)
            elif option.metavar == "[N]":
                args = _fill_in_number(option.opts[0], args)
        if extra := super().parse_args(ctx, args):
            hint = f"See: {ctx.command_path} --help"
            if extra[0].isdecimal() and any(p.name == "tournament" for p in self.params):
                hint = f"Write --tournament {extra[0]}"
            raise InputError(f'{self.name} has no use for "{extra[0]}". {hint}')
        return []

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(p.metavar or "" for p in self.params if _is_argument(p)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments: list[tuple[str, str]] = []
        options: list[tuple[str, str]] = []
        for parameter in self.get_params(ctx):
            words = [] if _is_argument(parameter) else [", ".join(parameter.opts)]
            row = " ".join([*words, parameter.metavar or ""]), getattr(parameter, "help", "")
            (options if words else arguments).append(row)
        for title, rows in (("Arguments", arguments), ("Options", options)):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _repeat_flag(flag: str, args: list[str]) -> list[str]:
    """Let the flag take every word up to the next flag."""
    spread: list[str] = []
    listing = False
    for word in args:
        if listing and not word.startswith("-"):
            spread += [word] if spread[-1] == flag else [flag, word]
        else:
            spread.append(word)
            listing = word == flag
    return spread


def _fill_in_number(flag: str, args: list[str]) -> list[str]:
    """Let the flag stand without its number."""
    return [
        f"{word}={LISTED}" if word == flag and after.startswith("--") else word
        for word, after in zip(args, [*args[1:], "--"], strict=False)
    ]


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")
