"""Talks to an arena over HTTP, with the standard library alone."""

import contextlib
import http.client
import ipaddress
import json
import ssl
import urllib.request
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urljoin, urlsplit

from ninehole._join import JoinError

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_USER_AGENT = "ninehole"  # Some proxies refuse Python's own.
_NOT_RUNNING = "the arena behind it is not running. Try again soon, or tell its host"
_PROXY_REFUSALS = {
    401: "it asks for a password of its own, which only a browser can give. Use a browser, or "
    "ask the host to let /api/ through without it",
    413: "the upload is larger than it allows. Send less, or ask the host to raise its limit",
    502: _NOT_RUNNING,
    503: _NOT_RUNNING,
    504: "it stopped waiting for the arena. An upload may still be accepted, so look at "
    "My bot on the site before you send it again",
}


class Refused(JoinError):
    """The arena itself has answered, and says no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, exit_code=1 if status >= 500 else 2)
        self.status = status


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class ArenaClient:
    def __init__(self, typed: str) -> None:
        """The address of any of the arena's pages will do.

        With no scheme it is HTTPS, unless the arena is on this machine.
        """
        typed = typed.strip()
        try:
            parts = urlsplit(typed if "://" in typed else f"//{typed}")
            if parts.username is not None:
                raise JoinError("an arena's address cannot hold a name or a password", 2)
            if parts.scheme not in ("", "http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            examples = "golf.example.org or http://host:8000"
            raise JoinError(f'"{typed}" is not an address such as {examples}', 2) from None
        is_local = is_loopback(parts.hostname)
        self._scheme = parts.scheme or ("http" if is_local else "https")
        self._host = parts.netloc.lower()
        self.address = f"{self._scheme}://{self._host}"
        self.plain_address = f"http://{self._host}"
        proxies = urllib.request.ProxyHandler({} if is_local else None)
        self._opener = urllib.request.build_opener(proxies, _Redirects, _Connections)

    def call(
        self, path: str, body: bytes | None = None, token: str = "", timeout: float = 30
    ) -> dict[str, Any]:
        """With a `body`, it is a POST."""
        try:
            url = f"{self.address}/api/{path}"
            request = urllib.request.Request(url, body, {"User-Agent": _USER_AGENT})
            if token:
                request.add_unredirected_header("Authorization", f"Bearer {token}")
            try:
                with self._opener.open(request, timeout=timeout) as response:
                    return dict(json.load(response))
            except HTTPError as error:
                with error:
                    raise self._refusal(error, url) from None
        except (OSError, http.client.HTTPException) as error:
            why = self._why_unreachable(error)
            raise JoinError(f"cannot reach an arena at {self.address}: {why}") from None
        except (ValueError, TypeError, AttributeError):
            raise JoinError(f"{self.address} did not answer as an arena does") from None

    def _refusal(self, error: HTTPError, url: str) -> JoinError:
        if error.code < 400 and (location := error.headers["Location"]):
            target = urlsplit(urljoin(url, location))
            message = f"{self.address} redirects to {target.geturl()}, and nothing was sent there"
            if (other := f"{target.scheme}://{target.netloc}") != self.address:
                message += f". If that is the arena, use this address: {other}"
            return JoinError(message, 2)
        is_json = error.headers.get_content_type() == "application/json"
        if is_json and (problem := json.load(error).get("problem")):
            return Refused(problem, error.code)
        status, exit_code = f"{error.code} {error.reason}".strip(), 1 if error.code >= 500 else 2
        if why := _PROXY_REFUSALS.get(error.code):
            return JoinError(f"the proxy at {self.address} answered {status}: {why}", exit_code)
        return JoinError(f"{self.address} answered {status}, and not as an arena does", exit_code)

    def _why_unreachable(self, error: Exception) -> str:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"{cause.verify_message}. If you have its certificate, set SSL_CERT_FILE to it"
        was_connecting = isinstance(error, URLError)
        if self._scheme == "http":
            if isinstance(cause, ConnectionResetError | http.client.BadStatusLine):
                return f"{cause}. If it uses HTTPS, type https://{self._host}"
        elif was_connecting and isinstance(cause, ssl.SSLError | ConnectionError | TimeoutError):
            why = "it does not answer in HTTPS" if isinstance(cause, ssl.SSLError) else cause
            advice = f"If it uses plain HTTP, which is not encrypted, type {self.plain_address}"
            return f"{why}. {advice}"
        return str(cause)


class _Redirects(urllib.request.HTTPRedirectHandler):
    """No redirect is followed with a key or a token, or from HTTPS to plain HTTP."""

    def redirect_request(
        self, req: urllib.request.Request, fp: Any, code: int, msg: str, headers: Any, newurl: str
    ) -> urllib.request.Request | None:
        has_secret = req.data is not None or req.has_header("Authorization")
        if has_secret or urlsplit(newurl).scheme not in ("https", req.type):
            return None
        return super().redirect_request(req, fp, code, msg, headers, newurl)


class _Connection(http.client.HTTPConnection):
    """A proxy may refuse an upload and hang up before all is sent. Its answer can still be read."""

    def send(self, data: Any) -> None:
        if self.sock is None:
            self.connect()
        with contextlib.suppress(ConnectionError, ssl.SSLEOFError):
            super().send(data)


class _SecureConnection(_Connection, http.client.HTTPSConnection):
    pass


class _Connections(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
    def http_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_Connection, req)

    def https_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_SecureConnection, req)
