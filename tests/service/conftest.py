import uuid
from contextlib import ExitStack, closing

import pytest
from support import Site
from support.service import Receiver, Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One for all the tests that need no flags of their own. It may reach loopback."""
    with closing(Service(tmp_path_factory.mktemp("service"))) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture
def api(service):
    """A client with a workspace to itself."""
    return service.new_client(uuid.uuid4().hex)


@pytest.fixture
def start_service(tmp_path):
    """`start_service(*flags, allow_private=True)`, for a test that needs its own."""
    with ExitStack() as services:
        yield lambda *flags, **more: services.enter_context(
            closing(Service(tmp_path, *flags, **more))
        )


@pytest.fixture(scope="session")
def nowhere():
    """A site with no pages, for jobs that are never meant to run."""
    with closing(Site({})) as site:
        yield site


@pytest.fixture(scope="session")
def busy_service(tmp_path_factory, nowhere):
    """Its only permit is taken, so its jobs stay queued."""
    with closing(Service(tmp_path_factory.mktemp("busy"), "--max-running", 1)) as running:
        running.block(nowhere)
        yield running
        assert "Traceback" not in running.log


@pytest.fixture
def desk(busy_service):
    """A client of the busy service, with a workspace to itself."""
    return busy_service.new_client(uuid.uuid4().hex)


@pytest.fixture
def receiver():
    with closing(Receiver()) as endpoint:
        yield endpoint
