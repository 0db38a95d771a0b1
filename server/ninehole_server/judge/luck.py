"""As `ratings.luck`, but the worth of each card is champion's value of the table with that card."""

import numpy as np

from ninehole.rules.options import Rules
from ninehole_server.judge.reveal_tables import RevealTables
from ninehole_server.model.matches import FIRST_JUDGED_MEASURES, JUDGED_MEASURES, MatchRecord
from ninehole_server.ratings.luck import HURRIES, WAYS
from ninehole_server.ratings.reveals import DRAWN, SCORED, TURNED, UNCOVERED
from sample_bots.champion import _unseen_cards as worth
from sample_bots.champion._choices import MOST_POSITIONS
from sample_bots.champion._game import Floats, Ints
from sample_bots.champion._network import Network, keep_freed_memory
from sample_bots.champion._weights import SHIPPED, find_network

_FIRST_QUALITY = FIRST_JUDGED_MEASURES + 1  # After the added way.


def measure(record: MatchRecord, rules: Rules) -> bytes | None:
    """An array by hole, seat and measure, or `None` if champion has no weights for the rules."""
    seats = len(record.key.seats)
    network = find_network(SHIPPED, rules, seats > 2)
    if network is None:
        return None
    keep_freed_memory()
    game = network.game
    seen = RevealTables(record, rules, game)
    rows, luck = seen.rows, np.zeros((len(seen.holes), seats, JUDGED_MEASURES))
    # What a card on the pile costs the mover's lead, the next seat gains.
    gainers = np.where((rows.how == UNCOVERED) & (rows.next_seat >= 0), rows.next_seat, rows.seat)
    scales = np.where(gainers == seen.movers, 1, 1 - seats)
    for how in DRAWN, UNCOVERED, TURNED, SCORED:
        chosen = np.flatnonzero(rows.how == how)
        at_once = max(1, MOST_POSITIONS // game.kinds // (game.size if how == DRAWN else 1))
        for start in range(0, len(chosen), at_once):
            batch = chosen[start : start + at_once]
            columns, worths = _worths(network, seen, how, batch)
            found = worths[:, np.arange(len(batch)), seen.kinds[rows.card[batch]]]
            surprises = found - (worths * seen.odds[batch]).sum(2)
            at = rows.hole[batch], gainers[batch], columns[:, None]
            np.add.at(luck, at, surprises * scales[batch])
    return luck.astype("<f4").tobytes()


def _worths(network: Network, seen: RevealTables, how: int, batch: Ints) -> tuple[Ints, Floats]:
    """The measures that this way of revealing adds to, and an array by measure, reveal and kind."""
    tables = [seen.tables[row] for row in batch]
    owners = (seen.rows.seat[batch] - [seen.movers[row] for row in batch]) % tables[0].seats
    places = (owners * network.game.size + seen.rows.slot[batch]).tolist()
    if how == SCORED:
        return np.array([how]), worth.if_scored(network, tables, places)[None]
    if how == DRAWN:
        by_way, qualities = worth.if_drawn(network, tables, HURRIES)
        mean = by_way[:WAYS].mean(0)
        columns = [how, *range(FIRST_JUDGED_MEASURES - WAYS, _FIRST_QUALITY)]
        values = [mean, *(by_way - mean)]
    elif how == UNCOVERED:
        columns, (*values, qualities) = [how], worth.if_uncovered(network, tables)
    else:
        columns, (*values, qualities) = [how], worth.if_turned(network, tables, places)
    first = _FIRST_QUALITY + how * len(qualities)
    columns += range(first, first + len(qualities))
    return np.array(columns), np.array([*values, *qualities])
