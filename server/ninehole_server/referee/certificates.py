"""The certificate and the private key of a public port, as PEM text."""

import ssl
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from ninehole._invitation import PINNED_NAME
from ninehole_server.util.errors import InputError, describe


def generate() -> tuple[str, str]:
    """Clients trust the certificate by its hash. Its dates are wide, to suit any wrong clock."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, PINNED_NAME)])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(datetime(2000, 1, 1, tzinfo=UTC))
        .not_valid_after(datetime(2200, 1, 1, tzinfo=UTC))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(PINNED_NAME)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, layout, serialization.NoEncryption())
    return certificate.public_bytes(pem).decode(), private.decode()


def read(certificate: Path | None, key: Path | None) -> tuple[str, str]:
    if certificate is None or key is None:
        raise InputError("give both --tls-cert and --tls-key, or neither")
    try:
        pair = certificate.read_text("ascii"), key.read_text("ascii")
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
        public_key = x509.load_pem_x509_certificate(pair[0].encode()).public_key()
    except (ssl.SSLError, ValueError, UnsupportedAlgorithm):
        raise InputError(
            f"{certificate} and {key} are not a PEM certificate and its key, with no password"
        ) from None
    except OSError as error:
        raise InputError(describe(error)) from None
    if kind := _unusable_kind(public_key):
        raise InputError(
            f"{key}: gRPC cannot use a key of the kind {kind}. "
            "Get a certificate for an RSA key, or for an ECDSA key on the curve P-256 or P-384"
        )
    return pair


def _unusable_kind(key: object) -> str:
    """With such a key, gRPC would open the port and then drop every connection."""
    if isinstance(key, ec.EllipticCurvePublicKey):
        usable = isinstance(key.curve, ec.SECP256R1 | ec.SECP384R1)
        return "" if usable else f"ECDSA {key.curve.name}"
    return "" if isinstance(key, rsa.RSAPublicKey) else type(key).__name__.removesuffix("PublicKey")
