"""Playing in the browser. A game lives in the server, so a reload finds it as it was."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any

import anyio
import anyio.to_thread
from sqlmodel import Session
from starlette.requests import Request
from starlette.responses import Response

from ninehole.rules.options import Rules
from ninehole.rules.presets import PRESETS
from ninehole_server.arena.refusals import Conflict, NotFound, Refusal, TooMany
from ninehole_server.config.flags import Flags
from ninehole_server.judge.values import usual_judge
from ninehole_server.model.bots import SAMPLES, BotVersion
from ninehole_server.store.arenas import playing_versions
from ninehole_server.store.authors import authors_in
from ninehole_server.store.counting import usual_versions
from ninehole_server.store.tournaments import find_tournament
from ninehole_server.store.versions import load_version
from ninehole_server.util.children import Child
from ninehole_server.views.workbench import review_document
from ninehole_server.web.game_host import Turn, host_for_parent
from ninehole_server.web.guards import RateLimit, address_of
from ninehole_server.web.site import Page, Site, fields_of, routes, see_other
from ninehole_server.workbench.reviews import review_stored

MOST_GAMES, MOST_AN_ADDRESS = 8, 4
IDLE_MINUTES = 15
MOST_HOLES = 18
_ARENAS_LIMITS = "move_time", "time_bank", "start_time", "memory_limit", "trusted"
_MOST_RIVALS, _MOST_KEPT, _MOST_OFFERED = 3, 200, 1000


@dataclass
class _Game:
    child: Child
    address: str
    turn: Turn | None = None
    """It is `None` until the bots have started."""
    number: int = 0
    """Of the turn. A form carries it, so that a second click does not play a second move."""
    is_open: bool = True
    touched: float = field(default_factory=time.monotonic)
    lock: anyio.Lock = field(default_factory=anyio.Lock)


class GamePages:
    def __init__(self, site: Site) -> None:
        self._site, self._games = site, dict[str, _Game]()
        self._starts = RateLimit(60, 60, "games from one address")
        self.routes = [
            *site.pages("/play", self._choices_page),
            *routes("/games", self._start, "POST"),
            *site.pages("/games/{id}", self._game_page),
            *routes("/games/{id}", self._move, "POST"),
        ]

    async def end_idle_games(self, seconds: float | None = None) -> None:
        seconds = 60 * IDLE_MINUTES if seconds is None else seconds
        for id, game in list(self._games.items()):
            if game.is_open and time.monotonic() - game.touched >= seconds:
                await self._end(id)

    def _choices_page(self, site: Site, session: Session, request: Request) -> Page:
        document = {"bots": [*SAMPLES, *self._stored_bots(session)], "presets": list(PRESETS)}
        return Page(
            "site/play.html",
            document,
            {"most_holes": MOST_HOLES, "usual": request.query_params.get("bot", "greedy")},
        )

    def _stored_bots(self, session: Session) -> dict[str, int | None]:
        """By name, the id of the version to play: the current one."""
        if self._site.arena_name:
            ids = {a.author_id: a.version_id for a, _, _ in playing_versions(session) if a.may_play}
        else:
            ids = {key: v.id for key, v in usual_versions(session).items() if v.launch["entry"]}
        found = sorted((authors_in(session).name_of(key), id) for key, id in ids.items())
        return {name: id for name, id in found[:_MOST_OFFERED] if name not in SAMPLES}

    def _rivals(self, session: Session, names: list[str]) -> list[str | BotVersion]:
        stored = self._stored_bots(session)
        if unknown := [name for name in names if name not in (*SAMPLES, *stored)]:
            raise NotFound(f'no bot is called "{unknown[0]:.100}"')
        return [load_version(session, stored[name]) if name in stored else name for name in names]

    async def _start(self, request: Request) -> Response:
        fields, address = await fields_of(request), address_of(request)
        names = list(filter(None, (fields.get(f"bot{n + 1}") for n in range(_MOST_RIVALS))))
        preset, holes = fields.get("rules", "six"), fields.get("holes", "")
        if not names or preset not in PRESETS:
            raise Refusal("choose at least one bot, and one of the presets")
        if holes not in ("", *map(str, range(1, MOST_HOLES + 1))):
            raise Refusal(f"a game has 1 to {MOST_HOLES} holes")
        bots = await self._site.read(lambda session: self._rivals(session, names))
        self._starts.require_room(request)
        others = [game.address for game in self._games.values() if game.is_open]
        if len(others) >= MOST_GAMES or others.count(address) >= MOST_AN_ADDRESS:
            raise TooMany(
                f"the limit is {MOST_GAMES} games at once, and {MOST_AN_ADDRESS} from one address. "
                f"A game ends when it is left, or after {IDLE_MINUTES} minutes with no move"
            )
        self._starts.note(request)
        options = {"holes": int(holes or min(MOST_HOLES, Rules.preset(preset).holes))}
        flags = Flags(database=self._site.store.path.absolute(), preset=preset, options=options)
        if spec := self._site.spec:
            flags = flags.setting(**{key: getattr(spec.limits, key) for key in _ARENAS_LIMITS})
        id = secrets.token_urlsafe(16)
        self._games[id] = _Game(Child(host_for_parent), address)
        for old in [old for old, game in self._games.items() if not game.is_open][:-_MOST_KEPT]:
            del self._games[old]
        order = bots, flags.setting(trusted=self._site.trusted), spec is not None
        await self._await_turn(id, order)
        return see_other(request, f"/games/{id}", {"id": id})

    async def _move(self, request: Request) -> Response:
        fields, id = await fields_of(request), request.path_params["id"]
        game, move = self._find(id), fields.get("move", "")
        if move == "leave":
            await self._end(id)
            return see_other(request, "/play", {})
        async with game.lock:
            if (
                game.turn
                and game.is_open
                and fields.get("turn", str(game.number)) == str(game.number)
            ):
                if move not in (game.turn.table["moves"] or [""]):
                    raise Refusal(f'"{move:.40}" cannot be played now')
                await self._await_turn(id, move)
        return see_other(request, f"/games/{id}", {"id": id})

    async def _await_turn(self, id: str, message: object) -> None:
        """The message is sent from a thread, as large bots fill the pipe."""
        game = self._find(id)
        game.touched = time.monotonic()
        await anyio.to_thread.run_sync(game.child.send, message)
        turn: Turn | Refusal | None = await anyio.to_thread.run_sync(
            game.child.receive, abandon_on_cancel=True
        )
        if not isinstance(turn, Turn):
            await self._end(id)
            raise turn or Conflict("the game has ended")
        game.turn, game.number, game.is_open = turn, game.number + 1, not turn.table["match"]
        if not game.is_open:
            await anyio.to_thread.run_sync(game.child.close)

    async def _end(self, id: str) -> None:
        if game := self._games.pop(id, None):
            await anyio.to_thread.run_sync(game.child.close)

    def _find(self, id: str) -> _Game:
        if id not in self._games:
            raise NotFound(
                f"there is no such game. One ends after {IDLE_MINUTES} minutes with no move"
            )
        return self._games[id]

    def _game_page(self, site: Site, session: Session, request: Request) -> Page:
        game, asked = self._find(id := request.path_params["id"]), request.query_params
        number, turn, summary = game.number, game.turn, None
        assert turn  # Its id is given out only after its first turn.
        document: dict[str, Any] = turn.table | {"id": id, "turn": number, "review": None}
        document["hint"] = turn.hint if "hint" in asked else None
        if tournament := turn.table["tournament"]:
            stored = find_tournament(session, tournament)
            if judge := usual_judge(stored.rules, stored.seats):
                summary = site.remembered(
                    ("game", id), lambda: review_stored(session, stored, stored.names[0], 1, judge)
                )
                document["review"] = review_document(stored, summary)
        return Page(
            "site/game.html", document, {"summary": summary, "chosen": asked.get("chosen", "")}
        )
