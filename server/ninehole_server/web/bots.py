"""The ladder, and the page of each bot."""

from collections import defaultdict

from sqlmodel import Session
from starlette.requests import Request

from ninehole_server.arena.challenges import MOST_A_DAY, can_be_challenged
from ninehole_server.arena.refusals import NotFound
from ninehole_server.judge.summary import Summary
from ninehole_server.judge.values import usual_judge
from ninehole_server.store.arenas import account_of
from ninehole_server.store.authors import authors_in
from ninehole_server.store.counting import played_in, state_of_ratings, usual_versions
from ninehole_server.store.stored import StoredTournament
from ninehole_server.store.versions import versions_of
from ninehole_server.views.bots import bot_record
from ninehole_server.views.ladders import (
    LadderView,
    arena_ladder,
    front_document,
    ladder_document,
    tournament_ladders,
)
from ninehole_server.views.weeks import weeks_document
from ninehole_server.views.workbench import review_document
from ninehole_server.web.charts import MOST_CURVES, MOST_POINTS, chart_of
from ninehole_server.web.game_choices import why_unplayable
from ninehole_server.web.site import Page, Site
from ninehole_server.workbench.reviews import review_stored

_REVIEWED_MATCHES = 12


def ladder_page(site: Site, session: Session, request: Request) -> Page:
    if site.arena_name:
        ladders = [arena_ladder(session, site.arena_is_running)]
        document = front_document(ladders[0])
    else:
        ladders = [ladder.showing() for ladder in reversed(_ladders(site, session))]
        document = front_document(ladders[0]) if ladders else {"arena": None, "ladder": []}
        document["ladders"] = list(map(ladder_document, ladders))
    tables = [(ladder.title, front_document(ladder)["ladder"]) for ladder in ladders]
    return Page("site/ladder.html", document, {"tables": tables})


def bot_page(site: Site, session: Session, request: Request) -> Page:
    author = authors_in(session).find(name := request.path_params["name"])
    if not (author and author.id and (versions := versions_of(session, author.id))):
        raise NotFound(f'no bot is called "{name:.100}"')
    ladders = _ladders(site, session)
    if account := account_of(session, author.id):
        ladders = [*ladders, arena_ladder(session, site.arena_is_running, also=account)]
    playing = [each for each in versions if account and each.id == account.version_id]
    number = request.query_params.get("version")
    asked = [each for each in versions if str(each.number) == number]
    if number and not asked:
        latest = versions[-1].number
        raise NotFound(f'the bot {name} has no version "{number:.20}". Its latest is {latest}')
    (version, *_) = asked or playing or [usual_versions(session).get(author.id, versions[-1])]
    record = bot_record(session, versions, version, ladders, MOST_POINTS)
    reviewed, curves = review_of(site, session, version.id), defaultdict(list)
    for position, step in enumerate(record.history, start=1):
        curves[f"{record.name}@{step.version}"].append((position, step.elo))
    document = record.document() | {"review": reviewed and review_document(*reviewed)}
    document["tournaments"] = weeks_document(session, author.id)
    is_shut_out = bool(account and (account.banned is not None or not account.admitted))
    more = {
        "chart": chart_of(dict(list(curves.items())[-MOST_CURVES:])),
        "summary": reviewed and reviewed[1],
        "challenges_a_day": MOST_A_DAY if site.spec and can_be_challenged(session, version) else 0,
        "is_playable": not why_unplayable(session, version),
        "has_left": author.deleted or is_shut_out,
        "in_arena": bool(record.latest and record.latest[0].in_arena),
    }
    return Page("site/bot.html", document, more)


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
        ("review", stored.id, name, *stored.names),
        lambda: review_stored(session, stored, name, _REVIEWED_MATCHES, judge),
    )
    return (stored, summary) if summary.matches else None


def _ladders(site: Site, session: Session) -> list[LadderView]:
    """Those of tournaments. Fitting them reads every match, so it is done only after a change."""
    key = "ladders", state_of_ratings(session)
    return site.remembered(key, lambda: tournament_ladders(session, with_past=True))
