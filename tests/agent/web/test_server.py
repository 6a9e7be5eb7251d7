import httpx
import pytest

from agent.web import serve_in_thread
from config.errors import ServiceError


def test_pages_are_served_on_loopback_until_the_block_ends_and_a_taken_port_is_named(desk):
    desk.settings.web.port = 0
    with serve_in_thread(desk) as url:
        assert url.startswith("http://127.0.0.1:")
        assert httpx.get(f"{url}/health", trust_env=False).json() == {"ok": True}
        desk.settings.web.port = port = httpx.URL(url).port
        with pytest.raises(ServiceError, match=f"port {port}: Address already in use"), serve_in_thread(desk):
            pass
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"{url}/health", trust_env=False)
