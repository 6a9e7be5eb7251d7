"""What a mail is for. Ordinary office mail is ignored; where business is possible, a person decides."""

from rules.analysis import Analysis
from rules.classify.headers import by_headers
from rules.classify.intents import Intents
from rules.classify.notices import plain_notice, possible_notice
from rules.classify.requests import OFFICE, Request
from rules.classify.verdict import Verdict
from rules.record import OTHER
from rules.thread import amends

__all__ = ["Verdict", "by_headers", "classify"]

_BUILT_IN = ("rfq", "shipping", "invoice")


def _users_own(analysis: Analysis, intents: Intents) -> Verdict | None:
    kinds = [kind for kind in analysis.schemas if kind not in _BUILT_IN and intents[kind]]
    best = max(kinds, key=intents.weight, default=None)
    return Verdict(best, best) if best and (best in intents.titled or intents[best] >= intents["request"]) else None


def classify(analysis: Analysis, follows: str | None = None) -> Verdict:
    """`follows` is the kind of the stored mail that this one answers, if any."""
    intents = Intents(analysis)
    if verdict := _users_own(analysis, intents) or plain_notice(analysis, intents):
        return verdict
    verdict = Request(analysis, intents, follows).verdict()
    if follows and follows != OTHER:
        if verdict.intent == "withdrawal":
            return Verdict(follows, "withdrawal", verdict.hold)
        if verdict.kind == OTHER and verdict.intent in ("office", "chaser") and amends(analysis.document):
            return Verdict(follows, "request")
    unexplained = verdict == OFFICE or (verdict.unsure and not intents["request"] and not intents["interest"])
    if unexplained and not intents["office"]:
        return possible_notice(analysis, intents, follows) or verdict
    return verdict
