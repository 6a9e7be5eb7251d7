"""Ten times the mail, each size in a process of its own so that its peak memory is its own."""

import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from statistics import mean

from agent.service import intake, processing
from tests.bench import Figure, seconds
from tests.support import inbox
from tests.support.records import open_desk

FEW = 300


def many_senders(number):
    return inbox.request(number)


def one_sender(number):
    return inbox.request(number, sender="ines@buyer.example")


def one_thread(number):
    return inbox.revision(number, of=1, quantity=200, reply_to=number - 1) if number > 1 else inbox.request(1)


def ingest(folder, make, total):
    with open_desk(folder) as desk:
        inbox.read(desk, inbox.request(0))
        mails = ((f"{number}.eml", make(number)) for number in range(1, total + 1))
        took = seconds(lambda: (intake.store_mails(desk, mails), processing.drain(desk)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        assert not {"waiting", "failed"} & set(inbox.states(desk))
    return took, peak


def measure(folder):
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1) as pool:
        for make in (many_senders, one_sender, one_thread):
            name = make.__name__.replace("_", " ")
            sizes = enumerate([FEW, FEW, 10 * FEW, FEW, FEW])
            runs = [pool.submit(ingest, folder / f"{name}{turn}", make, size).result() for turn, size in sizes]
            # A short run is at the mercy of the moment, so it is the mean of two before the long one and two after.
            many = runs.pop(2)
            few = [mean(column) for column in zip(*runs, strict=True)]
            took = f"{many[0]:.1f} s / {few[0]:.1f} s"
            yield Figure(f"Time for {10 * FEW:,} mails to {FEW}, {name}", took, many[0] / few[0], 12)
            yield Figure(f"Peak memory in MB, {name}", f"{few[1]:.0f} MB for {FEW}", many[1], 300)
