"""Joining an arena, submitting to it, challenging its bots, and an entrant's own page."""

import secrets
import time
from dataclasses import replace

from sqlmodel import Session
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ninehole._packing import MAX_UPLOAD
from ninehole_server.arena import accounts, challenges, submissions
from ninehole_server.arena.checking import Checker
from ninehole_server.arena.ladder import deadline_of, is_frozen
from ninehole_server.arena.moving_in import allowed_versions
from ninehole_server.arena.refusals import Forbidden, NotSignedIn, Refusal, TooLarge, TooMany
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.ratings.ladder import LadderRow, Version
from ninehole_server.runner.advice import is_about_software
from ninehole_server.store.arena_tables import Account
from ninehole_server.store.arenas import require_arena, submissions_of
from ninehole_server.store.authors import authors_in
from ninehole_server.store.challenges import challenges_by
from ninehole_server.store.counting import played_in
from ninehole_server.store.logs import log_of
from ninehole_server.store.tables import Tournament
from ninehole_server.views.audiences import with_errors
from ninehole_server.views.bots import challenge_document, submission_document
from ninehole_server.views.ladders import arena_document, arena_ladder, row_document
from ninehole_server.views.reports import Document, log_document, timestamp
from ninehole_server.views.weeks import weeks_document
from ninehole_server.views.workbench import review_document
from ninehole_server.web.bots import review_of
from ninehole_server.web.guards import UPLOAD_LIMIT, UPLOAD_SECONDS, RateLimit, time_limit
from ninehole_server.web.site import Page, Site, fields_of, routes, see_other

MOST_WAITING = 30  # Uploads that are being received or checked.
_COOKIE, _COOKIE_SECONDS = "ninehole_token", 365 * 86_400
_SUBMISSIONS_SHOWN, _CHALLENGES_SHOWN = 20, 10


class EntrantPages:
    def __init__(self, site: Site, spec: ArenaSpec) -> None:
        self._site, self._spec = site, spec
        self._guesses = RateLimit(10, 10, "wrong keys")
        self._joins = RateLimit(100, 60, "new entrants from one address")
        self._checker = Checker(spec, site.store.path)
        self._waiting: set[int | None] = set()
        self.routes: list[Route] = [
            *site.pages("/me", self._own_page),
            *routes("/join", self._join, "POST"),
            *routes("/sign-out", self._sign_out, "POST"),
            *routes("/submissions", self._submit, "POST"),
            *routes("/challenges", self._challenge, "POST"),
            *routes("/me/version", self._choose_version, "POST"),
        ]

    def _own_page(self, site: Site, session: Session, request: Request) -> Page:
        token = _token_in(session, request)
        if request.url.path == "/me" and not accounts.account_with(session, token):
            return Page("site/join.html", {"arena": arena_document(session)})
        account = accounts.signed_in(session, token)
        name, version = authors_in(session).name_of(account.author_id), account.version_id
        last_round = played_in(session, version, True, Tournament.format == "arena")
        log = last_round and log_of(session, with_errors(session, last_round[0]), last_round[1])
        reviewed = review_of(site, session, version)
        ladder = arena_ladder(session, running=True, also=account)
        rows = {row.version.number: row for row in ladder.showing(name).rows}
        for each in allowed_versions(session, account.author_id, self._spec.settings):
            unrated = LadderRow(
                Version(name, each.number),
                current=False,
                rank=None,
                matches=0,
                rating=None,
                provisional=False,
            )
            rows.setdefault(each.number, unrated)
        document = {
            "name": name,
            "arena": ladder.arena,
            "paused": account.paused,
            "banned": account.banned,
            **_deadline_fields(session, account),
            "versions": [
                row_document(row) | {"plays": row.current}
                for _, row in sorted(rows.items(), reverse=True)
            ],
            "tournaments": weeks_document(session, account.author_id),
            "submissions": [
                submission_document(session, account, each)
                for each in submissions_of(session, account, _SUBMISSIONS_SHOWN)
            ],
            "challenges": [
                challenge_document(session, account, each)
                for each in challenges_by(session, account.author_id, _CHALLENGES_SHOWN)
            ],
            "log": log and log_document(log),
            "review": reviewed and review_document(*reviewed),
        }
        return Page("site/me.html", document, {"own_log": log, "summary": reviewed and reviewed[1]})

    async def _join(self, request: Request) -> Response:
        """A `token` signs in. So does a `key` that is a token. The join key makes an account."""
        fields, site = await fields_of(request), self._site
        token, is_new = fields.get("token", fields.get("key", "")).strip(), False
        own_cookies = await site.read(lambda session: _own_cookies(session, request))
        name = await site.read(lambda s: _name_of(s, accounts.account_with(s, token)))
        if name is None and "token" in fields:
            raise NotSignedIn("that token is not valid here")
        if name is None:
            self._require_join_key(request, token)
            name, token = await site.write(lambda s: self._add(s, request, fields.get("name", "")))
            is_new = True
        document = {"name": name, "token": token}
        if is_new:
            response = site.respond(request, Page("site/joined.html", document))
        else:
            response = see_other(request, "/me", document)
        is_secure = request.url.scheme == "https"
        cookie = next(iter(own_cookies), f"{_COOKIE}_{secrets.token_hex(4)}")
        response.set_cookie(cookie, token, _COOKIE_SECONDS, httponly=True, secure=is_secure)
        return response

    def _add(self, session: Session, request: Request, name: str) -> tuple[str | None, str]:
        """Joins are counted within the write, so that several at once cannot pass the limit."""
        self._joins.require_room(request)
        if is_frozen(require_arena(session)):
            raise Forbidden("the deadline has passed, so nobody can join")
        account, token = accounts.join(session, name)
        self._joins.note(request)
        return _name_of(session, account), token

    def _require_join_key(self, request: Request, key: str) -> None:
        self._guesses.require_room(request)
        right = self._spec.settings.join_key
        if not (right and secrets.compare_digest(key.encode(errors="replace"), right.encode())):
            self._guesses.note(request)
            raise Forbidden(f"that is not {'the join key, or ' * bool(right)}a token of this arena")

    async def _sign_out(self, request: Request) -> Response:
        response = see_other(request, "/", {})
        for cookie in await self._site.read(lambda session: _own_cookies(session, request)):
            response.delete_cookie(cookie)
        return response

    async def _submit(self, request: Request) -> Response:
        site = self._site

        def admit(session: Session) -> str:
            submissions.require_may_submit(
                session, account, self._spec.settings.submissions_per_hour
            )
            return authors_in(session).name_of(account.author_id)

        def record(session: Session) -> Document:
            account = _signed_in(session, request)  # The host may since have revoked it.
            submission = submissions.record(session, account, checked, sent_at)
            document = submission_document(session, account, submission)
            return document | _deadline_fields(session, account)

        account = await site.read(lambda session: _signed_in(session, request))
        if account.id in self._waiting:
            raise TooMany("your last upload is still being checked")
        if len(self._waiting) == MOST_WAITING:
            raise TooMany(f"{MOST_WAITING} uploads are waiting, which is the limit. Try again soon")
        self._waiting.add(account.id)
        try:
            name = await site.read(admit)  # Only now is the last upload sure to be counted.
            file_name, content = await _file_in(request)
            sent_at = time.time()
            checked = await self._checker.check(name, file_name, content)
            if checked.problem and is_about_software(checked.problem):
                see = f"What this arena has is listed at {request.base_url}software"
                checked = replace(checked, problem=f"{checked.problem}\n{see}")
            return see_other(request, "/me", await site.write(record))
        finally:
            self._waiting.remove(account.id)

    async def _challenge(self, request: Request) -> Response:
        fields = await fields_of(request)
        rival = fields.get("bot", ""), fields.get("version", "")

        def challenge(session: Session) -> Document:
            account = _signed_in(session, request)
            duel = challenges.challenge(session, self._spec, account, *rival)
            return challenge_document(session, account, duel)

        await self._site.read(lambda s: _signed_in(s, request))  # A stranger gets no turn to write.
        return see_other(request, "/me#challenges", await self._site.write(challenge))

    async def _choose_version(self, request: Request) -> Response:
        number = (await fields_of(request)).get("version", "")

        def choose(session: Session) -> None:
            account = _signed_in(session, request)
            submissions.choose_version(session, account, number, self._spec.settings)

        await self._site.read(lambda s: _signed_in(s, request))  # A stranger gets no turn to write.
        await self._site.write(choose)
        return see_other(request, "/me", {"version": int(number)})


def _deadline_fields(session: Session, account: Account) -> Document:
    arena = require_arena(session)
    deadline = deadline_of(arena, account)
    return {"deadline": deadline and timestamp(deadline), "frozen": is_frozen(arena, account)}


def _name_of(session: Session, account: Account | None) -> str | None:
    return authors_in(session).name_of(account.author_id) if account else None


def _signed_in(session: Session, request: Request) -> Account:
    return accounts.signed_in(session, _token_in(session, request))


def _token_in(session: Session, request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":  # A proxy that asks for a password sends its own `Basic`.
        return token
    return next(iter(_own_cookies(session, request).values()), "")


def _own_cookies(session: Session, request: Request) -> dict[str, str]:
    """A browser sends its cookies to every port of a host, so some may be for another arena.

    Each has a random ending to its name, so that it does not replace another arena's.
    """
    return {
        name: token
        for name, token in request.cookies.items()
        if name.startswith(_COOKIE) and accounts.account_with(session, token)
    }


async def _file_in(request: Request) -> tuple[str, bytes]:
    with time_limit(UPLOAD_SECONDS, "the upload"):
        name, content = await _receive_file(request)
    if len(content) > MAX_UPLOAD:
        raise TooLarge(UPLOAD_LIMIT)
    return submissions.plain_file_name(name), content


async def _receive_file(request: Request) -> tuple[str, bytes]:
    """A form's `bot`, or else the whole body, with its name in the address as `file`."""
    if "file" in request.query_params:
        return request.query_params["file"], await request.body()
    async with request.form(max_files=1, max_fields=5) as form:
        if not isinstance(file := form.get("bot"), UploadFile):
            raise Refusal("choose a file to upload")
        return file.filename or "", await file.read()
