"""What `check`, `debug` and `versions` show."""

import textwrap
from collections.abc import Iterable, Sequence
from statistics import median

from rich.console import Console
from rich.text import Text

from ninehole.rules.actions import Action
from ninehole.rules.view import View
from ninehole_server.replay.decisions import Decision
from ninehole_server.store.histories import DuelSummary, VersionHistory
from ninehole_server.terminal.board.grids import card_text, grid_rows, show_position
from ninehole_server.terminal.console import make_table, say
from ninehole_server.terminal.wording import date
from ninehole_server.util.text import count, listed, one_line, toml_value
from ninehole_server.workbench.check import Findings, Problem

_OUTPUT_LINES = 10
_SET_UP = "It joined this match at a set position ({}), so act missed the moves up to there."
_BREAKPOINT = "A bot has no terminal, so breakpoint() works only under `ninehole debug`."
_UNREPEATABLE = (
    "Use self.rng for chance, and keep a match's state on self, since one process plays many "
    "matches at once. A search that stops by the clock does not repeat either."
)


def show_findings(console: Console, findings: Findings, move_time: float) -> None:
    if findings.file and findings.class_name:
        say(console, f"Loaded the class {one_line(findings.class_name)} from {findings.file}")
    for warning in findings.warnings:
        say(console, warning, "yellow")
    if findings.situations:
        tried = [*findings.situations, count(findings.whole_matches, "whole match")]
        say(console, f"Tried {listed(tried if findings.whole_matches else tried[:-1])}.")
    if findings.times:
        usual, slowest = median(findings.times), max(findings.times)
        times = f"median {usual * 1e3:.1f} ms, slowest {slowest * 1e3:.1f} ms"
        share = f"{slowest / move_time:.0%} of the {move_time:g} s allowed"
        say(console, f"{count(len(findings.times), 'move')}: {times} ({share}).")
        if slowest > move_time / 2 and findings.passed:
            say(console, "That leaves little room on a slower machine.", "yellow")
    for problem in findings.problems:
        _show_problem(console, problem)
    if findings.no_start:
        say(console, findings.no_start, "red")
    if findings.refusal:
        say(console, f"It would be refused: {findings.refusal}.", "red")
    if findings.passed:
        say(console, "Passed: no faults, and the same play in two runs.", "bold green")
        return
    if findings.output:
        say(console, "\nIts last output:", "bold")
        say(console, "\n".join(findings.output.splitlines()[-_OUTPUT_LINES:]))
    say(console, "\nFailed.", "bold red")


def _show_problem(console: Console, problem: Problem) -> None:
    cause = problem.cause
    if cause:
        say(console, f"\n{cause.kind}: {cause.detail}", "red")
    else:
        once, again = problem.answers
        say(console, f"\nPlay differs between two runs of one seed: {once}, then {again}.", "red")
    say(console, f"  In hole {problem.view.hole + 1}:", "dim")
    show_position(console, problem.view, problem.names)
    if not cause:
        say(console, f"  {_UNREPEATABLE}")
        return
    if cause.detail.startswith("BdbQuit"):
        say(console, f"  {_BREAKPOINT}")
    elif cause.trace:
        say(console, textwrap.indent(cause.trace, "  "))
    if problem.set_up:
        say(console, f"  {_SET_UP.format(problem.situation)}", "dim")


def show_changes(
    console: Console, asked: int, changes: Sequence[tuple[Decision, View, Action | str]]
) -> None:
    rows = []
    for decision, view, answer in changes:
        grid = Text(" / ").join(grid_rows(list(map(card_text, view.grid)), view.rules.columns))
        position = grid, view.top_discard or "", view.drawn or ""
        played = f"({decision.fault.cause.kind})" if decision.fault else decision.played
        rows.append([decision.hole + 1, decision.move, *position, played, answer])
    if changes:
        headings = [">Hole", ">Move", "Its grid", "Pile", "Hand", "Played", "Would choose"]
        console.print(make_table(headings, rows))
    failures = sum(isinstance(answer, str) for _, _, answer in changes)
    summary = f"It would choose otherwise on {len(changes):,} of {count(asked, 'move')}"
    if failures:
        summary += f", and fail on {failures:,} of those"
    say(console, f"{summary}.", "bold")
    if changes:
        say(console, "To stop in it at one of them, add its --hole and --move.")


def show_versions(console: Console, versions: Sequence[VersionHistory]) -> None:
    rows = []
    for version in versions:
        params = ", ".join(f"{key}={toml_value(value)}" for key, value in version.params.items())
        duels = "\n".join(map(_duel_result, version.duels))
        rows.append([f"{version.name}@{version.number}", date(version.created_at), params, duels])
    console.print(make_table(["Version", ">First played", "Params", "Duels"], rows))


def _duel_result(duel: DuelSummary) -> str:
    faults = f", {count(duel.faults, 'fault')}" * bool(duel.faults)
    faults += f", {count(duel.rival_faults, 'fault')} by the rival" * bool(duel.rival_faults)
    return f"{duel.result} v {duel.rival} ({duel.margin:+.2f}{faults})"


def show_diff(console: Console, lines: Iterable[str]) -> None:
    for line in lines:
        styles = {"+": "green", "-": "red", "@": "cyan"}
        say(console, line, "bold" if line[:3] in ("+++", "---") else styles.get(line[:1], ""))
