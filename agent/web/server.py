"""Serves the pages, alone or beside the service."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn

from agent.service.desk import Desk
from agent.web.app import build
from config.errors import ServiceError

log = logging.getLogger(__name__)


@contextmanager
def serve_in_thread(desk: Desk) -> Iterator[str]:
    """Yields the address of the pages. A port that is taken is an error at once."""
    web = desk.settings.web
    try:
        family = socket.AF_INET6 if ":" in web.host else socket.AF_INET
        listener = socket.create_server((web.host, web.port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise ServiceError(f"Cannot serve the pages on {web.host} port {web.port}: {cause}.") from error
    with listener:
        url = web.model_copy(update={"port": listener.getsockname()[1]}).url
        # No access log: addresses hold what people search for.
        quiet = uvicorn.Config(
            build(desk),
            log_config=None,
            log_level="warning",
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=5,
        )
        server = uvicorn.Server(quiet)
        thread = Thread(target=server.run, args=([listener],), name="web", daemon=True)
        thread.start()
        try:
            log.info("The review pages are at %s", url)
            yield url
        finally:
            server.should_exit = True
            thread.join()
