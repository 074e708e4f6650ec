"""Chooses each server's TLS context, and a better one if a browser's handshake would have held."""

import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

from crawlerproj.engine.fetch.errors import UNKNOWN_ISSUER, NoIssuer, tls_error_in
from crawlerproj.tls import BROWSER_CIPHERS, client_context, system_verifies

if TYPE_CHECKING:
    from crawlerproj.engine.fetch.issuers import Download, Issuers

_WEAK_DH = ("DH_KEY_TOO_SMALL", "BAD_DH_VALUE", "MODULUS_TOO_SMALL")


class _ChainKeeper(ssl.SSLObject):
    """Puts the certificates that the server sent on the error that refuses them."""

    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            # The public method came with Python 3.13, and fails if the chain is empty.
            chain = vars(self)["_sslobj"].get_unverified_chain() or ()
            vars(error)["sent"] = [ssl.PEM_cert_to_DER_cert(each.public_bytes()) for each in chain]
            raise


class Handshakes:
    def __init__(self, *, verify: bool, is_needed_soon: bool) -> None:
        self._verify = verify
        self._make_usual: Callable[[], ssl.SSLContext] = self._new_context
        if is_needed_soon:  # The authorities then load while the crawl starts and looks up names.
            thread = ThreadPoolExecutor(1)
            self._make_usual = thread.submit(self._new_context).result
            thread.shutdown(wait=False)
        self._special: dict[str, ssl.SSLContext] = {}  # By host and port.

    def context_for(self, server: str) -> ssl.SSLContext:
        return self._special.get(server) or self._usual

    async def adapt(self, server: str, error: Exception, download: "Download") -> bool:
        """Whether a handshake that failed is worth another try, with the server's new context."""
        cause = tls_error_in(error)
        if getattr(cause, "reason", None) in _WEAK_DH:
            self._special.setdefault(server, self._without_dhe)
            return True
        if getattr(cause, "verify_code", None) not in UNKNOWN_ISSUER or not hasattr(cause, "sent"):
            return False
        try:
            intermediates = await self._issuers.complete(vars(cause)["sent"], download)
        except NoIssuer as failure:
            vars(cause)["no_issuer"] = str(failure)
            return False
        self._completing.load_verify_locations(cadata=b"".join(intermediates))
        self._special[server] = self._completing
        return True

    @cached_property
    def _usual(self) -> ssl.SSLContext:
        return self._make_usual()

    def _new_context(self) -> ssl.SSLContext:
        context = client_context(verify=self._verify)
        if not system_verifies():  # Such a system completes chains by itself.
            context.sslobject_class = _ChainKeeper
        return context

    @cached_property
    def _without_dhe(self) -> ssl.SSLContext:
        """Browsers offer no DHE, so a server that prefers it with a weak key has other ciphers."""
        return self._like_a_browser()

    @cached_property
    def _completing(self) -> ssl.SSLContext:
        """Holds fetched intermediates. None is an anchor: each chain must still reach a root."""
        context = self._like_a_browser()
        context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    def _like_a_browser(self) -> ssl.SSLContext:
        context = self._new_context()
        context.set_ciphers(BROWSER_CIPHERS)
        return context

    @cached_property
    def _issuers(self) -> "Issuers":
        from crawlerproj.engine.fetch.issuers import Issuers

        return Issuers()
