"""Following an arena, or any `serve`, as `watch` follows a host: it makes the same responses."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ninehole import _wire
from ninehole._arena_client import ArenaClient
from ninehole._join import JoinError
from ninehole.rules.options import Rules, for_seats
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.store import locks
from ninehole_server.util.errors import RunError

Document = dict[str, Any]
"""What `/api/live` gives."""

_EVERY = 1.0  # Seconds.


def from_server(address: str) -> Iterator[Document]:
    try:
        client = ArenaClient(address)
        while live := client.call("live"):
            yield live
    except JoinError as error:
        raise RunError(str(error)) from None


def from_store(db: Path) -> Iterator[Document]:
    """Until the arena has stopped."""
    from ninehole_server.store.database import reading
    from ninehole_server.views.live import read_live  # Not at the top: the store is slow to load.

    while locks.is_held(db, locks.ARENA):
        with reading(db) as session:
            live = read_live(session, db, arena_is_running=True)
        yield live.document


def responses(
    documents: Iterator[Document], request: Callable[[], pb.WatchRequest]
) -> Iterator[pb.WatchResponse]:
    seen: set[str] = set()
    shown, billing, notice, last = "", None, "", pb.WatchResponse()
    for live in documents:
        arena, tournament, wanted = live["arena"], live["tournament"] or {}, request()
        response = last = pb.WatchResponse(
            saved=tournament.get("matches", 0),
            scheduled=tournament.get("scheduled", 0),
            standings=map(_row, live["standings"]),
            results=[_result(each) for each in live["results"][::-1] if each["id"] not in seen],
            stages=map(_stage, live["stages"]),
            ending="finished" if _has_finished(live) else "",
        )
        seen = {each["id"] for each in live["results"]}
        if billing != (billing := _billing(live)):
            response.billing.CopyFrom(billing)
        if arena and notice != (notice := arena["notice"]) and notice:
            response.notices.append(notice)
        suitable = (each for each in live["results"] if wanted.follow in ("", *each["seats"]))
        if wanted.next_match and (match := next(suitable, None)) and match["id"] != shown:
            shown, (key, moves) = match["id"], map(bytes.fromhex, (match["key"], match["moves"]))
            response.footage.CopyFrom(
                pb.Footage(id=shown, bots=match["seats"], key=key, moves=moves, over=True)
            )
        yield response
        time.sleep(_EVERY)
    yield pb.WatchResponse(saved=last.saved, scheduled=last.scheduled, ending="stopped")


def _billing(live: Document) -> pb.Billing:
    parts = [part for part in (live["arena"], live["tournament"]) if part]
    state = f" ({live['arena']['state']})" if live["arena"] else ""
    return pb.Billing(
        title=": ".join(part["name"] for part in parts) + state or "Nothing has been played",
        rules=_wire.encode_rules(Rules(**parts[-1]["rules"]) if parts else for_seats(Rules(), 2)),
        bots=sorted(row["name"] for row in live["standings"]),
        format=live["tournament"]["format"] if live["tournament"] else "",
    )


def _has_finished(live: Document) -> bool:
    """The site goes on, and may show another tournament later."""
    if arena := live["arena"]:
        return bool(arena["state"] == "settled")
    played = live["tournament"]
    return bool(played and played.get("finished") and not played.get("void"))


def _stage(stage: Document) -> pb.Stage:
    fields = pb.Tie.DESCRIPTOR.fields_by_name
    ties = (pb.Tie(**{key: tie[key] for key in fields}) for tie in stage["ties"])
    return pb.Stage(title=stage["title"], ties=ties)


def _row(row: Document) -> pb.StandingsRow:
    error = 0 if row["elo"] is None else (row["elo_high"] - row["elo_low"]) / 2
    figures = {key: row[key] for key in ("name", "rank", "matches", "elo")}
    return pb.StandingsRow(**figures, elo_error=error, withdrawn=row["rank"] is None)


def _result(match: Document) -> pb.FinishedMatch:
    figures = {key: match[key] for key in ("id", "totals", "places", "forfeits")}
    return pb.FinishedMatch(bots=match["seats"], **figures)
