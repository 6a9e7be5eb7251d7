"""What the IMAP and SMTP connections share: verified TLS, and faults put in plain words."""

import socket
import ssl
from pathlib import Path

from config.errors import ServiceError


class Fault(ServiceError):
    """A failure of a mail server or a sign-in, with what the user can do about it."""

    def __init__(self, message: str, mend: str, *, permanent: bool = False) -> None:
        super().__init__(message, permanent=permanent)
        self.mend = mend


class Untrusted(Fault):
    """The server's certificate could not be verified."""


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file and ca_file.expanduser())
    except OSError as error:
        message = f"Cannot read certificates from {ca_file}: {error.strerror}."
        raise Untrusted(
            message, "Point ca_file at your authority's certificate, in PEM form.", permanent=True
        ) from error


def one_line(said: object) -> str:
    """A server's words, safe to print."""
    text = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:300].rstrip(".")


def connection_fault(address: tuple[str, int], error: Exception) -> Fault:
    host, port = address
    pairing = "Check that port and security belong together: tls for 993 and 465, starttls for 143 and 587."
    match error:
        case ssl.SSLCertVerificationError():
            message = f"The certificate of {host} is not trusted: {one_line(error.verify_message)}."
            mend = "Use the host name that is on the certificate. For a private authority, set ca_file."
            return Untrusted(message, mend, permanent=True)
        case ssl.SSLError(reason="WRONG_VERSION_NUMBER" | "RECORD_LAYER_FAILURE"):
            return Fault(f"{host}:{port} does not speak TLS.", pairing, permanent=True)
        case socket.gaierror() | UnicodeError():
            return Fault(f"The host name {host} was not found.", "Check the spelling of host, and the network.")
        case ConnectionRefusedError():
            return Fault(f"{host}:{port} refused the connection.", "Check host and port, and that the server runs.")
        case TimeoutError():
            return Fault(f"{host}:{port} did not answer in time.", f"{pairing} Then check the firewall.")
    return Fault(f"The connection to {host}:{port} failed: {one_line(error)}.", f"Check the network. {pairing}")
