"""The page of one game, and its JSON."""

from typing import Any

from sqlmodel import Session
from starlette.requests import Request

from ninehole_server.judge.values import usual_judge
from ninehole_server.model.titles import rules_title
from ninehole_server.store.matches import records_of
from ninehole_server.terminal.play.hints import hint_for
from ninehole_server.terminal.reports.rule_book import rules_summary
from ninehole_server.views.reports import Document
from ninehole_server.views.workbench import review_document
from ninehole_server.web.game_choices import sections_of, variant_called, why_stuck
from ninehole_server.web.game_position import PERSON, Position, paths_of, places_of
from ninehole_server.web.game_words import Words
from ninehole_server.web.site import Page, Site
from ninehole_server.workbench.reviews import review_stored


def game_page(site: Site, session: Session, request: Request, position: Position) -> Page:
    asked, stored, words = request.query_params, position.stored, Words(position)
    judge, hint, summary = usual_judge(stored.rules, stored.seats), None, None
    document = _document(position, words)
    if "hint" in asked and position.moves:
        hint = hint_for(position.view, position.seen, judge)
        document["hint"] = str(hint)
    if stored.finished:
        match = next(records_of(session, stored)).key.match_id
        document |= {"match": match, "tournament": str(stored.id)}
    if stored.finished and judge:
        summary = site.remembered(
            ("game", position.game.id, *stored.names),
            lambda: review_stored(session, stored, position.names[PERSON], 1, judge),
        )
        document["review"] = review_document(stored, summary)
    chosen, rival = asked.get("chosen", ""), stored.entries[position.names[1]].bot
    more = {
        "position": position,
        "words": words,
        "sections": sections_of("", stored.rules),
        "summary": summary,
        "advised": hint,
        "hinted": places_of(hint.move) if hint else [],
        "marked": _changed_places(position),
        "paths_of": paths_of,
        "stuck": why_stuck(session, position.stored) if position.needs_bots else None,
        "again": {"bot": rival, "rules": variant_called(session, stored.rules, stored.seats)},
        "leaving": "leave" in asked and not stored.finished,
    }
    return Page("site/game.html", document, more | _buttons(position, chosen))


def _buttons(position: Position, chosen: str) -> dict[str, Any]:
    """By place, the move that a tap there plays. A trade needs a card of one's own chosen first."""
    plays, choices = {}, []
    for text, move in position.moves.items():
        *first, last = places_of(move)
        choices += first
        if first in ([], [chosen]):
            plays[last] = text
    return {"plays": plays, "choices": choices, "chosen": chosen if chosen in choices else ""}


def _changed_places(position: Position) -> set[str]:
    """The cards in the grids that each rival touched in its latest turn."""
    turns = (position.latest_turn(seat) for seat in range(1, len(position.names)))
    places = {end for turn in turns for step in turn for _, end in paths_of(step.event)}
    return places - {"pile", "hand"}


def _document(position: Position, words: Words) -> Document:
    rules, view, cards = position.rules, position.view, position.cards
    seats, slots = range(len(position.names)), range(rules.rows * rules.columns)
    grids = [[card for slot in slots if (card := cards[f"{seat}-{slot}"])] for seat in seats]
    return {
        "id": position.game.id,
        "turn": position.game.turn,
        "title": rules_title(rules, len(seats)),
        "scoring": rules_summary(rules),
        "columns": rules.columns,
        "holes": rules.holes,
        "hole": view.hole,
        "names": position.names,
        "grids": [[card.face and str(card.face) for card in grid] for grid in grids],
        "face_up": [[card.up for card in grid] for grid in grids],
        "changed": sorted(list(map(int, each.split("-"))) for each in _changed_places(position)),
        "top_discard": view.top_discard and str(view.top_discard),
        "drawn": view.drawn and str(view.drawn),
        "stock_size": view.stock_size,
        "finisher": view.finisher,
        "scores": list(map(list, position.scores)),
        "forfeits": position.forfeits,
        "log": [words.story([step]) for step in position.steps],
        "task": words.heading(),
        "moves": list(position.moves),
        **dict.fromkeys(("hint", "match", "tournament", "review")),
    }
