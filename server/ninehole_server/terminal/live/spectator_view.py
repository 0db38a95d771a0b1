"""A spectator's end of the stream: what it has been told, as a screen or as lines."""

import time
from collections import deque
from collections.abc import Iterator

from rich.text import Text

from ninehole import _wire
from ninehole.rules.options import Rules
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.replay.replay import Film
from ninehole_server.terminal.board.renderer import (
    BoardRenderer,
    beside,
    fitted,
    name_in,
    shortened,
)
from ninehole_server.terminal.wording import result_words
from ninehole_server.util.text import one_line

_FEED_LINES = 50
_LOG_SAMPLE_EVERY = 5.0  # Seconds from the start of one match in a log to that of the next.
_STANDINGS_WIDTH = 33


class SpectatorClient:
    def __init__(self, follow: str = "") -> None:
        self.follow = follow
        self.billing = pb.Billing()
        self.film: Film | None = None
        self.at = 0
        self.ending = ""
        self.wants_next = True
        self._rules = Rules()
        self._match, self._match_over, self._match_began = "", False, 0.0
        self._saved = self._scheduled = 0
        self._standings: list[pb.StandingsRow] = []
        self._feed: deque[tuple[str, str]] = deque(maxlen=_FEED_LINES)

    def request(self) -> pb.WatchRequest:
        return pb.WatchRequest(next_match=self.wants_next, follow=self.follow)

    def hear(self, response: pb.WatchResponse) -> list[str]:
        """Returns the lines that it adds to the feed."""
        if response.HasField("billing"):
            self.billing, self._rules = response.billing, _wire.decode_rules(response.billing.rules)
        self._saved, self._scheduled = response.saved, response.scheduled
        self._standings = list(response.standings) or self._standings
        self.ending = response.ending
        if response.HasField("footage"):
            self._hear_footage(response.footage)
        news = list(_news(response))
        self._feed.extend(news)
        return [text for text, _ in news]

    @property
    def at_the_head(self) -> bool:
        return self.film is None or self.at == len(self.film.frames) - 1

    @property
    def at_the_end_of_a_hole(self) -> bool:
        return self.film is not None and bool(self.film.frames[self.at].hole.scores)

    def advance(self) -> bool:
        """One frame on, if there is one. After the last of a match, the next is asked for."""
        if self.at_the_head:
            self.wants_next |= self._match_over
            return False
        self.at += 1
        return True

    def cycle_follow(self) -> None:
        names = ["", *(row.name for row in self._standings if not row.withdrawn)]
        self.follow = (
            names[(names.index(self.follow) + 1) % len(names)] if self.follow in names else ""
        )
        self.wants_next |= bool(self.follow and self.film and self.follow not in self.film.names)

    def log(self, response: pb.WatchResponse) -> Iterator[str]:
        """Each event of the response, with the moves of one match at a time."""
        before, unread = self._match, self.at + 1
        news = self.hear(response)
        if response.HasField("billing"):
            yield f"{self.billing.title}: {self._saved:,} of {self._scheduled:,} matches played"
        if film := self.film:
            if self._match != before:
                unread = self.at
                yield f"{self._match}  showing the moves of {' v '.join(film.names)}"
            for at in range(unread, len(film.frames)):
                yield from (f"{self._match}  {line}" for line in film.lines(at, "public"))
            self.at = len(film.frames) - 1
            if self.billing.pace or time.monotonic() > self._match_began + _LOG_SAMPLE_EVERY:
                self.advance()
        yield from news

    def draw(self, renderer: BoardRenderer, height: int, status: str = "") -> list[Text]:
        """At least enough lines for the table. The standings and the feed take what is left."""
        width, progress = (
            renderer.width,
            f" {self._saved:,}/{self._scheduled:,} {self.ending}".rstrip(),
        )
        title = fitted(self.billing.title, min(len(self.billing.title) + 1, width // 2), "bold")
        bar = renderer.bar(
            self._saved / max(1, self._scheduled), max(0, width - title.cell_len - len(progress))
        )
        lines = [Text.assemble(title, bar, progress), fitted(self._subtitle(status), width, "dim")]
        scorecard: list[Text] = []
        left = width - _STANDINGS_WIDTH if width >= 2 * _STANDINGS_WIDTH else width
        if self.film:
            board, caption = (
                self.film.board(self.at, "public"),
                self.film.caption(self.at, "public"),
            )
            caption = [line for line in caption if not line.startswith("Last round: ")] or caption
            lines += [
                Text(),
                *renderer.table(board),
                shortened(". ".join(caption), width, "bold"),
                Text(),
            ]
            scorecard = renderer.scorecard(board, min(left - 2, 54))
        spare = height - len(lines)
        standings = self._standings_lines(max(len(scorecard), min(spare - 5, spare * 2 // 3), 4))
        lines += (
            beside(scorecard, standings, min(left, 58))
            if left < width
            else [*scorecard, *standings]
        )
        recent = list(self._feed)[-max(2, height - len(lines) - 1) :]
        return [*lines, Text(), *(shortened(text, width, style) for text, style in recent)]

    def _hear_footage(self, footage: pb.Footage) -> None:
        fresh = footage.id != self._match or self.film is None
        if self.film is None or fresh:
            self.film = Film(self._rules, footage.bots, footage.key)
            self._match, self._match_began, self.wants_next = footage.id, time.monotonic(), False
        self.film.extend(
            footage.moves, ((f.hole, f.move, f.kind, f.detail) for f in footage.faults)
        )
        self._match_over = footage.over
        if fresh:  # A match in play is joined at the hole that it has reached.
            self.at = 0 if footage.over else self.film.start_of(self.film.frames[-1].hole.number)

    def _subtitle(self, status: str) -> str:
        following = f"Following {self.follow}. " * bool(self.follow)
        if self.film is None:
            return f"{following}Waiting for a match to show."
        live = not self._match_over and len(self.film.frames) - self.at < 5
        kind = "Live" if live or self.billing.pace else "A sample: bots play faster than this"
        kind = "Play has ended" if self.ending else kind
        return f"{kind}. {following or f'Match {self._match}. '}{status}"

    def _standings_lines(self, room: int) -> list[Text]:
        rows, sign = self._standings, "+-"
        if len(rows) >= room:
            followed = [row for row in rows[room - 2 :] if row.name == self.follow]
            rows = [*rows[: room - 2 - len(followed)], *followed]
        lines = [Text(f"{'#':>3} {'Bot':<12} {'Elo':>4} {sign:>4} {'Played':>6}", "dim")]
        for row in rows:
            rating = f"{row.elo:>4.0f} {row.elo_error:>4.0f}" if row.HasField("elo") else " " * 9
            line = Text.assemble(
                f"{'out' if row.withdrawn else row.rank:>3} ", name_in(row.name, 12)
            )
            line.append(f" {rating} {row.matches:>6}").stylize(
                "bold cyan" * (row.name == self.follow)
            )
            lines.append(line)
        hidden = len(self._standings) - len(rows)
        return lines + [Text(f"    and {hidden} more", "dim")] * bool(hidden)


def _news(response: pb.WatchResponse) -> Iterator[tuple[str, str]]:
    if response.skipped:
        yield f"skipped {response.skipped:,} results, to catch up", "yellow"
    for match in response.results:
        for fault in match.faults:
            detail = f": {one_line(fault.detail)}" * bool(fault.detail)
            yield f"{match.id}  fault by {match.bots[fault.seat]}, {fault.kind}{detail}", "red"
        faulted = [fault.seat for fault in match.faults]
        words = result_words(match.bots, match.totals, match.places, faulted, match.forfeits)
        yield f"{match.id}  result: {words}", "dim"
    for notice in response.notices:
        yield notice, "yellow"
