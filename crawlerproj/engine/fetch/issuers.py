"""Finds the intermediate certificates that a server left out, at the addresses in its own."""

import contextlib
import ssl
import warnings
from collections.abc import Awaitable, Callable, Iterator

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto

from crawlerproj.engine.fetch.errors import NoIssuer

_MOST_FETCHES = 5  # For one chain, as in Chromium.
_MOST_REMEMBERED = 1000
_UNREADABLE = (ValueError, x509.InvalidVersion, x509.DuplicateExtension)
_READERS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda data: [x509.load_der_x509_certificate(data)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
    pkcs7.load_pem_pkcs7_certificates,
)

Download = Callable[[str], Awaitable[bytes]]  # Raises `NoIssuer`.


class Issuers:
    def __init__(self) -> None:
        self._roots, paths = crypto.X509Store(), ssl.get_default_verify_paths()
        if paths.cafile or paths.capath:
            with contextlib.suppress(crypto.Error):  # `ssl` passes over a broken file too.
                self._roots.load_locations(paths.cafile, paths.capath)
        self._by_url: dict[str, list[x509.Certificate]] = {}

    async def complete(self, sent: list[bytes], download: Download) -> list[bytes]:
        """The certificates between a server's and a trusted root, in DER. Raises `NoIssuer`.

        What is fetched is trusted no more than what was sent: only a root can vouch for it.
        """
        chain = [certificate for data in sent for certificate in _certificates(data)]
        fetched: dict[str, list[x509.Certificate]] = {}
        failure = NoIssuer()
        while len(fetched) < _MOST_FETCHES:
            urls = (url for each in reversed(chain) for url in _issuer_urls(each))
            if not (url := next((url for url in urls if url not in fetched), None)):
                break
            try:
                fetched[url] = self._by_url.get(url) or _certificates(await download(url))
            except NoIssuer as error:
                fetched[url], failure = [], error
            chain += fetched[url]
            if path := self._path_to_root(chain):
                if len(self._by_url) < _MOST_REMEMBERED:
                    self._by_url |= {u: c for u, c in fetched.items() if set(c) & set(path)}
                return [certificate.public_bytes(Encoding.DER) for certificate in path]
        raise failure

    def _path_to_root(self, chain: list[x509.Certificate]) -> list[x509.Certificate]:
        try:
            leaf, *untrusted = map(crypto.X509.from_cryptography, chain)
            path = crypto.X509StoreContext(self._roots, leaf, untrusted).get_verified_chain()
        except (crypto.X509StoreContextError, crypto.Error):
            return []
        return [certificate.to_cryptography() for certificate in path[1:-1]]


def _certificates(data: bytes) -> list[x509.Certificate]:
    for read in _READERS:
        with (
            contextlib.suppress(UnsupportedAlgorithm, *_UNREADABLE),
            warnings.catch_warnings(action="ignore"),
        ):
            return read(data)
    return []


def _issuer_urls(certificate: x509.Certificate) -> Iterator[str]:
    with contextlib.suppress(x509.ExtensionNotFound, x509.UnsupportedGeneralNameType, *_UNREADABLE):
        found = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
        for access in found.value:
            is_url = isinstance(access.access_location, x509.UniformResourceIdentifier)
            if is_url and access.access_method == AuthorityInformationAccessOID.CA_ISSUERS:
                url = access.access_location.value
                if url.lower().startswith("http://"):
                    yield url
