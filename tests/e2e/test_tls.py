"""Certificates are verified unless the user says otherwise."""

import pytest
from support import library


def test_an_unknown_authority_is_refused_until_verify_tls_is_off(serve, crawl):
    site = serve(library(1), host="localhost", tls=True)

    verified = crawl(site.url())

    assert (verified.exit, verified.fate(site.url()), site.requests) == (1, "failed/tls", [])
    assert "Traceback" not in verified.output
    assert crawl(site.url(), verify_tls=False).paths == ["/", "/books/1"]


@pytest.mark.usefixtures("trusted_certificates")
def test_a_trusted_certificate_must_also_name_the_host(serve, crawl):
    genuine = serve(library(1), host="localhost", tls=True)
    misnamed = serve(library(1), host="localhost", tls=True, certified_as="other.test")

    result = crawl([genuine.url(), misnamed.url()])

    assert result.urls == genuine.urls("/", "/books/1")
    assert result.fate(misnamed.url()) == "failed/tls"
