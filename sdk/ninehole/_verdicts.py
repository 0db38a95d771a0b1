"""Waits for what an arena makes of an upload, and puts that into words."""

import sys
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from ninehole._arena_client import ArenaClient, Refused
from ninehole._join import JoinError

ASK_EVERY = 2.0  # Seconds.
_MOST_FAILURES = 30  # In a row, so that the wait outlasts a restart of the server.
_WAITING = "Waiting for its matches. Ctrl-C stops the wait, and not the bot."
_MOST_KINDS, _MOST_MISTAKES = 3, 3
_VERDICTS = {"better": "Better than", "worse": "Worse than", "equal": "As good as"}


def wait_for_result(client: ArenaClient, token: str, version: int) -> dict[str, Any]:
    """Its `verdict`, its `rating` and its `review`. `stopped` says why they will not all come."""
    failures, told, state = 0, "", ""
    while True:
        try:
            page, failures = client.call("me", token=token), 0
        except JoinError as error:
            failures += 1
            if failures == _MOST_FAILURES or (isinstance(error, Refused) and error.status < 500):
                raise
        else:
            if result := _result_in(page, version):
                return result
            # An arena that rests is about to notice the upload, unless it has too few bots.
            arena = page["arena"]
            is_held_up = arena["state"] == "paused" or (arena["state"] == state == "resting")
            state, news = arena["state"], arena["state_text"] if is_held_up else _WAITING
            if news != told:
                print(told := news, file=sys.stderr)
        time.sleep(ASK_EVERY)


def _result_in(page: dict[str, Any], version: int) -> dict[str, Any] | None:
    rating = next(row for row in page["versions"] if row["version"] == version)
    # If the same files are sent again, the verdict stays with the first upload.
    verdicts = (each["verdict"] for each in page["submissions"] if each["version"] == version)
    verdict, stopped = next(filter(None, verdicts), None), None
    if page["banned"] is not None:
        stopped = "The host has banned you."
    elif not rating["plays"]:
        stopped = "Another version of yours has taken its place."
    elif page["paused"]:
        stopped = f"It is paused: {page['paused']}"
    elif rating["elo"] is None or (verdict and verdict["result"] == "waiting"):
        return None
    review = page["review"] if rating["plays"] else None
    return {"verdict": verdict, "rating": rating, "review": review, "stopped": stopped}


def lines_about(result: dict[str, Any], address: str) -> Iterator[str]:
    verdict, rating, review = result["verdict"], result["rating"], result["review"]
    if result["stopped"]:
        yield from result["stopped"].splitlines()
    if verdict and verdict["result"] == "unplayed":
        yield f"It could not be compared with version {verdict['against']}."
        yield from verdict["problem"].splitlines()
    elif verdict and verdict.get("matches"):
        words = _VERDICTS.get(verdict["result"], "Not clearly better or worse than")
        yield (
            f"{words} version {verdict['against']}: {verdict['margin']:+.2f} points a hole "
            f"({verdict['margin_low']:+.2f} to {verdict['margin_high']:+.2f}), "
            f"over {verdict['matches']} matches."
        )
    if rating["elo"] is not None:
        interval = f"{rating['elo_low']:.0f} to {rating['elo_high']:.0f}"
        yield f"Its rating so far is {rating['elo']:.0f} ({interval})."
    if review and review["worst"]:
        yield from _lines_about_review(review, address)


def _lines_about_review(review: dict[str, Any], address: str) -> Iterator[str]:
    yield ""
    yield from review["words"]
    has_points_to_share = not review["measured_matches"] or review["cost_low"] > 0
    for kind in review["kinds"][:_MOST_KINDS]:
        points, share = f"{kind['cost_per_hole']:5.2f} a hole", f"{kind['share']:4.0%}"
        yield f"  {points if has_points_to_share else share}  {kind['kind']}"
    yield ""
    yield "Its dearest mistakes:"
    for each in review["worst"][:_MOST_MISTAKES]:
        yield f"  {each['cost']:5.1f} points  It {each['kind']}."
        hole, move = each["hole"] + 1, each["move"] + 1
        query = urlencode({"tournament": review["tournament"], "bot": review["bot"], "hole": hole})
        yield f"    Played: {each['played']}. Better: {each['best']}."
        yield f"    {address}/matches/{each['match']}?{query}#{hole}.{move}"
