"""Runs the service under uvicorn until it is told to stop."""

import logging
import socket
import warnings

import uvicorn
from filelock import FileLock, Timeout

from crawlerproj.errors import UsageError
from crawlerproj.service.background import logger
from crawlerproj.service.components import Service
from crawlerproj.service.http.app import create_app
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import Store

_SHUTDOWN_TIMEOUT = 5


def serve(settings: Settings, host: str, port: int) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    # A crawl's own lines name clients' URLs, and its report has all that they say.
    logging.getLogger("crawlerproj").setLevel(logging.ERROR)
    logger.setLevel(logging.INFO)
    # Python checks a client's regex too, and warns of sets such as [[:alpha:]] that RE2 knows.
    warnings.filterwarnings("ignore", "Possible (nested )?set", FutureWarning)
    Store(settings.data).close()
    try:
        with FileLock(settings.data / "service.lock", blocking=False):
            _serve(Service(settings), _listen(host, port))
    except Timeout:
        raise UsageError(f"Another service is using {settings.data}.") from None


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise UsageError(f"Can't listen on {host}, port {port}: {error}.") from None


def _serve(service: Service, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    logger.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    if not service.store.keys.list_all():
        logger.info("Make a first key: crawlerproj keys create --data %s", service.settings.data)
    config = uvicorn.Config(
        create_app(service),
        log_config=None,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT,
    )
    uvicorn.Server(config).run([listener])
