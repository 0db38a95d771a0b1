"""Why a request to an arena is refused. The server gives each kind its HTTP status."""

from ninehole_server.util.errors import InputError


class Refusal(InputError):
    status = 400


class NotSignedIn(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class TooMany(Refusal):
    status = 429


class Unavailable(Refusal):
    """The request was in order, and may work later. The host is told of it too."""

    status = 503
