"""TLS servers that browsers put up with are crawled, and verification is none the weaker."""

import datetime
import ssl
from contextlib import ExitStack, closing

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import dh, ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from support import Proxy, Reply, Site, page, redirect
from support.proxy import SocksProxy

from crawlerproj.tls import client_context


class Certificate:
    """That of an authority, or with `name="localhost"` of a site. It has no key identifiers."""

    def __init__(self, name, issuer=None, issuer_url=None, *, key=None, days=1, **odd):
        self.key = key or ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        issuer, now = issuer or self, datetime.datetime.now(datetime.UTC)
        is_authority = odd.get("is_authority", name != "localhost")
        builder = (
            x509.CertificateBuilder()
            .subject_name(self.name)
            .issuer_name(odd.get("issuer_name", issuer.name))
            .public_key(self.key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - datetime.timedelta(days=9))
            .not_valid_after(now + datetime.timedelta(days=days))
            .add_extension(x509.BasicConstraints(is_authority, None), critical=False)
        )
        if name == "localhost":
            names = [x509.DNSName(odd.get("host", name))]
            builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
        if issuer_url:
            access = x509.AccessDescription(
                AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(issuer_url)
            )
            builder = builder.add_extension(x509.AuthorityInformationAccess([access]), False)
        self.certificate = builder.sign(issuer.key, hashes.SHA256())
        self.der, self.pem = map(self.certificate.public_bytes, (Encoding.DER, Encoding.PEM))


@pytest.fixture
def root(crawl, tmp_path):
    """The only trusted authority. The strict checks of Python 3.13 would refuse it."""
    root = Certificate("root")
    (tmp_path / "root.pem").write_bytes(root.pem)
    crawl.env["SSL_CERT_FILE"] = str(tmp_path / "root.pem")
    return root


@pytest.fixture
def serve_tls(tmp_path):
    with ExitStack() as sites:

        def start(own, ciphers=None):
            key = own.key.private_bytes(
                Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            )
            (tmp_path / "site.pem").write_bytes(key + own.pem)
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tmp_path / "site.pem")
            if ciphers:
                context.maximum_version = ssl.TLSVersion.TLSv1_2
                context.set_ciphers(ciphers)
            site = sites.enter_context(closing(Site({}, "localhost", context)))
            site.routes["/"], site.context = page(f"Site {site.port}"), context
            return site

        yield start


def test_a_missing_intermediate_is_fetched_in_any_format(root, serve, serve_tls, crawl):
    files = serve({}, host="localhost")
    upper = Certificate("upper", root)
    lower = Certificate("lower", upper, files.url("/der"))
    bundle = pkcs7.serialize_certificates([root.certificate, upper.certificate], Encoding.DER)
    files.routes = {
        "/der": Reply(upper.der),
        "/pem": Reply(upper.pem),
        "/p7c": Reply(bundle),
        "/moved": redirect("/der"),
        "/lower": Reply(lower.der),
    }
    issuers = dict.fromkeys(files.routes, upper) | {"/lower": lower}
    sites = [serve_tls(Certificate("localhost", by, files.url(at))) for at, by in issuers.items()]

    result = crawl([site.url() for site in sites], cookies="secret=1", credential_hosts="localhost")

    assert sorted(result.urls) == sorted(site.url() for site in sites)
    assert sites[0].requests[-1].headers["Cookie"] == "secret=1"
    assert not any("Cookie" in request.headers for request in files.requests)


def test_a_fetched_certificate_is_never_trusted_for_itself(root, serve, serve_tls, crawl):
    files, stranger = serve({}), Certificate("stranger")
    issuers = {
        "/good": Certificate("good", root),
        "/root": stranger,
        "/orphan": Certificate("orphan", stranger),
        "/respelt": Certificate("twin", issuer_name=x509.Name.from_rfc4514_string("CN=TWIN")),
        "/forged": Certificate("forged", stranger, issuer_name=root.name),
        "/expired": Certificate("expired", root, days=-1),
        "/leaf": Certificate("leaf", root, is_authority=False),
        "/loop": Certificate("loop", stranger, files.url("/loop")),
    }
    files.routes = {at: Reply(issuer.der) for at, issuer in issuers.items()} | {"/junk": "<p>"}
    issuers |= dict.fromkeys(["/junk", "/gone"], Certificate("unseen", root))
    leaves = [Certificate("localhost", by, files.url(at)) for at, by in issuers.items()]
    leaves.append(Certificate("localhost", issuers["/good"], files.url("/good"), host="other.test"))
    good, *bad = map(serve_tls, leaves)

    result = crawl([site.url() for site in (good, *bad)])

    assert result.urls == [good.url()]
    assert {(result.fate(site.url()), len(site.requests)) for site in bad} == {("failed/tls", 0)}
    details = [result.rows[site.url()]["detail"] for site in bad]
    assert all("--no-verify-tls" in detail for detail in details)
    assert "SSL_CERT_FILE" in details[0]
    assert "can't be fetched (HTTP 404)" in details[-2]
    assert "Hostname mismatch" in details[-1]


def test_an_issuer_is_fetched_by_the_proxy_under_the_address_policy(root, serve, serve_tls, crawl):
    middle = Certificate("middle", root)
    private = serve({"/der": Reply(middle.der)})
    public = serve(
        {"/der": Reply(middle.der), "/in": redirect(private.url("/der"))}, host="ca.test"
    )
    urls = [public.url("/der"), private.url("/der"), public.url("/in")]
    sites = [serve_tls(Certificate("localhost", middle, url, host="site.test")) for url in urls]
    for site in sites:
        site.authority = f"site.test:{site.port}"
    good, *bad = seeds = [f"https://{site.authority}/" for site in sites]

    with closing(Proxy(*sites, public, private, user="ann", password="secret")) as proxy:
        result = crawl(seeds, proxy=proxy.url)

    assert (result.urls, private.requests) == ([good], [])
    assert all("127.0.0.1 is a loopback address" in result.rows[url]["detail"] for url in bad)


def test_an_issuer_has_its_own_proxy_when_the_page_has_none(root, serve, serve_tls, crawl):
    middle = Certificate("middle", root)
    files = serve({"/der": Reply(middle.der)}, host="localhost")
    site = serve_tls(Certificate("localhost", middle, files.url("/der")))

    with closing(Proxy(files, user="ann", password="secret")) as proxy:
        crawl.env |= {"http_proxy": proxy.url, "no_proxy": site.authority}
        result = crawl(site.url())

    assert (result.urls, set(proxy.forwarded)) == ([site.url()], {files.url("/der")})


def test_certificates_are_completed_and_checked_through_socks(root, serve, serve_tls, crawl):
    middle = Certificate("middle", root)
    files = serve({"/der": Reply(middle.der)}, host="localhost")
    good = serve_tls(Certificate("localhost", middle, files.url("/der")))
    bad = [serve_tls(Certificate("localhost", by, host="other.test")) for by in (root, None)]
    ports = [site.port for site in (files, good, *bad)]

    with closing(SocksProxy(*ports, user="ann", password="p%40 /sesame")) as proxy:
        result = crawl([site.url() for site in (good, *bad)], proxy=proxy.url)

    assert result.urls == [good.url()]
    assert {result.fate(site.url()) for site in bad} == {"failed/tls"}
    assert files.authority in proxy.forwarded


def test_old_ciphers_are_spoken_and_other_faults_explained(root, serve, serve_tls, crawl):
    own = Certificate("localhost", root, key=rsa.generate_private_key(65537, 2048))
    ciphers = ["AES128-GCM-SHA256", "AES256-SHA", "ECDHE-RSA-AES128-SHA"]
    old = [serve_tls(own, name).url() for name in ciphers]
    exclusive = serve_tls(own)
    exclusive.context.verify_mode = ssl.CERT_REQUIRED
    faults = {
        f"https://{serve({}).authority}/": "try http://",
        exclusive.url(): "wants a client certificate",
        serve_tls(own, "NULL-SHA256:@SECLEVEL=0").url(): "no safe cipher",
        serve_tls(Certificate("localhost", root, days=-1)).url(): "expired; check this machine's",
        serve_tls(Certificate("localhost")).url(): "SSL_CERT_FILE",
    }

    result = crawl([*old, *faults])

    assert sorted(result.urls) == sorted(old)
    for url, words in faults.items():
        assert words in result.rows[url]["detail"]


@pytest.mark.filterwarnings("ignore:Diffie-Hellman")
def test_a_weak_dh_key_is_avoided_and_never_accepted(root, serve_tls, crawl, tmp_path):
    if not any(cipher["name"].startswith("DHE") for cipher in client_context().get_ciphers()):
        pytest.skip("this OpenSSL has no DHE")
    weak = dh.DHParameterNumbers(p=2**1024 - 1093337, g=2).parameters()  # A safe prime.
    (tmp_path / "dh.pem").write_bytes(
        weak.parameter_bytes(Encoding.PEM, serialization.ParameterFormat.PKCS3)
    )
    own = Certificate("localhost", root, key=rsa.generate_private_key(65537, 2048))
    prefers, only = (serve_tls(own, f"DHE+AESGCM{more}:@SECLEVEL=0") for more in (":ECDHE", ""))
    for site in (prefers, only):
        site.context.load_dh_params(tmp_path / "dh.pem")

    result = crawl([prefers.url(), only.url()])

    assert (result.urls, result.fate(only.url())) == ([prefers.url()], "failed/tls")


def test_a_context_verifies_alike_on_every_python():
    context = client_context()

    assert (context.verify_mode, context.check_hostname) == (ssl.CERT_REQUIRED, True)
    assert context.minimum_version == ssl.TLSVersion.TLSv1_2
    assert not context.verify_flags & ssl.VERIFY_X509_STRICT
