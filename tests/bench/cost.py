"""What a mail costs, against the floor: mail-parser, a bare six-node LangGraph call and a durable SQLite commit."""

import logging
import sqlite3
from contextlib import ExitStack, closing
from itertools import count, islice, pairwise
from pathlib import Path
from typing import TypedDict

import mailparser
from langgraph.graph import END, START, StateGraph

from tests.bench import Figure, medians
from tests.support import inbox
from tests.support.records import open_desk

BATCH, ROUNDS = 50, 15
CORPUS = Path(__file__).parents[1] / "corpus" / "inbox"


class State(TypedDict):
    raw: bytes


def bare_graph():
    graph = StateGraph(State)
    names = [f"node{number}" for number in range(6)]
    for name in names:
        graph.add_node(name, lambda state: None)
    for before, after in pairwise([START, *names, END]):
        graph.add_edge(before, after)
    return graph.compile()


def measure(folder):
    logging.getLogger("mailparser").setLevel(logging.ERROR)
    with ExitStack() as stack:
        graph = bare_graph()
        plain = stack.enter_context(closing(sqlite3.connect(folder / "floor.db")))
        plain.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE mail (raw BLOB)")

        def floor(mails):
            for raw in mails:
                mailparser.parse_from_bytes(raw)
                graph.invoke({"raw": raw})
                with plain:
                    plain.execute("INSERT INTO mail VALUES (?)", [raw])

        desk = stack.enter_context(open_desk(folder))
        # Every mail differs, so no cache of whole texts or lines can answer for the reader.
        fresh = (inbox.request(number, quantity=100 + number % 800) for number in count())
        batches = iter([list(islice(fresh, BATCH)) for _ in range(4 * (ROUNDS + 1))])
        base, together, singly, flow = medians(
            ROUNDS,
            lambda: floor(next(batches)),
            lambda: inbox.read(desk, *next(batches)),
            lambda: [inbox.read(desk, raw) for raw in next(batches)],
            lambda: [desk.flow.run(raw, "mail.eml") for raw in next(batches)],
        )
        assert set(inbox.states(desk)) == {"verified"}

        def figure(what, ours, base, mails, at_most=None):
            return Figure(what, f"{ours / mails * 1e3:.1f} ms / {base / mails * 1e3:.1f} ms", ours / base, at_most)

        yield figure(f"A short RFQ, stored and read, to the floor ({BATCH} in a poll)", together, base, BATCH, 3)
        yield figure("The same, alone in its poll", singly, base, BATCH)
        yield figure("The flow's share of it", flow, base, BATCH)

        corpus = [file.read_bytes() for file in sorted(CORPUS.glob("*.eml"))]
        desks = iter([stack.enter_context(open_desk(folder / str(number))) for number in range(4)])
        base, ours = medians(3, lambda: floor(corpus), lambda: inbox.read(next(desks), *corpus))
        yield figure(
            f"The {len(corpus)} labelled mails with their attachments, to their floor", ours, base, len(corpus)
        )
