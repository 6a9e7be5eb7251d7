"""The second reader: small trained models that judge the scanner. They add no value and clear no doubt."""

from config.weights import BUSINESS, DOUBT
from rules.analysis import Analysis, View
from rules.classify.verdict import Verdict, held
from rules.record import OTHER, Flag, Proposal, Result
from rules.trained import bags, dissent
from rules.trained.model import model_for
from rules.trained.spare import leave_out

__all__ = ["judge", "leave_out", "reconsider"]

_DOUBTFUL = 0.8
_LIKELY_BUSINESS = 0.4  # Less than even, since a lost mail costs more than a held one.
_FEWEST_TOKENS = 7  # Of fewer, the classifier only says how common business mail is.
_DOUBT = "The sender may be unsure of something here, or may be changing it."


def reconsider(analysis: Analysis, verdict: Verdict) -> Verdict:
    """Holds a mail that would be ignored only because no word list knows its wording."""
    if verdict.kind != OTHER or verdict.hold or verdict.intent != "office":
        return verdict
    said = sum(len(sentence.tokens) for sentence in bags.spoken(analysis.scan))
    if said < _FEWEST_TOKENS and not analysis.document.attachments:
        return verdict
    model = model_for(analysis.scan, BUSINESS)
    if model and model.chance(bags.of_mail(analysis)) >= _LIKELY_BUSINESS:
        return held("rfq", "request", "This reads like a request or other business, but it does not say so.")
    return verdict


def judge(view: View, proposal: Proposal, result: Result) -> None:
    scan = view.scan
    tagger, doubter = model_for(scan, view.schema.kind), model_for(scan, DOUBT)
    if not (tagger and doubter):
        return
    if not any(flag.holds for flag in result.flags):
        doubtful = (each for each in bags.spoken(scan) if doubter.chance(bags.bag(each.text)) >= _DOUBTFUL)
        if sentence := next(doubtful, None):
            result.flags.append(Flag.at(scan.document, sentence.span, "sender_unsure", _DOUBT))
    dissent.compare(view, tagger, proposal, result)
