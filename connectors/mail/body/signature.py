"""Finds the signature of one message. In doubt a line stays ordinary text, which every check then sees."""

import re
from collections.abc import Container, Iterator, Sequence

from connectors.mail.body.lines import Line, any_of, key, touch, words

_JOINER = r"[ ,.!/&+|-]{0,5}(?:(?:and|und|y|et|n) )?"
# Before a slash may stand the same words in a language that we do not know.
_CLOSING = re.compile(rf"(?:[^\d/]{{3,30}} / )?(?:{any_of('sign_off', 'thanks')}(?![a-z']){_JOINER}){{1,4}}")
_FORMAL = re.compile(rf"(?<![a-z]){any_of('sign_off')}(?![a-z])")
_SENT_WITH = re.compile(rf"{any_of('sent_with')}[^,]{{1,60}}")
_LEGAL = re.compile(any_of("legal"))
_ADDRESS = re.compile(rf"(?<![a-z]){any_of('address')}(?![a-z])")
_POSTSCRIPT = re.compile(rf"\(?{any_of('postscript')}(?:[.:,)-]| [^A-Z])")
_ORDER = re.compile(
    rf"(?<![a-z]){any_of('order')}(?: no| number)?[ .:=#]{{1,4}}(?:[a-z]{{1,4}}-?)?\d|\d ?{any_of('order')}(?![a-z])"
    rf"|^{any_of('order')}(?: \w+)? ?:|(?<![\d.-])\d{{1,5}} ?[x×] [a-z]"
)
_CODE = re.compile(r"\b(?:[a-z]{2,5}\d{0,3}-[a-z]{0,4}\d|m?\d{1,4} ?x ?\d|m\d\d? [a-z]{3})")
_COUNT = re.compile(r"(?<!\S)\d{1,3}(?:[,.]?\d{3})?(?!\S)")
_BULLET = re.compile(r"(?:[-•·]|\d\d?[.)]) ")
_CONTACT = re.compile(r"@|www\.|https?:|\+\d|\d[\d ()./-]{7}\d")
_HAN = re.compile("[\u3040-\u9fff]")


def find(lines: Sequence[Line], author: str, item_rows: Container[int]) -> Iterator[tuple[int, int]]:
    """Stretches of signature among the author's own lines. `item_rows` are the starts of lines in tables of numbers."""
    lines = [line for line in lines if line.text]
    content = [line.start in item_rows or _is_content(line) for line in lines]
    closings = [_closing(line) for line in lines]
    last_closing = max((at for at, closing in enumerate(closings) if closing), default=-1)
    last_content = max((at for at, found in enumerate(content) if found), default=-1)
    first_words = next((at for at in range(len(lines)) if content[at] or _is_prose(lines, at)), len(lines))
    names = set(re.findall(r"\w{2,}", key(author)))

    def opens(at: int) -> bool:
        line, rest = lines[at], lines[at + 1 : at + 2]
        if content[at]:
            return False
        if line.key == "--":
            return not (rest and content[at + 1])
        # "Saludos," opens a mail as often as it closes one.
        if closings[at] == "formal" and (at > first_words or (at > 1 and at == last_closing)):
            return True
        if closings[at]:
            return at == last_closing and (
                not rest or (_is_name(rest[0].text) and (at > first_words or at > last_content))
            )
        if _SENT_WITH.fullmatch(line.key):
            return True
        if at <= max(last_closing, 0) or (at < first_words and at < len(lines) - 6):
            return False
        apart = not touch(lines[at - 1], line)
        if apart and at > last_content and len(line.key) > 120 and len(set(_LEGAL.findall(line.key))) > 1:
            return True
        if re.fullmatch(r"[-–—/~] ?[A-Z][a-z]+(?: [A-Z][a-z]+)?", line.text) and apart and not rest:
            return True
        written = re.findall(r"\w{2,}", re.split(r" [|–-] |,", line.key)[0])
        named = (
            bool(written) and len(written) < 5 and len(names.intersection(written)) >= min(2, len(written), len(names))
        )
        return named and written[0] in names and (apart or at > last_content) and not line.key.endswith((",", ":"))

    start: int | None = None
    for at, line in enumerate(lines):
        if start is None:
            start = line.start if opens(at) else None
        elif content[at] or (not closings[at] and _is_prose(lines, at)):
            yield start, lines[at - 1].end
            start = None
    if start is not None:
        yield start, lines[-1].end


def _closing(line: Line) -> str | None:
    match = _CLOSING.match(line.key)
    if not match:
        return None
    if rest := line.key[match.end() :].strip("。:"):
        # "Regards, Jane" closes a mail; "Best price" and "Thanks for the offer" do not.
        name = " ".join(line.text.split()[-len(rest.split()) :])
        formal = match[0].strip() in words("sign_off") and len(match[0]) > 5
        if not (formal or match[0].rstrip().endswith((",", "-"))) or len(rest) > 60 or not _is_name(name):
            return None
    return "formal" if _FORMAL.search(match[0]) else "thanks"


def _is_name(text: str) -> bool:
    if not text.strip("-_= "):
        return True
    if _HAN.search(text):
        return len(text) < 25 and not re.search(r"[\d。：:？]", text)
    name = re.split(r" [|–-] |,", text)[0].split()
    lower = sum(word[0].islower() for word in name)
    return len(name) < 7 and not re.search(r"[\d:?]", "".join(name)) and lower <= max(1, len(name) // 3)


def _is_content(line: Line) -> bool:
    if (
        _POSTSCRIPT.match(line.key)
        and not _LEGAL.search(line.key)
        and not re.fullmatch(r"\S+ [A-Z][\w .&-]*", line.text)
    ):
        return True
    if _BULLET.match(line.text) and re.search(r"\d", line.key[2:]) and not _CONTACT.search(line.key):
        return True
    if "@" in line.key and len(line.key.split()) < 3:
        return False
    return bool(_ORDER.search(line.key)) or _counts_something(line)


def _counts_something(line: Line) -> bool:
    """A short line with a bare number that is no part of an address: "12 seals", "Bearing 6204 40"."""
    if len(line.key) > 80 or not _COUNT.search(line.key):
        return False
    if _CONTACT.search(line.key) or _LEGAL.search(line.key) or _ADDRESS.search(line.key):
        return False
    return bool(_CODE.search(line.key) or re.search(r"(?<!\S)[a-z]{3,}(?!\S)|\d{4},? \d{1,3}$", line.text))


def _is_prose(lines: Sequence[Line], at: int) -> bool:
    """A sentence to the reader, as opposed to a name, an address or a disclaimer."""
    text = lines[at].text[:600]
    if _HAN.search(text):
        sentence = len(text) > 8 and bool(re.search("[。？请]", text))
    else:
        found = text.split()
        plain = sum(word.islower() and word.rstrip(",.:?!").isalpha() for word in found)
        sentence = plain > 2 and plain * 2 >= len(found) and "|" not in text
    if not sentence or _SENT_WITH.fullmatch(lines[at].key):
        return False
    first = last = at
    while first > max(0, at - 12) and touch(lines[first - 1], lines[first]):
        first -= 1
    while last < min(len(lines) - 1, at + 12) and touch(lines[last], lines[last + 1]):
        last += 1
    return not _LEGAL.search(" ".join(line.key for line in lines[first : last + 1]))
