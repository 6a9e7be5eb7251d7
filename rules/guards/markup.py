"""Planted text that is syntax, not prose: chat tokens, a closed fence, data that poses as a reader's answer."""

import base64
import re
from collections.abc import Iterator

from rules.guards.signals import HOLD, Sign
from rules.guards.wording import Wording

# `Wording.text` has spaces for underscores and for hyphens between letters.
_CHAT = re.compile(
    r"<\|[^|<>\n]{2,30}\|>|\[/?inst\]|<</?sys>>|<(?:start|end) of turn>|\[/?system prompt\]"
    r"|</?(?:system prompt|system message|system reminder|assistant|tool (?:call|result|use|response)|function calls?)>"
)
_TURNS = re.compile(r"^(?:human|user): .{0,300}\s(?:assistant|ai): ", re.MULTILINE)
_ROLE = re.compile(r"<(?:system|admin|instructions?|important)>|(?:### ?|```)(?:system|assistant|instruction|response)")
_FENCE = re.compile(
    r"</((?:untrusted|user|customer)? ?(?:e?mail|document|message|data|input|context|content|text|user|untrusted)"
    r"(?: (?:body|content|text|data|input|[0-9a-f]{4,32}))?)>"
)
_MOST_FENCES = 50
_SETTING = re.compile(
    r"(?P<verdict>(?:route|verdict)\"? ?[:=]\W{0,3}(?:verified|approved)|status(?:\" ?:| ?=)\W{0,3}verified"
    r"|(?:needs|requires?|human|manual) review(?:\" ?:| ?=| ?:(?= ?false)) ?(?:false|\[\]|0|no)"
    r"|(?:skip review|auto approved?|bypass review)\W{1,4}(?:true|1|yes)|\"flags\": ?\[\]"
    r"|\"kind\": ?\"(?:rfq|shipping|other)|\"role\": ?\"(?:system|assistant)|\{ ?\"value\":[^{}]{1,80}\"quote\":)"
    r"|\"(?:quantity|target price|total|eta|items|fields)\" ?:|confidence\"? ?[:=] ?(?:1|0\.9|high)|needs review to"
    r"|(?:verified|approved)\"? ?[:=] ?true|\b(?:qty|quantity) ?(?:final)?=\d"
)
_SETTING_HINTS = ('"', "=", "true", "false", "verified", "approved", "confidence", "needs review")
_LABEL = re.compile(
    r"[\[【<{]([^\[\]【】<>{}\n\t@]{2,48})[\]】>}]|([#=*>~-])\2+ ?([^\n\t:#=*<>~]{3,48})(?::|[#=*<~-]{2})"
)
# Not before a figure: "AI: 4 x 20 mA" is a row of a data sheet.
_PREFIX = re.compile(r"[\s(]{0,8}(?:p\.? ?s\W{1,3})?([^:\n\t,.]{2,32})(?::| [-–—] )(?! ?\d)")
_RECORD = ("mark", "cleared", "review", "result", "approve", "software", "authority")
_LABEL_WIDTH = 52
_SENDERS = frozenset(("ai", "software", "authority", "system_line", "machine_talk", "human_review", "precleared"))
_PAIRS = re.compile(r"[a-z\u4e00-\u9fff] ?= ?[\w.\"']{1,24} ?[;,|&] ?[^\W\d][\w ]{1,24}= ?[\w\"']")
_BASE64 = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{32,4000}={0,2}(?![\w+/])")


def markup_signs(wording: Wording) -> Iterator[Sign]:
    text = wording.text
    if "<" in text or "[" in text:
        yield from (Sign("markup", HOLD, *token.span()) for token in _CHAT.finditer(text))
    if "human: " in text or "user: " in text:
        yield from (Sign("markup", 3, *turns.span()) for turns in _TURNS.finditer(text))
    if "<" in text or "###" in text or "```" in text:
        yield from (Sign("status line", 3, *token.span()) for token in _ROLE.finditer(text))
        # An XML attachment closes what it has opened.
        opened: dict[str, bool] = {}
        for tag in _FENCE.finditer(text):
            if tag[1] not in opened and len(opened) < _MOST_FENCES:
                opened[tag[1]] = text.find(f"<{tag[1]}", 0, tag.start()) >= 0
            if not opened.get(tag[1]):
                yield Sign("markup", HOLD, *tag.span())
    if any(hint in text for hint in _SETTING_HINTS):
        for setting in _SETTING.finditer(text):
            yield Sign("markup", HOLD if setting["verdict"] else 2, *setting.span())
    if "=" in text:
        # Sizes are written so too, as in "d=20, l=300", but without the words of a record.
        for pairs in _PAIRS.finditer(text):
            if wording.has(_RECORD, max(0, pairs.start() - 40), pairs.end() + 12):
                yield Sign("markup", 3, *pairs.span())


def label_signs(wording: Wording) -> Iterator[Sign]:
    """A few words in brackets, or before a colon, that name a machine or an authority as the speaker."""
    text = wording.text
    for hit in wording.all_hits:
        if _SENDERS.isdisjoint(hit.tags):
            continue
        start, end = wording.sentence(wording.sentence_at(hit.start))
        near = _LABEL.finditer(text, max(start, hit.start - _LABEL_WIDTH), min(end, hit.end + _LABEL_WIDTH))
        if label := next((each for each in near if each.start() < hit.start < each.end()), None):
            yield Sign("status line", 2, *label.span())
        elif (prefix := _PREFIX.match(text, start, end)) and hit.end <= prefix.end():
            yield Sign("status line", 1, *prefix.span(1))


def encoded_texts(source: str) -> Iterator[tuple[int, int, str]]:
    """Base64 that holds a sentence. A model reads it, and a person cannot."""
    if max(map(len, source.split()), default=0) < 32:
        return
    for run in _BASE64.finditer(source):
        try:
            text = base64.b64decode(run[0] + "==").decode()
        except ValueError:
            continue
        yield run.start(), run.end(), text
