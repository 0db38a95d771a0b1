"""What `check`, `debug` and `versions` print with `--json`."""

from statistics import median

from ninehole.rules.actions import Action
from ninehole.rules.view import View
from ninehole_server.judge.costs import Mistake
from ninehole_server.judge.situations import Situation
from ninehole_server.judge.summary import Summary
from ninehole_server.judge.wording import review_lines
from ninehole_server.replay.decisions import Decision
from ninehole_server.store.histories import VersionHistory
from ninehole_server.store.stored import StoredTournament
from ninehole_server.util.text import params_text
from ninehole_server.views.reports import Document, likeness_fields, timestamp
from ninehole_server.workbench.check import Findings, Problem

_DIGITS = 4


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
        **likeness_fields(findings.plays_like),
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


def review_document(tournament: StoredTournament, summary: Summary) -> Document:
    error, measured = summary.cost_error, summary.measured
    document = {
        "tournament": str(tournament.id),
        "bot": summary.bot,
        "judge": summary.judge,
        "matches": summary.matches,
        "faults": summary.faults,
        "cost_per_hole": round(summary.cost_per_hole, _DIGITS),
        "cost_error": error and round(error, _DIGITS),
        "cost_low": measured and round(measured.low, _DIGITS),
        "cost_high": measured and round(measured.high, _DIGITS),
        "measured_matches": measured.matches if measured else 0,
        "opinion_per_hole": round(summary.opinion_per_hole, _DIGITS),
        "words": review_lines(summary),
        "kinds": [
            {"kind": kind, "count": count, "share": round(share, _DIGITS)}
            | {"cost_per_hole": round(cost, _DIGITS)}
            | {"situation": situation and _situation_document(situation)}
            for kind, count, share, cost, situation in summary.kinds
        ],
        "worst": list(map(_mistake_document, summary.worst)),
    }
    if summary.wanted:
        document["split"] = {
            fact: {group: round(share, _DIGITS) for group, share in shares.items()}
            for fact, shares in summary.split.items()
        }
    if summary.only is None:
        return document
    record, splits = summary.only
    holes = [
        {"margin": round(margin, _DIGITS), "luck": round(luck, _DIGITS)}
        | {"costs": [round(cost, _DIGITS) for cost in costs]}
        for margin, luck, costs in splits
    ]
    seats = record.key.seats
    match = {"match": record.key.match_id, "seats": seats, "seat": seats.index(summary.bot)}
    return document | match | {"holes": holes}


def _situation_document(situation: Situation) -> Document:
    return {
        "when": situation.when,
        "share_of_cost": round(situation.share_of_cost, _DIGITS),
        "rate": round(situation.rate, _DIGITS),
        "rate_elsewhere": round(situation.rate_elsewhere, _DIGITS),
    }


def _mistake_document(mistake: Mistake) -> Document:
    return {
        "match": mistake.match,
        "hole": mistake.hole,
        "move": mistake.move,
        "seat": mistake.view.seat,
        "played": str(mistake.played),
        "best": str(mistake.best),
        "cost": round(mistake.cost, _DIGITS),
        "kind": mistake.kind,
    }


def tuning_document(tuning: StoredTournament, confirmation: StoredTournament | None) -> Document:
    duel = confirmation.outcome if confirmation else None
    terms, outcome = tuning.tuning_terms, tuning.outcome or {}
    params = outcome.get("params", {})
    all_params = params_text({**terms.given, **params})
    return {
        "tournament": str(tuning.id),
        "finished": bool(duel and duel["finished"]),
        "bot": tuning.names[0],
        "params": params,
        "entry": terms.typed and f"{terms.typed}:{all_params}".rstrip(":"),
        "matches": tuning.matches,
        "faults": outcome.get("faults", 0),
        "effects": outcome.get("effects", []),
        "gain": bool(duel and duel["verdict"] == "first"),
        "confirmation": duel,
    }
