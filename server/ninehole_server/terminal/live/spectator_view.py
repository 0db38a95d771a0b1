"""A spectator's screen: the table, the scorecard, the standings and the latest results."""

from rich.text import Text

from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.spectate.news import winners_sentence
from ninehole_server.terminal.board.renderer import (
    BoardRenderer,
    beside,
    fitted,
    name_in,
    shortened,
)
from ninehole_server.terminal.log import news_line
from ninehole_server.terminal.reports.stages import live_lines
from ninehole_server.util.text import one_line, signed

_STANDINGS_WIDTH = 33
_BESIDE_THE_TABLE = 15  # Lines that larger cards must leave.
_BESIDE_A_BRACKET = 12  # And those, as well as a line for each place in the bracket.


def spectator_lines(
    client: SpectatorClient, renderer: BoardRenderer, height: int, status: str = ""
) -> list[Text]:
    """The table is always shown in full. The standings and the feed get the remaining lines."""
    width, share = renderer.width, client.saved / max(1, client.scheduled)
    progress = f" {client.saved:,}/{client.scheduled:,} {client.ending}".rstrip()
    title = fitted(client.about.title, min(len(client.about.title) + 1, width // 2), "bold")
    bar = renderer.bar(share, max(0, width - title.cell_len - len(progress)))
    lines = [Text.assemble(title, bar, progress), _second_line(client, status, width)]
    knockout = client.about.format == "knockout" and bool(client.stages)
    scorecard: list[Text] = []
    left = width - _STANDINGS_WIDTH if width >= 2 * _STANDINGS_WIDTH else width
    # Under the winner's name, a sample from an earlier stage would be taken for the final.
    if client.replay and not (knockout and client.winners and not client.about.pace):
        board = client.replay.board(client.at, "public")
        caption = client.replay.caption(client.at, "public")
        caption = [line for line in caption if not line.endswith(" is the finisher.")] or caption
        caption_line = shortened(renderer.words(". ".join(caption), board.names), width, "bold")
        ties = len(client.stages[0].ties) if client.stages else 0
        room = height - _BESIDE_THE_TABLE - len(board.names) - min(4 * ties, height // 3)
        if knockout:
            room = height - _BESIDE_A_BRACKET - 2 * ties
        table = renderer.table(board, room)
        if knockout and len(table) > room:
            table = [line for line in table if line.plain.strip()]
        lines += [Text(), *table, caption_line, Text()]
        scorecard = renderer.scorecard(board, min(left - 2, 54))
    spare = height - len(lines)
    wanted = 0 if client.stages else min(spare - 5, spare * 2 // 3)
    standings = [] if knockout else _standings_lines(client, max(len(scorecard), wanted, 4))
    side_by_side = beside(scorecard, standings, min(left, 58))
    lines += side_by_side if left < width else [*scorecard, *standings]
    room = height - len(lines) - (2 if knockout else 4)
    if stages := live_lines(client.about.format, client.stages, width, room, renderer.plain):
        lines += [Text(), *stages]
    if height - len(lines) > 2:
        lines.append(Text())
    recent = list(client.feed)[-max(1, height - len(lines)) :]
    return [*lines, *(shortened(news_line(news), width) for news in recent)]


def _second_line(client: SpectatorClient, status: str, width: int) -> Text:
    """The winner, once an audience has seen the last move. Until then, what is being shown."""
    if client.winners and (client.at_the_last_frame or not client.about.pace):
        banner = Text(one_line(winners_sentence(client.winners)), "bold reverse green")
        banner.align("center", width)
        return banner
    return fitted(_subtitle(client, status), width, "dim")


def _subtitle(client: SpectatorClient, status: str) -> str:
    following = f"Following {client.follow}. " * bool(client.follow)
    if client.replay is None:
        return f"{following}Waiting for a match to show."
    live = not client.match_over and len(client.replay.frames) - client.at < 5
    kind = "Live" if live or client.about.pace else "A sample: bots play faster than this"
    kind = "Play has ended" if client.ending else kind
    return f"{kind}. {following or f'Match {client.match_id}. '}{status}"


def _standings_lines(client: SpectatorClient, room: int) -> list[Text]:
    rows = client.standings
    if len(rows) >= room:
        followed = [row for row in rows[room - 2 :] if row.name == client.follow]
        rows = [*rows[: room - 2 - len(followed)], *followed]
    lead = "Lead" * any(row.HasField("lead_per_hole") for row in rows)
    lines = [Text(f"{'#':>3} {'Bot':<12} {'Elo':>4} {'+-':>4} {lead:>6}", "dim")]
    for row in rows:
        rating = f"{row.elo:>4.0f} {row.elo_error:>4.0f}" if row.HasField("elo") else " " * 9
        line = Text.assemble(f"{'out' if row.withdrawn else row.rank:>3} ", name_in(row.name, 12))
        lead = signed(row.lead_per_hole) if row.HasField("lead_per_hole") else ""
        line.append(f" {rating} {lead:>6}")
        line.stylize("bold cyan" * (row.name == client.follow))
        lines.append(line)
    hidden = len(client.standings) - len(rows)
    return lines + [Text(f"    and {hidden} more", "dim")] * bool(hidden)
