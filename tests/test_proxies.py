"""Which proxy the environment gives a URL."""

import os

import pytest

from crawlerproj.errors import UsageError
from crawlerproj.proxies import Proxies
from crawlerproj.socks import settings_of

PROXY = "http://proxy.test:3128"


@pytest.fixture
def proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

    def under(given=None, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return Proxies(given)

    return under


def test_a_schemes_own_variable_comes_before_all_proxy(proxies):
    chosen = proxies(ALL_PROXY="socks5://socks.test", https_proxy="proxy.test:3128")

    assert chosen.for_url("https://a.test/") == PROXY
    assert chosen.for_url("http://a.test/") == "socks5://socks.test:1080"


def test_the_option_has_no_exceptions(proxies):
    assert proxies(PROXY, no_proxy="*", all_proxy="?").for_url("http://a.test/") == PROXY


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("a.test", "http://www.a.test./", "http://aa.test/"),
        (".A.test", "http://a.test/", "http://a.test.org/"),
        ("b.test, *.a.test", "http://x.a.test/", "http://c.test/"),
        ("a.test:8080", "http://a.test:8080/", "http://a.test/"),
        ("a.test:443", "https://a.test/", "http://a.test/"),
        ("10.0.0.0/8", "http://10.9.8.7:81/", "http://11.0.0.1/"),
        ("10.0.0.1", "http://10.0.0.1/", "http://110.0.0.1/"),
        ("10.0.0.1:81", "http://10.0.0.1:81/", "http://10.0.0.1/"),
        ("::1", "http://[::1]:81/", "http://[::2]/"),
        ("[::1]:81", "http://[::1]:81/", "http://[::1]/"),
        ("fd00::/8 b.test", "http://[fd12::1]/", "http://10.0.0.1/"),
    ],
)
def test_no_proxy_names_domains_addresses_ranges_and_ports(proxies, no_proxy, direct, proxied):
    chosen = proxies(all_proxy=PROXY, no_proxy=no_proxy)

    assert (chosen.for_url(direct), chosen.for_url(proxied)) == (None, PROXY)


def test_a_socks_login_that_cannot_be_sent_is_refused(proxies):
    with pytest.raises(UsageError, match="must be ASCII"):
        proxies(all_proxy="socks5://me:s%C3%A9same@proxy.test")


def test_a_variable_that_names_no_proxy_is_refused_without_its_password(proxies):
    with pytest.raises(UsageError, match="all_proxy: only http") as raised:
        proxies(all_proxy="gopher://me:opensesame@proxy.test")

    assert "opensesame" not in str(raised.value)


@pytest.mark.parametrize(
    ("scheme", "version", "remote_names"),
    [("socks", 5, True), ("socks5h", 5, True), ("socks4", 4, False), ("socks4a", 4, True)],
)
def test_each_spelling_of_socks_is_understood(scheme, version, remote_names):
    assert settings_of(f"{scheme}://p.test:44") == (f"socks{version}://p.test:44", remote_names)
