"""What a failed download means for its URL."""

import os
import ssl

import aiohttp
from aiohttp.http import HttpProcessingError
from scrapy import exceptions

from crawlerproj.engine.fetch.decompress import BrokenBody
from crawlerproj.engine.fetch.resolver import AddressRefused
from crawlerproj.records import Fate, Reason, describe, failed, printable, skipped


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
    exceptions.DownloadCancelledError,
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
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return failed(Reason.TLS, _tls_cause(error))
        case _ if isinstance(error, _NETWORK_ERRORS):
            return failed(Reason.CONNECTION, _connection_cause(error))
        case _:  # A fault in somebody's code, which another try would only repeat.
            return failed(Reason.PARSE_ERROR, f"a downloader component raised {describe(error)}")


def _tls_cause(error: BaseException) -> str:
    cause = error.__cause__ or error
    return printable(getattr(cause, "verify_message", None) or str(cause))


def _connection_cause(error: BaseException) -> str:
    # The client's own messages can quote the request or the reply, and secrets with them.
    match error:
        case aiohttp.ClientHttpProxyError():
            return f"the proxy answered {error.status}"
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
