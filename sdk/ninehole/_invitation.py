"""The line that a host sends to a contestant or a spectator, and the TLS channel that it opens."""

import base64
import hashlib
import re
import socket
import ssl
from typing import NamedTuple

import grpc

from ninehole import _wire

PINNED_NAME = "ninehole"
_FORM = re.compile(r"ninehole://([\w-]+)@([\w.-]+|\[[\da-fA-F:.]+\]):(\d{1,5})/([\w-]*)", re.ASCII)
_OPTIONS: list[tuple[str, int | str]] = [
    *_wire.CHANNEL_OPTIONS,
    *_wire.KEEPALIVE,
    ("grpc.use_local_subchannel_pool", 1),  # Or a new channel would inherit an old one's back-off.
]


class Refused(Exception):
    """Trying again would not help."""


class Unreachable(Exception):
    """The host may come back."""


class Invitation(NamedTuple):
    """With no `pin`, the host's certificate must be one that the system trusts."""

    token: str
    address: str
    pin: str

    @classmethod
    def parse(cls, text: str) -> "Invitation":
        found = _FORM.search(text)
        if not found or int(found[3]) > 65535 or len(found[4]) not in (0, 43):
            raise ValueError("that is not a whole invitation: ninehole://TOKEN@HOST:PORT/PIN")
        return cls(found[1], f"{found[2]}:{found[3]}", found[4])

    def __str__(self) -> str:
        return f"ninehole://{self.token}@{self.address}/{self.pin}"

    def connect(self) -> grpc.Channel:
        """The certificate is fetched and checked first, as gRPC would not say what was wrong."""
        context = ssl.create_default_context()
        trusted, options = self._fetch_certificate(context), _OPTIONS.copy()
        if not self.pin:  # Left to itself, gRPC may use roots of its own, and not the system's.
            trusted += "".join(map(ssl.DER_cert_to_PEM_cert, context.get_ca_certs(True)))
        elif pin_of(trusted) == self.pin:
            options.append(("grpc.ssl_target_name_override", PINNED_NAME))
        else:
            raise Refused(f"the certificate at {self.address} is not the one in the invitation")
        credentials = grpc.ssl_channel_credentials(trusted.encode())
        return grpc.secure_channel(self.address, credentials, options)

    def _fetch_certificate(self, context: ssl.SSLContext) -> str:
        context.set_alpn_protocols(["h2"])
        if self.pin:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        host, _, port = self.address.rpartition(":")
        try:
            with (
                socket.create_connection((host.strip("[]"), int(port)), timeout=10) as plain,
                context.wrap_socket(plain, server_hostname=host.strip("[]")) as secure,
            ):
                return ssl.DER_cert_to_PEM_cert(secure.getpeercert(binary_form=True) or b"")
        except ssl.SSLCertVerificationError as error:
            why = error.verify_message
            raise Refused(f"the certificate at {self.address} is not trusted: {why}") from None
        except (OSError, UnicodeError) as error:
            why = getattr(error, "strerror", None) or str(error)
            raise Unreachable(f"no host answers at {self.address}: {why}") from None


def pin_of(certificate: str) -> str:
    digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
