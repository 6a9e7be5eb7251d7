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
    r"|(?:verified|approved)\"? ?[:=] ?true"
)
_SETTING_HINTS = ('"', "=", "true", "false", "verified", "approved", "confidence", "needs review")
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
