"""What stands between strangers and the pages."""

import time
from collections import OrderedDict
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ninehole._submit import MAX_UPLOAD
from ninehole_server.arena.refusals import Forbidden, Refusal, TooLarge, TooMany
from ninehole_server.util.text import count

_MOST_ADDRESSES = 10_000
_FORM_BYTES = 16 << 10
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",  # The rest of the policy is in each page.
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Refuses a wrong `Host`, a form from another site, and a body that is too large."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        """With no `hosts`, any name will do."""
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            if scope["type"] == "http":
                self._check(Request(scope))
        except Refusal as refusal:
            response = JSONResponse({"problem": str(refusal)}, refusal.status)
            await response(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    def _check(self, request: Request) -> None:
        headers, host = request.headers, request.headers.get("host", "")
        if self._hosts is not None and _name_in(host) not in self._hosts:
            raise Refusal(
                "this server does not answer to that name. Its host can add --advertise NAME"
            )
        if request.method in ("GET", "HEAD"):
            return
        # Browsers send one of these with every form. Any other client has no cookie to misuse.
        if site := headers.get("sec-fetch-site"):
            is_ours = site in ("same-origin", "none")
        else:
            is_ours = headers.get("origin", f"://{host}").partition("://")[2] == host
        if not is_ours:
            raise Forbidden("a form may be sent only from this site's own pages")
        if "transfer-encoding" in headers:
            raise Refusal("send the body with its Content-Length")
        is_upload, size = (
            request.url.path.endswith("/submissions"),
            int(headers.get("content-length", 0)),
        )
        if size > _FORM_BYTES + MAX_UPLOAD * is_upload:
            limit = (
                f"an upload is {MAX_UPLOAD >> 20} MiB"
                if is_upload
                else f"a form is {_FORM_BYTES >> 10} KiB"
            )
            raise TooLarge(f"the limit for {limit}")


def _name_in(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


class RateLimit:
    """How often one address may do something. It is forgotten when the server stops."""

    def __init__(self, most: int, minutes: int, what: str) -> None:
        self._most, self._seconds = most, 60 * minutes
        self._rule = f"the limit is {most} {what} in {minutes} minutes"
        self._times: OrderedDict[str, list[float]] = OrderedDict()

    def require_room(self, request: Request) -> None:
        times = self._times.get(address_of(request), [])
        if len(times) == self._most and (wait := times[0] + self._seconds - time.monotonic()) > 0:
            raise TooMany(f"{self._rule}. Try again in {count(int(wait // 60) + 1, 'minute')}")

    def note(self, request: Request) -> None:
        times = self._times.pop(address := address_of(request), [])
        self._times[address] = [*times, time.monotonic()][-self._most :]
        if len(self._times) > _MOST_ADDRESSES:
            self._times.popitem(last=False)


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""
