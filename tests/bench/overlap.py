"""Model calls at once, against a scripted server that takes a second for each answer."""

from agent.service import processing
from tests.bench import Figure, seconds
from tests.support import inbox
from tests.support.model import ScriptedModel
from tests.support.records import open_desk

AT_ONCE, MAILS = 16, 480


def measure(folder):
    for name, sender in (("many senders", None), ("one sender", "ines@buyer.example")):
        with ScriptedModel(inbox.careful_reader) as model:
            with open_desk(folder / name, model=model.settings(concurrency=AT_ONCE)) as desk:
                inbox.read(desk, inbox.request(0))
                inbox.deliver(desk, *(inbox.request(number, sender=sender) for number in range(1, MAILS + 1)))
                model.delay = 1
                rate = MAILS / seconds(lambda: processing.drain(desk))
                assert set(inbox.states(desk)) == {"verified"}
            assert (len(model.requests), model.most_at_once) == (MAILS + 1, AT_ONCE)
        what = f"Share of the ideal rate with {AT_ONCE} model calls at once, {name}"
        yield Figure(what, f"{rate:.1f} mails/s", rate / AT_ONCE, at_least=0.9)
