"""What `check`, `debug` and `versions` print with `--json`."""

from statistics import median

from ninehole.rules.actions import Action
from ninehole.rules.view import View
from ninehole_server.export.reports import Document, timestamp
from ninehole_server.store.histories import VersionHistory
from ninehole_server.workbench.check import Findings, Problem
from ninehole_server.workbench.debugger import Decision


def check_document(findings: Findings, move_time: float) -> Document:
    times = findings.times
    return {
        "passed": findings.passed,
        "file": findings.file,
        "class": findings.class_name,
        "warnings": findings.warnings,
        "positions": findings.situations,
        "whole_matches": findings.whole_matches,
        "decisions": len(times),
        "move_time": move_time,
        "median_time": round(median(times), 6) if times else None,
        "slowest_time": round(max(times), 6) if times else None,
        "cannot_start": findings.no_start,
        "problems": list(map(_problem, findings.problems)),
    }


def _problem(problem: Problem) -> Document:
    cause = problem.cause
    return {
        "kind": cause.kind if cause else "unrepeatable",
        "detail": cause.detail if cause else " and then ".join(map(str, problem.answers)),
        "trace": cause.trace if cause else "",
        "situation": problem.situation,
        "position": _position(problem.view),
    }


def _position(view: View) -> Document:
    return {
        "seat": view.seat,
        "hole": view.hole,
        "phase": view.phase,
        "grids": [[card and str(card) for card in grid] for grid in view.grids],
        "drawn": view.drawn and str(view.drawn),
        "top_discard": view.top_discard and str(view.top_discard),
        "legal_actions": list(map(str, view.legal_actions)),
    }


def changes_document(asked: int, changes: list[tuple[Decision, View, Action | str]]) -> Document:
    return {
        "decisions": asked,
        "differences": [
            {
                "hole": decision.hole,
                "move": decision.move,
                "played": str(decision.played),
                "chosen": None if isinstance(answer, str) else str(answer),
                "fault": answer if isinstance(answer, str) else None,
                "position": _position(view),
            }
            for decision, view, answer in changes
        ],
    }


def version_document(version: VersionHistory) -> Document:
    return {
        "name": version.name,
        "version": version.number,
        "hash": version.hash,
        "created": timestamp(version.created_at),
        "params": version.params,
        "duels": list(map(vars, version.duels)),
    }
