"""Runs the built-in reader, or the checks alone, on a mail made for one test.

The second reader is off, or a test of a rule could pass because the trained models held the mail.
"""

from functools import cache

from agent.flow import Flow
from config.settings import Settings
from rules.record import Proposal
from tests.support.flow import mail


@cache
def _flow():
    return Flow(Settings(desk={"second_reader": False}))


def extract(body="", subject="Request for quotation", **options):
    return _flow().run(mail(body, subject, **options), "mail.eml").result


def lines(result):
    """Each item as (its code or else its name, its quantity)."""
    return [(item["part_number"].value or item["product"].value, item["quantity"].normalized) for item in result.items]


def _pairs(values):
    """A value alone is its own quote."""
    pairs = {name: (given, given) if isinstance(given, str) else given for name, given in values.items()}
    return {name: {"value": value, "quote": quote} for name, (value, quote) in pairs.items()}


def check(body, *items, kind="rfq", mail_options=None, **fields):
    proposal = Proposal.model_validate({"kind": kind, "fields": _pairs(fields), "items": list(map(_pairs, items))})
    return _flow().verify(mail(body, "Hello", **(mail_options or {})), "mail.eml", [proposal])[0]


def verdict(field):
    return field.status.value, *field.reasons
