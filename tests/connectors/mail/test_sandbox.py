import os
import select
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from connectors.mail import sandbox
from connectors.mail.sandbox import Failed, Sandbox
from tests.support.mail import eml, read


def test_a_child_is_used_again():
    box = Sandbox(60, 1000)
    assert box.run(os.getpid) == box.run(os.getpid) != os.getpid()


@pytest.mark.parametrize(
    ("seconds", "call", "cause"),
    [
        (0.2, (time.sleep, 60), "limits.parse_seconds"),
        (60, (os.abort,), "crashed"),
        (60, (bytearray, 2 << 30), "limits.parse_memory_mb"),
        (60, (int, "the sender's words"), r"^it is damaged \(ValueError\)$"),
    ],
)
def test_a_failing_parser_costs_one_call(seconds, call, cause):
    with pytest.raises(Failed, match=cause):
        Sandbox(seconds, 1000).run(*call)
    assert Sandbox(60, 1000).run(abs, -1) == 1


def test_a_mail_has_one_allowance_for_all_its_files():
    document = read(eml("Hello", files=[("a.csv", b"a,1\nb,2"), ("b.csv", b"c,3\nd,4")]), parse_seconds=1e-9)
    assert "limits.parse_seconds" in document.attachments[1].problem
    assert document.part("body").text == "Hello\n"


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: Sandbox(60, 1000).run(abs, -n), range(100))) == list(range(100))


def test_plain_mail_starts_no_child(monkeypatch):
    monkeypatch.delattr(sandbox, "_take")
    document = read(eml("500 pcs"))
    assert (document.part("body").text, document.problems) == ("500 pcs\n", [])


def test_a_child_does_not_see_our_settings(monkeypatch):
    sandbox.stop_idle()
    monkeypatch.setenv("QUOTEPROOF_MAILBOX__PASSWORD", "secret")
    assert Sandbox(60, 1000).run(os.getenv, "QUOTEPROOF_MAILBOX__PASSWORD") is None


def test_a_busy_child_ends_with_its_killed_parent(tmp_path):
    os.mkfifo(tmp_path / "alive")
    job = "import time; held = open('alive', 'w'); time.sleep(600)"
    script = f"from connectors.mail.sandbox import Sandbox; Sandbox(600, 1000).run(exec, {job!r}, {{}})"
    with subprocess.Popen([sys.executable, "-c", script]) as parent, (tmp_path / "alive").open() as alive:
        parent.kill()
        assert select.select([alive], [], [], 60)[0]
        assert alive.read() == ""
