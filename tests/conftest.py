"""Fixtures for every test. pytest puts this folder on the path, so `support` can be imported.

The folders that mirror the packages have no `__init__.py`, which would make top-level packages of
names such as `inputs`. So no two test files in them may have the same name.
"""

import os
import ssl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NoReturn

import pytest
import trustme
from hypothesis import settings
from support import Crawler, Route, Site
from support.model_server import ModelServer
from support.postgres import Postgres, find_postgres

from crawlerproj.browser.finding import find_chromium, install_command

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def certificate_authority() -> trustme.CA:
    return trustme.CA()


@pytest.fixture(scope="session")
def chromium() -> str:
    """The browser's path. Without one the test is skipped, except in CI, where it fails."""
    return find_chromium(None) or _lacking(f"Chromium is not installed: {install_command()}")


@pytest.fixture(scope="session")
def postgres_programs() -> Path:
    return find_postgres() or _lacking("PostgreSQL is not installed: apt-get install postgresql")


@pytest.fixture(scope="session")
def postgres(postgres_programs: Path) -> Iterator[Postgres]:
    with closing(Postgres(postgres_programs)) as server:
        yield server


def _lacking(reason: str) -> NoReturn:
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture
def serve(certificate_authority: trustme.CA) -> Iterator[Callable[..., Site]]:
    """`serve(routes)` starts a site on a port of its own, which makes it another host.

    `host="localhost"` gives it another name too. Other loopback addresses don't exist on macOS.
    With `tls=True` it has a certificate for `certified_as`, by default its own name.
    """
    with ExitStack() as sites:

        def start(
            routes: dict[str, Route],
            *,
            host: str = "127.0.0.1",
            tls: bool = False,
            certified_as: str | None = None,
        ) -> Site:
            context = None
            if tls:
                context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
                certificate_authority.issue_cert(certified_as or host).configure_cert(context)
            return sites.enter_context(closing(Site(routes, host, context)))

        yield start


@pytest.fixture
def serve_model() -> Iterator[Callable[..., ModelServer]]:
    """`serve_model(script)` starts an OpenAI-compatible endpoint."""
    with ExitStack() as servers:
        yield lambda *args, **kwargs: servers.enter_context(closing(ModelServer(*args, **kwargs)))


@pytest.fixture
def crawl(tmp_path: Path) -> Iterator[Crawler]:
    with closing(Crawler(tmp_path)) as crawler:
        yield crawler


@pytest.fixture
def trusted_certificates(crawl: Crawler, certificate_authority: trustme.CA, tmp_path: Path) -> None:
    """Make the test's crawls trust the certificates of its sites."""
    bundle = tmp_path / "authority.pem"
    certificate_authority.cert_pem.write_to_path(bundle)
    crawl.env["SSL_CERT_FILE"] = str(bundle)
