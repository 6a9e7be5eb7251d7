import os
import random
import signal
import threading
from functools import partial

import pytest

from storage.claims import MAX_ATTEMPTS
from tests.support.faults import die_at_step, die_in_a_poll, die_on, limit_files_to, sweep_soon
from tests.support.inbox import careful_reader, states, stored
from tests.support.model import ScriptedModel
from tests.support.program import Program, until

KILLS = int(os.environ.get("FAULT_KILLS", 6))


def test_kill_9_at_random_points(site):
    chance = random.Random(7)
    endings = []
    for _ in range(KILLS):
        site.send(rounds=1)
        with Program("run", "--once", env=site.env, prepare=partial(die_at_step, chance.randint(20, 300))) as program:
            endings.append(program.end())
    assert set(endings) <= {0, -signal.SIGKILL}
    assert endings.count(-signal.SIGKILL) >= KILLS / 2
    assert site.run_once().status == 0
    site.check()


def test_a_mail_that_kills_the_process_is_set_aside_and_takes_no_other_with_it(site):
    site.send(rounds=1)
    endings = []
    with ScriptedModel(careful_reader) as model:
        for _ in range(MAX_ATTEMPTS + 1):
            with Program("run", "--once", env=site.env | model.env(), prepare=partial(die_on, b"HX-1001")) as program:
                endings.append(program.end())
    assert endings == [-signal.SIGKILL] * MAX_ATTEMPTS + [1]
    assert states(site.desk) == ["verified", "failed", "verified", "review", "ignored"]
    assert "stopped 5 times" in stored(site.desk)[1][0].cause


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(("room", "stored_read"), [(60_000, (0, 0)), (200_000, (30, 0)), (700_000, (30, 30))])
def test_a_full_disk(site, room, stored_read):
    """The room runs out in the poll, in the reading, or in the pushing."""
    site.send(rounds=6, padding=b"X-Padding: " + b"x" * 900 + b"\n")
    site.desk.close()
    with Program("run", "--once", env=site.env, prepare=partial(limit_files_to, room)) as program:
        assert program.end() == 1
    assert "cannot be used" in program.log
    assert '"trace"' not in program.log
    assert (len(stored(site.desk)), sum(bool(record) for _, record, _ in stored(site.desk))) == stored_read
    assert len(site.keys) < 18
    assert site.run_once().status == 0
    site.check()


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_one_of_three_workers_killed(site):
    """Each worker is caught in a model call, so the one that dies has a mail in hand."""
    go_on = threading.Event()
    site.send(rounds=4)
    with ScriptedModel(lambda call: go_on.wait(300) and careful_reader(call)) as model:
        env = site.env | model.env() | {"QUOTEPROOF_MODEL__CONCURRENCY": "1"}
        with Program("worker", env=env) as one, Program("worker", env=env) as two, Program("worker", env=env) as three:
            until(lambda: len(model.requests) == 3)
            assert one.end(signal.SIGKILL) == -signal.SIGKILL
            go_on.set()
            until(site.finished)
            site.send(rounds=1)
            until(lambda: len(site.keys) == 15 and site.finished())
            assert [two.end(signal.SIGTERM), three.end(signal.SIGTERM)] == [0, 0]
    assert len(model.requests) == 20 + 1
    site.check()


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_worker_killed_in_a_poll_does_not_keep_its_mailbox_locked(site):
    site.send(rounds=1)
    with Program("worker", env=site.env, prepare=die_in_a_poll) as first:
        assert first.end() == -signal.SIGKILL
    with Program("worker", env=site.env, prepare=sweep_soon) as second:
        until(site.finished)
        assert "Took over poll" in second.log
    site.check()
