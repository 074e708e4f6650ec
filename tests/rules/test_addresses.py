"""Which addresses may be contacted, and which hosts get credentials. Nothing here connects."""

import pytest

from crawlerproj.rules.addresses import AddressPolicy, Kind, kind_of, literal_kind
from crawlerproj.rules.credentials import CredentialHosts

ADDRESSES = {
    Kind.PUBLIC: "8.8.8.8 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808",
    Kind.LOOPBACK: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 ::1 :: ::ffff:127.0.0.1 2002:7f00:1::",
    Kind.PRIVATE: "10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 224.0.0.1 fd00::1 fec0::1 ::a00:1",
    Kind.LINK_LOCAL: "169.254.0.1 fe80::1 fe80::1%eth0 ::ffff:169.254.0.1 64:ff9b::a9fe:1",
}


@pytest.mark.parametrize(
    ("address", "kind"), [(one, kind) for kind, many in ADDRESSES.items() for one in many.split()]
)
def test_an_address_has_the_kind_of_what_it_reaches(address, kind):
    assert kind_of(address) is kind


def test_a_name_has_no_kind_until_it_is_resolved():
    assert literal_kind("localhost") is None
    assert literal_kind("::1") is Kind.LOOPBACK


@pytest.mark.parametrize("seed", Kind)
def test_by_default_a_seed_opens_only_its_own_kind(seed):
    policy = AddressPolicy(None)
    policy.add_seed(seed)
    assert set(filter(policy.permits, Kind)) == {Kind.PUBLIC, seed}


@pytest.mark.parametrize(("allow", "opened"), [(True, set(Kind)), (False, {Kind.PUBLIC})])
def test_allow_private_overrides_the_seeds(allow, opened):
    policy = AddressPolicy(allow)
    policy.add_seed(Kind.LOOPBACK)
    assert set(filter(policy.permits, Kind)) == opened


@pytest.mark.parametrize(
    ("named", "url", "trusted"),
    [
        ([], "https://example.com/a", True),
        ([], "https://www.example.com/", True),
        ([], "http://example.com/", False),
        ([], "https://api.example.com/", False),
        ([], "https://example.com:8443/", False),
        (["api.test"], "https://example.com/", False),
        (["api.test"], "https://api.test:8443/", True),
        (["api.test"], "http://api.test/", False),
        (["api.test:443"], "https://api.test/", True),
        (["api.test:443"], "https://api.test:8443/", False),
    ],
)
def test_credentials_go_only_to_their_hosts_and_never_down_to_http(named, url, trusted):
    assert CredentialHosts("https://example.com/", named).trusts(url) is trusted
