import uuid
from contextlib import ExitStack, closing

import pytest
from support.service import Service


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
