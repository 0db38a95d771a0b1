"""The time to serve an arena's pages, with 200 entrants and generated matches.

python -m benchmarks.arena.pages
"""

import random
import struct
import tempfile
import time
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import median

from sqlmodel import Session, select

from benchmarks.arena.servers import DATABASE, server
from ninehole_server.arena.ladder import refit
from ninehole_server.ratings.pair_sums import PairSums
from ninehole_server.store.arena_tables import Account, Rating
from ninehole_server.store.arenas import require_arena, save_meetings
from ninehole_server.store.database import open_database
from ninehole_server.store.tables import Version
from ninehole_server.store.versions import find_version, load_version, save_version

ENTRANTS, BOTS_A_ROUND, TABLES, DEALS = 200, 8, 10, 10
PATHS = "/ladder", "/api/ladder", "/bots/bot 7", "/tournaments"


def add_entrants(session: Session) -> None:
    require_arena(session).paused = True
    greedy = load_version(session, find_version(session, "greedy", 1).id)
    for number in range(ENTRANTS):
        version = save_version(session, replace(greedy, name=f"bot {number}", author=None))
        assert version.id
        session.add(Account(author_id=version.author_id, version_id=version.id))
        session.add(Rating(version_id=version.id, seconds_a_match=0.01))


def add_round(session: Session, versions: list[int], rng: random.Random) -> None:
    """A copy of the real first round, with other bots. Each match is a copy of its first."""
    run = session.connection().exec_driver_sql

    def copy(table: str, where: str, changes: dict[str, str]) -> str:
        columns = [f'"{row[1]}"' for row in run(f"PRAGMA table_info({table})")]
        values = ", ".join(changes.get(column.strip('"'), column) for column in columns)
        return f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {where}"

    id = run(copy("tournament", "id = 1", {"id": "NULL"})).lastrowid
    bots = sorted(rng.sample(versions, BOTS_A_ROUND))
    own = {"tournament_id": str(id), "number": "?1", "name": "'seat ' || ?1", "version_id": "?2"}
    run(copy("entry", "tournament_id = 1 AND number = 0", own), list(enumerate(bots)))
    run("INSERT INTO round_part VALUES (?, ?, 1500)", [(bot, id) for bot in bots])
    tables = rng.sample(list(combinations(range(BOTS_A_ROUND), 2)), TABLES)
    first = run("SELECT max(id) + 1 FROM match").scalar_one()
    keys = [
        (table, deal, rotation) for table in tables for deal in range(DEALS) for rotation in (0, 1)
    ]
    own = {"id": "?1", "tournament_id": str(id), "bots": "?2", "round": "?3", "rotation": "?4"}
    rows = [(n, struct.pack(">2H", *table), *rest) for n, (table, *rest) in enumerate(keys, first)]
    run(copy("match", "id = 1", own | {"code": "printf('%010x', ?1)"}), rows)
    seats = [(n, s, key[0][s], s + 1) for n, key in enumerate(keys, first) for s in (0, 1)]
    run("INSERT INTO seat VALUES (?, ?, ?, 50, ?, 0, 0)", seats)
    sums = {(bots[a], bots[b]): PairSums(holes=2 * DEALS * 9) for a, b in tables}
    for (a, b), each in sums.items():
        for _ in range(DEALS):
            margins = [rng.gauss((b - a) / 5, 29) for _ in range(2)]
            for margin in margins:
                each.add_match(margin, margin > 0, False)
            each.add_deal(rng.gauss((b - a) / 5, 9))
    save_meetings(session, id, sums)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, rng, matches = Path(name), random.Random(1), 0
        with server(folder) as arena:
            while arena.ladder()["greedy"]["elo"] is None:
                time.sleep(0.5)
        for size in (100_000, 1_000_000):
            with open_database(folder / DATABASE, "write") as store, store.writing() as session:
                if not matches:
                    add_entrants(session)
                versions = list(filter(None, session.exec(select(Version.id))))
                while matches < size:
                    add_round(session, versions, rng)
                    matches += 2 * TABLES * DEALS
                began = time.monotonic()
                refit(session)
                print(f"{size:,} matches. The fit after a round: {time.monotonic() - began:.2f} s.")
            with server(folder) as arena:
                arena.http.get("/play")  # It answers once it has started.
                for path in PATHS:
                    responses = [arena.http.get(path).raise_for_status() for _ in range(30)]
                    times = [1000 * response.elapsed.total_seconds() for response in responses]
                    print(f"  {path}: median {median(times):.0f} ms, longest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
