"""Help in plain words, without the parser's own notation, and hints for likely slips."""

from typing import Any, ClassVar

from typer.core import TyperCommand, TyperGroup

from ninehole_server.util.errors import InputError


class Command(TyperCommand):
    allow_extra_args = True  # So that `parse_args` can say what may have been meant.
    slips: ClassVar[dict[str, str]] = {}
    """Flags of other commands, and what to say of them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for word in args:
            if hint := self.slips.get(word.partition("=")[0]):
                raise InputError(hint)
        if extra := super().parse_args(ctx, args):
            by_id = extra[0].isdecimal() and any(p.name == "tournament" for p in self.params)
            hint = (
                f"Write --tournament {extra[0]}" if by_id else f"See: ninehole {self.name} --help"
            )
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


class AgainstCommand(Command):
    slips: ClassVar = {"--rounds": "to say how long it plays, use --matches N"}

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Let `--against` take every word up to the next flag."""
        spread: list[str] = []
        listing = False
        for word in args:
            if listing and not word.startswith("-"):
                spread += [word] if spread[-1] == "--against" else ["--against", word]
            else:
                spread.append(word)
                listing = word == "--against"
        return super().parse_args(ctx, spread)


class Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            title = getattr(command, "rich_help_panel", "")
            sections.setdefault(title, []).append((name.ljust(9), command.get_short_help_str(65)))
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")
