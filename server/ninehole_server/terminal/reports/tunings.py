"""A tuning's result, from the document that `tune --json` prints."""

from collections.abc import Iterator

from rich.console import Console

from ninehole_server.terminal.console import make_table, say
from ninehole_server.terminal.reports.duels import Document, margin_line
from ninehole_server.util.text import count, toml_value

_BARS, _ASCII_BARS = "▁▂▃▄▅▆▇█", "_.,-=+*#"
_LEAST_HEIGHT = 0.5  # Points a hole. On any smaller scale, noise would fill a plot.


def show_tuning(console: Console, tuning: Document) -> None:
    console.print("", make_table(*effects_table(tuning, console.options.ascii_only)))
    legend = "Higher in a plot is better. Matters is the gap from its worst value to its best."
    say(console, legend, "dim")
    verdict, *rest = verdict_lines(tuning)
    say(console, f"\n{verdict}", "bold")
    for line in rest:
        say(console, line)


def effects_table(tuning: Document, ascii: bool) -> tuple[list[str], list[list[object]]]:
    """Its headings and its rows. All the plots have one scale."""
    effects, bars = tuning["effects"], _ASCII_BARS if ascii else _BARS
    height = max([_LEAST_HEIGHT, *(effect["matters"] for effect in effects)])
    rows: list[list[object]] = []
    for effect in effects:
        values = list(map(toml_value, effect["at"]))
        plot = [
            bars[round((len(bars) - 1) * (1 + points / height))] * 2 for points in effect["points"]
        ]
        if effect["choices"]:
            drawn = "  ".join(map(" ".join, zip(values, plot, strict=True)))
        else:
            drawn = f"{values[0]} {''.join(plot)} {values[-1]}"
        matters = f"{effect['matters']:.2f} a hole" if effect["significant"] else "not clearly"
        best = toml_value(tuning["params"][effect["param"]])
        rows.append([effect["param"], best, matters, drawn])
    return ["Param", ">Best", ">Matters", "Plot"], rows


def verdict_lines(tuning: Document) -> Iterator[str]:
    duel, bot = tuning["confirmation"], tuning["bot"]
    if not tuning["finished"]:
        yield "The tuning is unfinished, so these params are not confirmed."
        return
    if tuning["gain"]:
        yield f"The tuned {bot} is better than it was, by about {duel['margin']:.2f} points a hole."
    elif not duel["deals"]:
        yield f"No gain: the tuned {bot} scores just as it did, on every deal."
    elif duel["verdict"] == "second":
        yield f"No gain: the tuned {bot} is worse than it was. Keep its params as they are."
    else:
        yield f"No gain was shown: the tuned {bot} is not clearly better than it was."
    yield f"On fresh deals, {margin_line(duel)}, with 95% confidence."
    if faults := tuning["faults"] + sum(each["faults"] for each in duel["bots"]):
        yield f"{count(faults, 'fault')} may have swayed the result."
