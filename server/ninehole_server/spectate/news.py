"""What a spectator is told apart from the moves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ninehole.v1 import spectator_pb2 as pb
from ninehole.v1.referee_pb2 import Fault
from ninehole_server.model.stages import Stage, tie_line
from ninehole_server.replay.narration import result_words
from ninehole_server.util.text import count, listed


@dataclass(frozen=True)
class News:
    """docs/using-the-data.md lists the kinds, and the `fields` of each."""

    kind: str
    text: str
    bots: Sequence[str] = ()
    """Those that it concerns. With none, it concerns everyone."""
    fields: Mapping[str, Any] = field(default_factory=dict)


def results_and_notices(response: pb.WatchResponse) -> Iterator[News]:
    if response.skipped:
        yield News("notice", f"Skipped {count(response.skipped, 'result')}, to catch up.")
    for match in response.results:
        yield from (_fault(match, fault) for fault in match.faults)
        yield _result(match)
    for notice in response.notices:
        yield News("notice", notice)


def decided_ties(before: Sequence[Stage], now: Sequence[Stage]) -> Iterator[News]:
    known = {(stage.title, tie) for stage in before for tie in stage.ties}
    for title, ties in now:
        for tie in ties:
            if tie.decided_by and any(tie.bots) and (title, tie) not in known:
                text = f"{title}: {tie_line(tie)}. {tie.explanation}".strip()
                bots = list(filter(None, tie.bots))
                yield News("stage", text, bots, {"stage": title, "winner": tie.winner or None})


def new_leader(leader: str, previous: str) -> News:
    fields = {"bot": leader, "previous": previous or None}
    if previous:
        text = f"{leader} takes first place from {previous}."
        return News("leader", text, [leader, previous], fields)
    return News("leader", f"{leader} is in first place.", [leader], fields)


def winners_sentence(winners: list[str]) -> str:
    return f"{listed(winners)} {'wins' if len(winners) == 1 else 'share'} the tournament."


def _fault(match: pb.FinishedMatch, fault: Fault) -> News:
    bot = match.bots[fault.seat]
    cause = f"{fault.kind}: {fault.detail}" if fault.detail else fault.kind
    fields = {key: getattr(fault, key) for key in ("seat", "hole", "move", "kind", "detail")}
    text = f"{bot}, {cause} (match {match.id}, hole {fault.hole + 1})"
    return News("fault", text, list(match.bots), {"match": match.id, "bot": bot} | fields)


def _result(match: pb.FinishedMatch) -> News:
    faulted = [fault.seat for fault in match.faults]
    words = result_words(match.bots, match.totals, match.places, faulted, match.forfeits)
    fields = {key: list(getattr(match, key)) for key in ("totals", "places", "forfeits")}
    bots = list(match.bots)
    text = f"{words} (match {match.id})"
    return News("result", text, bots, {"match": match.id, "seats": bots, **fields})
