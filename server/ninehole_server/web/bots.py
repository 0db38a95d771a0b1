"""The ladder, and the page of each bot."""

from collections import defaultdict
from typing import Any

from sqlmodel import Session, col, func, select
from starlette.requests import Request

from ninehole.rules.options import Rules
from ninehole_server.arena.ladder import estimate_of, is_provisional
from ninehole_server.arena.refusals import NotFound
from ninehole_server.judge.summary import Summary
from ninehole_server.judge.values import usual_judge
from ninehole_server.model.titles import rules_title
from ninehole_server.ratings.ladder import LadderRow
from ninehole_server.ratings.meetings import head_to_head
from ninehole_server.store import arenas
from ninehole_server.store.arena_tables import Account
from ninehole_server.store.ladders import RatedGame, rated_games
from ninehole_server.store.matches import results_of
from ninehole_server.store.tables import Entry, Match, Tournament, Version
from ninehole_server.store.tournaments import StoredTournament, find_tournament
from ninehole_server.views.arenas import arena_ladder_document
from ninehole_server.views.reports import Document, ladder_document, rating_fields, timestamp
from ninehole_server.views.workbench import review_document
from ninehole_server.web.charts import MOST_CURVES, MOST_POINTS, chart_of
from ninehole_server.web.site import Page, Site
from ninehole_server.workbench.reviews import review_stored

_REVIEWED_MATCHES = 12
_MOST_RIVALS = 50
_PROVISIONAL = 30  # Elo. Outside an arena, a rating is provisional if it may be further out.


def ladder_page(site: Site, session: Session, request: Request) -> Page:
    if site.arena_name:
        document = arena_ladder_document(session, site.arena_is_running)
        title = rules_title(Rules(**document["arena"]["rules"]), document["arena"]["seats"])
        return Page("site/ladder.html", document, {"tables": [(title, document["ladder"])]})
    tables, ladders = [], []
    for game, all_rows in reversed(_ladders(site, session)):
        ladders.append(ladder_document(game, [row for row in all_rows if row.current], None))
        for rank, row in enumerate(rows := ladders[-1]["ratings"], start=1):
            wide = row["elo"] is None or row["elo_high"] - row["elo_low"] > 2 * _PROVISIONAL
            row |= {"rank": rank, "provisional": wide}
        tables.append((rules_title(game.rules, game.seats), rows))
    document = {"arena": None, "ladder": tables[0][1] if tables else [], "ladders": ladders}
    return Page("site/ladder.html", document, {"tables": tables})


def bot_page(site: Site, session: Session, request: Request) -> Page:
    name = request.path_params["name"]
    versions = session.exec(select(Version).where(Version.name == name)).all()
    if not versions:
        raise NotFound(f'no bot is called "{name:.100}"')
    account = session.exec(select(Account).where(Account.name == name)).first()
    numbers = {version.id: version.number for version in versions}
    usual = (
        account.version_id
        if account and account.version_id
        else max(numbers, key=numbers.__getitem__)
    )
    asked = request.query_params.get("version")
    id = next((id for id, number in numbers.items() if str(number) == asked), usual)
    latest = played_in(session, id, newest=True)
    record = (
        _in_arena(session, account, id) if account else _in_tournaments(site, session, name, latest)
    )
    reviewed = review_of(site, session, id)
    document = {
        "name": name,
        "version": numbers[id],
        "versions": [
            {"version": v.number, "created": timestamp(v.created_at), "plays": v.id == usual}
            | {"matches": 0, "provisional": False, **rating_fields(None)}
            | record["ratings"].get(v.number, {})
            for v in sorted(versions, key=lambda version: -version.number)
        ],
        "history": record["history"],
        "head_to_head": record["head_to_head"][:_MOST_RIVALS],
        "latest": latest and {"tournament": str(latest[0].id), "name": latest[1]},
        "review": reviewed and review_document(*reviewed),
    }
    curves = defaultdict(list)
    for number, each in enumerate(record["history"], start=1):
        curves[f"{name}@{each['version']}"].append((number, each["elo"]))
    more = {
        "chart": chart_of(dict(list(curves.items())[-MOST_CURVES:])),
        "summary": reviewed and reviewed[1],
    }
    return Page("site/bot.html", document, more)


def played_in(
    session: Session, version: int | None, newest: bool, *conditions: Any
) -> tuple[StoredTournament, str] | None:
    """The first or the latest finished tournament of a version, and its name there."""
    has_matches = select(Match.id).where(Match.tournament_id == Tournament.id).exists()
    over = col(Tournament.finished_at).is_not(None), Tournament.format != "tuning", has_matches
    own = (
        select(Entry.tournament_id, Entry.number)
        .join(Tournament)
        .where(Entry.version_id == version)
    )
    order = col(Entry.tournament_id).desc() if newest else col(Entry.tournament_id)
    chosen = own.where(*over, *conditions).order_by(col(Tournament.practice), order)
    if not (found := session.exec(chosen.limit(1)).first()):
        return None
    stored = find_tournament(session, str(found[0])).shown
    return stored, stored.names[found[1]]


def review_of(
    site: Site, session: Session, version: int | None
) -> tuple[StoredTournament, Summary] | None:
    """From its first tournament, so that it is worked out only once."""
    if not (found := played_in(session, version, newest=False)):
        return None
    stored, name = found
    if not (judge := usual_judge(stored.rules, stored.seats)):
        return None
    summary = site.remembered(
        ("review", stored.id, name),
        lambda: review_stored(session, stored, name, _REVIEWED_MATCHES, judge),
    )
    return (stored, summary) if summary.matches else None


def _in_arena(session: Session, account: Account, id: int | None) -> Document:
    arena, rated = arenas.require_arena(session), arenas.rated_versions(session, account.name)
    numbers = {version.id: version.number for version, _ in rated}
    rivals = []
    for (first, second), sums in arenas.sums_by_pair(session, id or 0).items():
        side, losses = 1 if first == id else -1, sums.matches - sums.wins - sums.ties
        rival = session.get_one(Version, first + second - (id or 0))
        record = (sums.wins, sums.ties, losses)[::side]
        margin = side * sums.margin / sums.deals / arena.rules["holes"]
        rivals.append(_meeting(rival.name, rival.number, record, margin))
    return {
        "ratings": {
            version.number: rating_fields(estimate_of(rating))
            | {"matches": rating.matches, "provisional": is_provisional(arena, rating)}
            for version, rating in rated
        },
        "history": [
            _step(part.tournament_id, numbers[part.version_id], part.elo)
            for part in arenas.history_of(session, numbers, MOST_POINTS)
            if part.elo is not None
        ],
        "head_to_head": sorted(rivals, key=lambda row: -row["wins"] - row["ties"] - row["losses"]),
    }


def _in_tournaments(
    site: Site, session: Session, name: str, latest: tuple[StoredTournament, str] | None
) -> Document:
    """On the ladder where it played last. Its results by rival are those of one tournament."""
    found: Document = {"ratings": {}, "history": [], "head_to_head": []}
    for game, rows in _ladders(site, session):
        if own := [row for row in rows if row.version.name == name]:
            found["ratings"] = {
                row.version.number: rating_fields(row.rating) | {"matches": row.matches}
                for row in own
            }
            played = {
                a.tournament: a.version for a in game.ladder.history if a.version.name == name
            }
            progress = game.ladder.progress_of(name).items()
            found["history"] = [_step(id, played[id].number, elo) for id, (elo, _) in progress]
    if latest:
        stored, own_name = latest
        results = (result for result in results_of(session, stored) if own_name in result.bots)
        for (bot, rival), met in head_to_head(results, stored.rules.holes, stored.entries).items():
            if bot == own_name:
                entry, record = stored.entries[rival], (met.wins, met.ties, met.losses)
                found["head_to_head"].append(
                    _meeting(entry.bot, entry.version, record, met.margin.value)
                )
    return found


def _meeting(rival: str, version: int, record: tuple[int, ...], margin: float) -> Document:
    counts = dict(zip(("wins", "ties", "losses"), record, strict=True))
    return {"rival": rival, "version": version, **counts, "margin": round(margin, 3)}


def _step(tournament: int, version: int, elo: float) -> Document:
    return {"tournament": str(tournament), "version": version, "elo": round(elo, 2)}


def _ladders(site: Site, session: Session) -> list[tuple[RatedGame, list[LadderRow]]]:
    """Those of tournaments. Fitting them reads every match, so it is done only after a change."""
    rated = select(Tournament.id).where(Tournament.rated)
    latest = select(func.max(Match.id)).where(col(Match.tournament_id).in_(rated))
    entries = select(Entry.void, Entry.withdrawn_at, Entry.version_id, Entry.shown_as)
    state = (
        session.exec(latest).one(),
        *session.exec(rated.where(Tournament.void)),
        *map(tuple, session.exec(entries.where(col(Entry.tournament_id).in_(rated)))),
    )
    return site.remembered(
        ("ladders", hash(state)),
        lambda: [(game, game.rows()) for game in rated_games(session, with_past=True)],
    )
