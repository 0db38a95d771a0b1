"""Playing in the browser. Every move is stored before it is shown, so none can be taken back."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

import anyio.to_thread
from sqlmodel import Session
from starlette.requests import Request
from starlette.responses import Response

from ninehole.rules import actions
from ninehole.rules.options import Rules
from ninehole.rules.presets import PRESETS
from ninehole_server.arena.refusals import Conflict, NotFound, Refusal
from ninehole_server.config.contest import Contest
from ninehole_server.config.flags import Flags
from ninehole_server.config.rules import read_rules
from ninehole_server.formats.single_match import SingleMatch
from ninehole_server.intake.arguments import BotWithKeys
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.matches import Fault
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.practice import plan_play
from ninehole_server.runner.interface import Setup
from ninehole_server.store import games, locks
from ninehole_server.store.tables import Game
from ninehole_server.util.errors import InputError
from ninehole_server.web import game_choices as choices
from ninehole_server.web.game_host import GameHosts, Reply, Start
from ninehole_server.web.game_page import game_page
from ninehole_server.web.game_position import Position
from ninehole_server.web.game_words import Words
from ninehole_server.web.guards import RateLimit, address_of
from ninehole_server.web.site import Page, Site, fields_of, routes, see_other

MOST_HOLES = 18
MOST_BUSY_AN_ADDRESS = 4
_BOTS_LIMITS = "move_time", "time_bank", "start_time", "memory_limit"
_MOST_RIVALS = 3
_COOKIE, _COOKIE_SECONDS, _MOST_IN_COOKIE = "ninehole_games", 365 * 86_400, 20


class GamePages:
    def __init__(self, site: Site, contest: Contest | None = None) -> None:
        self._site, self.hosts, self._contest = site, GameHosts(), contest or Contest()
        self._starts = RateLimit(60, 60, "games from one address")
        self._locks = WeakValueDictionary[str, asyncio.Lock]()  # By game.
        self._shares = WeakValueDictionary[str, asyncio.Semaphore]()  # Of the hosts, by address.
        self.routes = [
            *site.pages("/rules", partial(choices.rules_page, self._contest)),
            *site.pages("/play", self._choices_page),
            *routes("/games", self._start, "POST"),
            *site.pages("/games/{id}", self._game_page),
            *routes("/games/{id}", self._move, "POST"),
        ]

    def _choices_page(self, site: Site, session: Session, request: Request) -> Page:
        asked, bots = request.query_params, choices.offered_bots(session)
        document = {"bots": list(bots), "presets": list(PRESETS)}
        rival = asked.get("bot", "greedy")
        if "version" in asked:
            rival += f"@{asked['version']}"
        if rival not in bots:
            choices.rival_called(session, rival)  # It says why, if that one cannot be played.
            bots = {rival: "the version that you chose"} | bots
        own = filter(None, (games.game_with(session, id) for id in _ids_in_cookie(request)))
        positions = [self._position(session, game.id) for game in own]
        more = {
            "about_bots": bots,
            "samples": choices.ABOUT_SAMPLES,
            "rival": rival,
            "variants": choices.variants(session, self._contest),
            "chosen_rules": asked.get("rules"),
            "most_holes": MOST_HOLES,
            "open_games": [(each, Words(each)) for each in positions if not each.stored.finished],
        }
        return Page("site/play.html", document, more)

    def _game_page(self, site: Site, session: Session, request: Request) -> Page:
        return game_page(site, session, request, self._position(session, request.path_params["id"]))

    def _position(self, session: Session, id: str) -> Position:
        game = _find(session, id)
        return Position(game, self._site.tournament(session, str(game.tournament_id)))

    # Starting

    async def _start(self, request: Request) -> Response:
        fields, id = await fields_of(request), secrets.token_urlsafe(16)
        bots, flags = await self._site.read(partial(self._read_form, fields))
        self._starts.require_room(request)
        self._starts.note(request)
        rivals = [bot if isinstance(bot, str) else BotWithKeys(bot, {}) for bot in bots]
        plan = await anyio.to_thread.run_sync(plan_play, rivals, flags)
        await self._ask_bots(request, id, b"", lambda _: self._start_for(plan, b"", []))
        await self._site.write(lambda session: games.add_game(session, id, plan))
        response = see_other(request, f"/games/{id}", {"id": id})
        ids, is_secure = ".".join([id, *_ids_in_cookie(request)]), request.url.scheme == "https"
        response.set_cookie(_COOKIE, ids, _COOKIE_SECONDS, httponly=True, secure=is_secure)
        return response

    def _read_form(
        self, fields: dict[str, str], session: Session
    ) -> tuple[list[str | BotVersion], Flags]:
        names = list(filter(None, (fields.get(f"bot{n + 1}") for n in range(_MOST_RIVALS))))
        variant = choices.variants(session, self._contest).get(fields.get("rules", "six"))
        if not (names and variant):
            raise Refusal("choose at least one bot, and one of the presets")
        holes = fields.get("holes") or str(min(MOST_HOLES, Rules(**variant.options).holes))
        if holes not in map(str, range(1, MOST_HOLES + 1)):
            raise Refusal(f"a game has 1 to {MOST_HOLES} holes")
        options = variant.options | {"holes": int(holes)}
        flags = Flags(database=self._site.store.path.absolute(), options=options)
        flags = replace(flags, contest=self._contest.only(*_BOTS_LIMITS))
        try:
            read_rules({}, 1 + len(names), changes=options)
        except InputError as error:  # An arena's rules may have too few cards for a larger table.
            raise Refusal(str(error)) from None
        if spec := self._site.spec:
            flags = flags.setting(**{key: getattr(spec.limits, key) for key in _BOTS_LIMITS})
        bots = [choices.rival_called(session, name) for name in names]
        return bots, flags.setting(trusted=self._is_trusting)

    @property
    def _is_trusting(self) -> bool:
        return self._site.trusted or bool(self._site.spec and self._site.spec.limits.trusted)

    # Playing

    async def _move(self, request: Request) -> Response:
        fields, id, site = await fields_of(request), request.path_params["id"], self._site
        async with self._locks.setdefault(id, asyncio.Lock()):
            position = await site.read(lambda session: self._position(session, id))
            turn = str(position.game.turn)
            if position.stored.finished:
                pass
            elif fields.get("move") == "leave":
                await site.write(lambda session: session.delete(_find(session, id)))
                await self.hosts.stop(id)
                return see_other(request, "/play", {})
            elif fields.get("turn", turn) == turn:
                await self._play(request, position, fields.get("move", ""))
        return see_other(request, f"/games/{id}", {"id": id})

    async def _play(self, request: Request, position: Position, move: str) -> None:
        """With no legal move, "" goes on: to the next hole, or to bots that were interrupted."""
        if move not in (position.moves or [""]):
            raise Refusal(f'"{move:.40}" cannot be played now')

        def save_move(session: Session) -> Position:
            game = _next_turn(session, position.game)
            if move:
                game.moves += position.hole.menu.find(position.moves[move])
            elif position.can_deal_next:
                game.holes_seen += 1
            return Position(game, position.stored)

        after = await self._site.write(save_move)
        if not after.needs_bots:
            return
        game = after.game
        reply = await self._ask_bots(request, game.id, game.moves, partial(self._resume, after))
        try:
            await self._site.write(partial(_save_reply, game, reply))
        except InputError:
            await self.hosts.stop(game.id)  # It is now ahead of the stored game.
            raise
        if reply.record:
            await self.hosts.stop(game.id)

    async def _ask_bots(
        self, request: Request, id: str, moves: bytes, load: Callable[[Session], Start]
    ) -> Reply:
        share = asyncio.Semaphore(MOST_BUSY_AN_ADDRESS)
        async with self._shares.setdefault(address_of(request), share):
            return await self.hosts.play(id, moves, partial(self._site.read, load))

    def _resume(self, position: Position, session: Session) -> Start:
        game = position.game
        if why := choices.why_stuck(session, position.stored):
            raise Conflict(why)
        # The bots are asked only right after a move of the person's.
        before = game.moves[: -actions.CODE_SIZE]
        return self._start_for(games.plan_of_game(session, game), before, games.faults_of(game))

    def _start_for(self, plan: Plan, moves: bytes, faults: list[Fault]) -> Start:
        """A game that was begun with --trust is not trusted by a server without it."""
        limits, format = replace(plan.limits, trusted=self._is_trusting), SingleMatch(plan)
        setup = Setup(plan.entrants, plan.rules, limits, locks.private_paths(self._site.store.path))
        return Start(setup, replace(format.spec_of(format.key()), initial_moves=moves), faults)


def _find(session: Session, id: str) -> Game:
    if game := games.game_with(session, id):
        return game
    raise NotFound("there is no such game. You have left it, or one of its bots was deleted")


def _next_turn(session: Session, as_read: Game) -> Game:
    """The game's row, to be changed. Another server may be using the same database."""
    game = _find(session, as_read.id)
    if game.turn != as_read.turn:
        raise Conflict("the game has moved on. Open it again")
    game.turn += 1
    return game


def _save_reply(as_read: Game, reply: Reply, session: Session) -> None:
    game = _next_turn(session, as_read)
    games.set_moves(game, reply.moves, reply.faults)
    if reply.record:
        games.finish_game(session, game, reply.record)


def _ids_in_cookie(request: Request) -> list[str]:
    """The games that this browser has started, newest first."""
    return list(filter(None, request.cookies.get(_COOKIE, "").split(".")))[:_MOST_IN_COOKIE]
