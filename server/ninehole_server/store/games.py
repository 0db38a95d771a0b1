"""Games in a browser. One is stored as an unfinished tournament, and the moves so far."""

from collections.abc import Iterable
from dataclasses import asdict

from sqlmodel import Session

from ninehole_server.formats.single_match import SingleMatch
from ninehole_server.model.matches import Fault, MatchRecord
from ninehole_server.model.people import HOST
from ninehole_server.model.tournaments import Plan
from ninehole_server.store.authors import seen_by
from ninehole_server.store.damage import check_rows
from ninehole_server.store.documents import parse
from ninehole_server.store.matches import save_matches
from ninehole_server.store.tables import Game
from ninehole_server.store.tournaments import begin_session, find_tournament, mark_finished, plan_of


def add_game(session: Session, id: str, plan: Plan) -> None:
    with seen_by(session, HOST):
        stored = begin_session(session, None, plan, scheduled=1)
    key = SingleMatch(plan).key()
    seats = [plan.names.index(name) for name in key.seats]
    session.add(Game(id=id, tournament_id=stored.id, key=key.deal_key, seats=seats))


def game_with(session: Session, id: str) -> Game | None:
    check_rows(session, "game", "id = :id", id=id)
    return session.get(Game, id)


def plan_of_game(session: Session, game: Game) -> Plan:
    """For running its bots. No page may show it, as it has their code and their real names."""
    with seen_by(session, HOST):
        return plan_of(session, find_tournament(session, str(game.tournament_id)))


def faults_of(game: Game) -> list[Fault]:
    place = f"table game, tournament_id {game.tournament_id}: faults"
    faults: list[Fault] = parse(list[Fault], game.faults, place)
    return faults


def set_moves(game: Game, moves: bytes, faults: Iterable[Fault]) -> None:
    game.moves, game.faults = moves, list(map(asdict, faults))


def finish_game(session: Session, game: Game, record: MatchRecord) -> None:
    """The record has the names that the bots had when they were started."""
    stored = find_tournament(session, str(game.tournament_id))
    by_entry = sorted(zip(game.seats, record.key.seats, strict=True))
    save_matches(session, stored.relabelled(name for _, name in by_entry), [record])
    mark_finished(session, stored)
