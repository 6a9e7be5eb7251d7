"""The person behind a mail: a name with a label, in the signature, or the same as the sender's."""

from collections.abc import Iterator

from config.schema import Schema
from rules.document import Zone
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, concept, rest_of_field, trim
from rules.facts.parties import NOT_A_NAME, Author, is_capitalised, segments
from rules.mentions.lexicon import forms
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, any_tagged, spanning
from rules.text import IS_HAN, words

_MOST_NAMES = 4
_GREETING_REACH, _LONGEST_GREETING, _LONGEST_SALUTE = 6, 8, 5  # Tokens.
_LOOSE = frozenset({"honorific", "sign_off"})


def _greets(sentence: Sentence) -> bool:
    """Such as "Dear Ms Lee", or "Anna," at the top of the body."""
    tokens = sentence.tokens
    opens = sentence.previous is None and sentence.source.part.id == "body"
    if opens and len(tokens) <= _LONGEST_SALUTE and tokens[-1].text in (",", ":"):
        return True
    if len(tokens) > _LONGEST_GREETING or "sign_off" in tokens[0].tags:
        return False
    return any_tagged(tokens[:_GREETING_REACH], "greeting")


def _is_impersonal(token: Token) -> bool:
    return bool(token.tags & NOT_A_NAME) or token.text.endswith(tuple(forms("department_ending")))


def _person(sentence: Sentence, segment: list[Token]) -> list[Token]:
    """The segment, if it looks like nothing but a person's name."""
    texts = [token.text for token in segment]
    run = trim(segment[: texts.index("(")] if "(" in texts[1:] else segment, _LOOSE)
    names = [token for token in run if token.text not in ("-", "'", ".") and "name_link" not in token.tags]
    fits = all(is_capitalised(sentence, token) and not _is_impersonal(token) for token in names)
    fits = fits and not any_tagged(run, "and")
    return run if fits and 0 < len(names) <= _MOST_NAMES else []


def _labelled(sentence: Sentence, schema: Schema) -> Iterator[Fact]:
    for label, index, plain in sentence.announcements:
        name = concept(label.tags, schema, "person") or (OTHER if label.tags & {"addressee", "other_name"} else None)
        if plain and name:
            field = rest_of_field(sentence, index)
            if value := _person(sentence, [token for token in field if token.clause == field[0].clause]):
                yield Fact(name, "person", spanning(value), sentence, LOOSE_LABEL if len(value) > 1 else CUE)


def _displayed(author: Author, tokens: list[Token]) -> list[Token]:
    """The words that are also in the name beside the author's address."""
    shared = [token for token in tokens if token.text.partition("-")[0] in author.display]
    return [token for token in shared if token.kind is Kind.WORD and not _is_impersonal(token)]


def _is_firm(author: Author, names: list[str]) -> bool:
    share = author.share(names)
    if share >= max(len(author.stem) - 1, 1) or (share > 0 and len(names) >= _MOST_NAMES):
        return True
    return author.share(names[:1]) > 0 and names[0] not in author.mailbox


def _strength(author: Author, sentence: Sentence, names: list[str]) -> int:
    mailbox = "".join(author.mailbox)
    shown = [name for name in names if name in author.display or (len(name) > 2 and name in mailbox)]
    if len(shown) * 2 >= len(names):
        return LABEL if len(names) > 1 or IS_HAN.match(names[0]) else CUE
    signs = sentence.previous is not None and any_tagged([*sentence.previous.tokens, *sentence.tokens], "sign_off")
    return CUE if signs and not IS_HAN.match(names[0]) else HINT


def _full_name(author: Author, sentence: Sentence, known: list[Token]) -> list[Token]:
    """The author's whole name among other words, as in "this is Jo Bloggs from purchasing"."""
    if sum(len(words(token.text)) for token in known) != len(author.display):
        return []
    if sentence.source.part.format == "subject" or author.share(author.display[:1]):
        return []
    stretch = sentence.within(known[0].start, known[-1].end)
    return stretch if len(stretch) <= len(known) + 2 else []


def _unlabelled(scan: Scan, author: Author, sentence: Sentence, name: str) -> Iterator[Fact]:
    signed = Zone.SIGNATURE in sentence.zones
    addressed = any(plain and "destination" in label.tags for label, _, plain in sentence.announcements)
    if addressed or not (signed or _displayed(author, sentence.tokens)):
        return
    for segment in segments(sentence):
        known = _displayed(author, segment)
        expected = signed or len(known) > 1 or (bool(known) and sentence.listed)
        if expected and (value := _person(sentence, segment)):
            names = words(scan.folded(spanning(value)))
            if not _is_firm(author, names):
                yield Fact(name, "person", spanning(value), sentence, _strength(author, sentence, names))
        elif known and (value := _full_name(author, sentence, known)):
            yield Fact(name, "person", spanning(value), sentence, CUE if len(known) > 1 else HINT)


def find(scan: Scan, author: Author, name: str, schema: Schema) -> Iterator[Fact]:
    for sentence in scan.sentences:
        if not sentence.tokens:
            continue
        greets = _greets(sentence)
        if not greets and author.wrote(sentence):
            yield from _labelled(sentence, schema)
            yield from _unlabelled(scan, author, sentence, name)
        elif greets or Zone.SIGNATURE in sentence.zones:
            yield Fact(OTHER, "person", sentence.span, sentence, CUE)
