"""Talks to an arena over HTTP, with the standard library alone."""

import http.client
import json
import ssl
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from ninehole._join import JoinError

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


class Refused(JoinError):
    """The arena has answered, and says no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, exit_code=1 if status >= 500 else 2)
        self.status = status


class ArenaClient:
    def __init__(self, typed: str) -> None:
        """The address of any of the arena's pages will do."""
        try:
            parts = urlsplit(typed.strip() if "://" in typed else f"http://{typed.strip()}")
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise JoinError(f'"{typed}" is not an address such as http://host:8000', 2) from None
        self.address = f"{parts.scheme}://{parts.netloc.lower()}"
        proxies = urllib.request.ProxyHandler({} if parts.hostname in LOOPBACK_NAMES else None)
        self._opener = urllib.request.build_opener(proxies)

    def call(
        self, path: str, body: bytes | None = None, token: str = "", timeout: float = 30
    ) -> dict[str, Any]:
        """With a `body`, it is a POST."""
        try:
            request = urllib.request.Request(f"{self.address}/api/{path}", body)
            if token:
                request.add_unredirected_header("Authorization", f"Bearer {token}")
            try:
                with self._opener.open(request, timeout=timeout) as response:
                    return dict(json.load(response))
            except urllib.error.HTTPError as error:
                with error:
                    is_ours = error.headers.get_content_type() == "application/json"
                    problem = json.load(error).get("problem") if is_ours else None
                raise Refused(problem or f"{self.address} answered: {error}", error.code) from None
        except (OSError, http.client.HTTPException) as error:
            why = getattr(error, "reason", error)
            if isinstance(why, ssl.SSLCertVerificationError):
                why = f"{why.verify_message}. If you have its certificate, set SSL_CERT_FILE to it"
            raise JoinError(f"cannot reach an arena at {self.address}: {why}") from None
        except (ValueError, TypeError, AttributeError):
            raise JoinError(f"{self.address} did not answer as an arena does") from None
