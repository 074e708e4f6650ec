"""Headers and cookies go only where they belong."""

import pytest
from support import library, page, redirect

CREDENTIALS = {"headers": {"X-Api-Key": "key-opensesame"}, "cookies": {"login": "jar-opensesame"}}


def secrets_sent_to(site):
    sent = "".join(str(request.headers) for request in site.requests)
    return {secret for secret in ("key-opensesame", "jar-opensesame") if secret in sent}


@pytest.mark.usefixtures("trusted_certificates")
def test_credentials_never_travel_over_http_when_the_seed_is_https(serve, crawl):
    plain = serve({"*": lambda request: page(request.path)}, host="localhost")
    routes = {"/": page("Home", plain.url("/linked"), "/out"), "/out": redirect(plain.url("/led"))}
    secure = serve(routes, host="localhost", tls=True)

    crawl(secure.url(), domain="localhost", credential_hosts=["localhost"], **CREDENTIALS)

    assert len(secrets_sent_to(secure)) == 2
    assert sorted(plain.fetched) == ["/led", "/linked"]
    assert secrets_sent_to(plain) == set()


def test_credential_hosts_replaces_the_seeds_host(serve, crawl):
    named = serve({"/": page("Members")}, host="localhost")
    seed = serve({"/": page("Home")})

    result = crawl([seed.url(), named.url()], credential_hosts=["localhost"], **CREDENTIALS)

    assert (len(secrets_sent_to(seed)), len(secrets_sent_to(named))) == (0, 2)
    assert result.files_containing("opensesame") == []
    assert "opensesame" not in result.output


def test_scrapys_debug_log_shows_no_credentials(serve, crawl):
    site = serve(library(1))

    result = crawl.scrapy(site.url(), "-L", "DEBUG", headers='{"X-Api-Key": "key-opensesame"}')

    assert secrets_sent_to(site) == {"key-opensesame"}
    assert "opensesame" not in result.output


def test_the_user_agent_is_sent_with_every_request(serve, crawl):
    site = serve(library(1))

    crawl(site.url(), user_agent="docs-mirror/2.0")

    assert [request.headers["User-Agent"] for request in site.requests] == ["docs-mirror/2.0"] * 3
