"""What a failed download means for its URL."""

import os
import ssl

import aiohttp
from aiohttp.http import HttpProcessingError
from scrapy import exceptions

from crawlerproj.engine.fetch.decompress import BrokenBody
from crawlerproj.engine.fetch.heads import InvalidHead
from crawlerproj.engine.fetch.resolver import AddressRefused
from crawlerproj.records import Fate, Reason, describe, failed, printable, skipped
from crawlerproj.socks import SocksError

UNKNOWN_ISSUER = (2, 20, 21)  # OpenSSL's codes for a chain that stops short of a root.
_SELF_SIGNED = (18, 19)
_OUT_OF_DATE = (9, 10)
_UNCHECKED = "--no-verify-tls skips the check"
_NOT_TLS = "the server doesn't speak TLS on this port; try http://"
_TOO_OLD = "the server has only TLS 1.1 or older, which browsers refuse too; try http://"
_HANDSHAKE_FAULTS = {
    "WRONG_VERSION_NUMBER": _NOT_TLS,
    "RECORD_LAYER_FAILURE": _NOT_TLS,
    "PACKET_LENGTH_TOO_LONG": _NOT_TLS,
    "UNSUPPORTED_PROTOCOL": _TOO_OLD,
    "TLSV1_ALERT_PROTOCOL_VERSION": _TOO_OLD,
    "SSLV3_ALERT_HANDSHAKE_FAILURE": (
        "the server shares no safe cipher with us, doesn't serve this name, or wants a client"
        " certificate; check the URL in a browser"
    ),
    "TLSV1_UNRECOGNIZED_NAME": "the server has no certificate for this name; check the URL's host",
    "TLSV13_ALERT_CERTIFICATE_REQUIRED": (
        "the server wants a client certificate; crawl through a proxy that presents one"
    ),
}


class NoIssuer(Exception):
    """A chain could not be completed. Says why, if that is for want of a download."""


class TooLarge(Exception):
    def __init__(self, max_bytes: int) -> None:
        super().__init__(f"more than {max_bytes:,} bytes")


class Abandoned(Exception):
    """The crawl stopped before this request left."""


# Of our own download handler, and of any that a project puts in its place.
_NETWORK_ERRORS = (
    *(OSError, UnicodeError, aiohttp.ClientError, HttpProcessingError, BrokenBody, Abandoned),
    *(exceptions.DownloadFailedError, exceptions.DownloadConnectionRefusedError),
    *(exceptions.CannotResolveHostError, exceptions.ResponseDataLossError),
    *(exceptions.DownloadCancelledError, InvalidHead),
)


def fate_of(error: BaseException) -> Fate:
    match error:
        case AddressRefused():
            return skipped(Reason.PRIVATE_ADDRESS, str(error))
        case exceptions.IgnoreRequest():
            return skipped(Reason.DROPPED, "by a downloader middleware")
        case TooLarge():
            return failed(Reason.TOO_LARGE, str(error))
        case TimeoutError() | exceptions.DownloadTimeoutError():
            return failed(Reason.TIMEOUT)
        case _ if cause := tls_error_in(error):
            return failed(Reason.TLS, printable(_tls_cause(cause)))
        case _ if isinstance(error, _NETWORK_ERRORS):
            return failed(Reason.CONNECTION, _connection_cause(error))
        case _:  # A fault in somebody's code, which another try would only repeat.
            return failed(Reason.PARSE_ERROR, f"a downloader component raised {describe(error)}")


def tls_error_in(error: BaseException) -> BaseException | None:
    """The TLS library's own error, if a download failed with one."""
    if isinstance(error, aiohttp.ClientSSLError | ssl.SSLError):
        return error.__cause__ or error
    # With TLS 1.3 a server refuses a client only after the handshake.
    is_refusal = getattr(error.__cause__, "reason", None) == "TLSV13_ALERT_CERTIFICATE_REQUIRED"
    return error.__cause__ if is_refusal else None


def _tls_cause(error: BaseException) -> str:
    """What is wrong, and what the user can do about it."""
    if not (message := getattr(error, "verify_message", None)):
        reason = getattr(error, "reason", None) or str(error)
        unknown = f"the handshake failed ({reason}); check the URL in a browser"
        return _HANDSHAKE_FAULTS.get(reason, unknown)
    message, code = message.rstrip("."), getattr(error, "verify_code", None)
    if no_issuer := getattr(error, "no_issuer", None):
        message = f"the issuer's certificate is missing and can't be fetched ({no_issuer})"
    elif code in UNKNOWN_ISSUER:
        message = "the certificate's issuer is unknown"
    if code in (*UNKNOWN_ISSUER, *_SELF_SIGNED):
        return f"{message}; name a trusted CA file in SSL_CERT_FILE, or {_UNCHECKED}"
    if code in _OUT_OF_DATE:
        return f"{message}; check this machine's clock, or {_UNCHECKED}"
    return f"{message}; {_UNCHECKED}"


def _connection_cause(error: BaseException) -> str:
    # The client's own messages can quote the request or the reply, and secrets with them.
    match error:
        case aiohttp.ClientHttpProxyError():
            return f"the proxy answered {error.status}"
        case aiohttp.ClientOSError(__cause__=SocksError() as refusal):
            return printable(str(refusal))
        case InvalidHead():
            return f"the reply is not valid HTTP: {error}"
        case aiohttp.ClientResponseError():
            return "the reply is not valid HTTP"
        case aiohttp.ClientProxyConnectionError():
            return f"the proxy at {error.host}:{error.port} can't be reached"
        case aiohttp.ClientConnectorDNSError():
            return f"no address found for {error.host}"
        case aiohttp.ClientConnectorError():
            cause = os.strerror(error.errno) if error.errno else "Connection failed"
            return f"{error.host}:{error.port}: {cause}"
        case aiohttp.ClientPayloadError() | BrokenBody():
            return "the body broke off, or could not be decompressed"
        case aiohttp.ServerDisconnectedError():
            return "the server hung up"
        case _:
            return describe(error)
