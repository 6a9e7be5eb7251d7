"""The company and the person behind a mail, told from our own firm and from whoever forwarded it."""

import re
from collections.abc import Iterator

from config.schema import Schema
from rules.document import Zone
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, announced, concept, rest_of_field, trim
from rules.mentions.lexicon import phrases, plain
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, spanning
from rules.text import IS_HAN, words

_NOT_A_NAME = frozenset({"job", "legal_form", "sign_off", "greeting", "prose", "street"})
_LETTERHEAD = 12  # Sentences at the top of a file.


def stem(domain: str) -> str:
    """The telling part of a domain: "acme-tools" of mail.acme-tools.co.uk."""
    return re.sub(r"[^a-z0-9]", "", max(domain.split(".")[:-1] or [""], key=len))


def share_of(domain_stem: str, names: list[str]) -> int:
    """How many letters of a domain a name spells out, provided that it accounts for the domain's start."""
    loose = re.sub(r"(?<=[aou])e", "", domain_stem)
    found = [name for name in names if len(name) > 2 and (name in domain_stem or re.sub(r"(?<=[aou])e", "", name) in loose)]
    starts = any(loose.startswith(re.sub(r"(?<=[aou])e", "", name)) or len(name) > 5 for name in found)
    return sum(map(len, found)) if starts else 0


def _segments(sentence: Sentence) -> Iterator[list[Token]]:
    """The stretches of a line between separators. A legal form stays with its name: "Acme, Inc."."""
    tokens, run = sentence.tokens, list[Token]()
    for index, token in enumerate(tokens):
        after = at(tokens, index + 1)
        spaced = at(tokens, index - 1).end < token.start
        legal = token.text == "," and "legal_form" in after.tags
        han_gap = spaced and run and (IS_HAN.match(token.text) or IS_HAN.match(run[-1].text))
        breaks = token.kind in (Kind.GAP, Kind.NOISE) or (token.text in ",:·•;" and not legal) or (token.text in "-/" and spaced)
        if breaks or han_gap:
            yield run
            run = []
        run += [] if breaks else [token]
    yield run


def _capitalised(sentence: Sentence, token: Token) -> bool:
    return token.kind is Kind.WORD and (sentence.written(token)[0].isupper() or bool(IS_HAN.match(token.text)))


def _company_in(sentence: Sentence, segment: list[Token]) -> Iterator[list[Token]]:
    """Runs of capitalised words, each cut after its legal form."""
    run: list[Token] = []
    for token in [*segment, at([], 0)]:
        joins = token.text in ("&", "-", ".", "'", "+", "(", ")", ",") or token.tags & {"name_link", "legal_form"}
        closed = any("legal_form" in each.tags for each in run[1:]) and not (token.tags & {"legal_form"} or token.text in (".", ",", "&"))
        if run and (closed or not (joins or _capitalised(sentence, token))):
            last = run[-1] if run[-1].text == "." and "legal_form" in at(run, len(run) - 2).tags and "." in sentence.written(run[-2]) else None
            yield [*trim(run, frozenset({"prose", "greeting", "sign_off", "and", "of"})), *([last] if last else [])]
            run = []
        if _capitalised(sentence, token) or (run and joins):
            run.append(token)


class _Parties:
    def __init__(self, scan: Scan, own_domains: list[str]) -> None:
        document = scan.document
        self.scan, self.author = scan, document.author
        self.stem = stem(self.author.domain)
        own = own_domains or [each.domain for each in document.recipients]
        self.own = {stem(domain) for domain in own} - {self.stem}
        machine = re.match(r"no.?reply|do.?not|notif|alerts?@", self.author.email.lower())
        if machine and any("portal" in hit.tags for source in scan.sources.values() for hit in phrases("intents").scan(source.text[:4000])):
            self.own, self.stem = self.own | {self.stem}, ""  # A portal writes for the buyer, and is not the buyer.
        self.display = words(plain(self.author.name))
        self.address = words(self.author.email.partition("@")[0])

    def by_author(self, sentence: Sentence) -> bool:
        if self.scan.document.forwarded_from:
            return Zone.FORWARDED in sentence.zones or sentence.source.part.file is not None
        if Zone.QUOTED in sentence.zones:
            sender = self.scan.header_of(sentence).split("\nto:")[0]
            return bool(self.author.email) and (self.author.email.lower() in sender or bool(self.display and set(self.display) <= set(words(sender))))
        return True

    def companies(self, sentence: Sentence, name: str, schema: Schema, *, top: bool) -> Iterator[Fact]:
        signed = Zone.SIGNATURE in sentence.zones or (sentence.source.part.file is None and sentence.listed and not sentence.bullet)
        labels = [(hit, index) for hit, index, plain_label in announced(sentence) if plain_label or hit.end - hit.start > 5]
        for segment in _segments(sentence):
            for run in _company_in(sentence, segment):
                if not run:
                    continue
                names = words(self.scan.folded(spanning(run)))
                legal = "legal_form" in run[-1].tags or any("legal_form" in token.tags for token in run[1:]) or ("legal_form" in run[0].tags and len(run) > 1 and len(run[0].text) > 3)
                label = next((hit for hit, index in labels if at(sentence.tokens, index).start == run[0].start), None)
                named = label is not None and name in label.tags
                person = set(names) <= {*self.display, *self.address} and not legal and share_of(self.stem, names) < len(self.stem) - 1
                share = 0 if person else share_of(self.stem, names)
                ours = any(share_of(own, names) > share for own in self.own)
                greeted = any("greeting" in token.tags for token in sentence.tokens[:2])
                if ours or greeted or (label and not named and "addressee" in label.tags) or not self.by_author(sentence):
                    if legal or ours:
                        yield Fact(OTHER, "company", spanning(run), sentence, CUE)
                    continue
                whole = len(run) >= len(trim(segment)) and not IS_HAN.match(run[0].text) or (len(run) >= len(trim(segment)) and not any("prose" in token.tags for token in run))
                if named and label and "supplier" not in label.tags and "contact_name" not in label.tags and whole:
                    strength = LABEL + 1  # A portal's mail comes from its own domain, and names the buyer.
                elif share and (legal or (whole and signed)):
                    strength = LABEL if legal else LOOSE_LABEL
                elif legal and len(run) > 1 and whole and (named or signed or top):
                    strength = LOOSE_LABEL if named else CUE
                elif share >= min(len(self.stem) - 1, 6) and share and len(names) > 1 and not IS_HAN.match(names[0]):
                    strength = CUE
                else:
                    strength = HINT if share or legal or named or (whole and Zone.SIGNATURE in sentence.zones and not person and not any(token.tags & _NOT_A_NAME for token in run)) else 0
                if strength:
                    yield Fact(name, "company", spanning(run), sentence, strength)

    def people(self, sentence: Sentence, name: str, schema: Schema) -> Iterator[Fact]:
        tokens = sentence.tokens
        greeted = any("greeting" in token.tags for token in tokens[:6]) and len(tokens) < 9 and "sign_off" not in tokens[0].tags
        salutes = sentence.previous is None and sentence.source.part.id == "body" and len(tokens) < 6 and tokens[-1].text in (",", ":")
        if greeted or salutes or not self.by_author(sentence):
            if greeted or salutes or Zone.SIGNATURE in sentence.zones:
                yield Fact(OTHER, "person", sentence.span, sentence, CUE)
            return
        for hit, index, plain_label in announced(sentence):
            named = concept(hit.tags, schema, "person") or (OTHER if hit.tags & {"addressee", "other_name"} else None)
            value = rest_of_field(sentence, index) if plain_label and named else []
            value = self._person(sentence, [token for token in value if token.clause == value[0].clause])
            if value and named:
                yield Fact(named, "person", spanning(value), sentence, CUE)
        for segment in _segments(sentence):
            known = [token for token in segment if token.kind is Kind.WORD and token.text.partition("-")[0] in self.display and not token.tags & _NOT_A_NAME]
            value = self._person(sentence, segment)
            if value and (Zone.SIGNATURE in sentence.zones or (sentence.listed and known) or len(known) > 1):
                names = words(self.scan.folded(spanning(value)))
                shown = [each for each in names if each in self.display or (len(each) > 2 and each in "".join(self.address))]
                first = sentence.previous is not None and any("sign_off" in token.tags for token in (*sentence.previous.tokens, *tokens))
                firm = share_of(self.stem, names) >= max(len(self.stem) - 1, 1) or (len(names) > 3 and share_of(self.stem, names)) or (share_of(self.stem, names[:1]) and names[0] not in self.address)
                if len(shown) * 2 >= len(names) and not firm:
                    yield Fact(name, "person", spanning(value), sentence, LABEL if len(names) > 1 else LOOSE_LABEL)
                elif not firm:
                    yield Fact(name, "person", spanning(value), sentence, CUE if first and not IS_HAN.match(names[0]) else HINT)
            elif known and sum(len(words(token.text)) for token in known) == len(self.display) and sentence.source.part.format != "subject":
                stretch = sentence.within(known[0].start, known[-1].end)
                if len(stretch) <= len(known) + 2 and not share_of(self.stem, self.display[:1]):
                    yield Fact(name, "person", spanning(stretch), sentence, CUE if len(known) > 1 else HINT)

    @staticmethod
    def _person(sentence: Sentence, segment: list[Token]) -> list[Token]:
        """The segment, if it looks like nothing but a person's name."""
        texts = [token.text for token in segment]
        run = trim(segment[: texts.index("(")] if "(" in texts[1:] else segment, frozenset({"honorific", "sign_off"}))
        names = [token for token in run if token.text not in ("-", "'", ".") and "name_link" not in token.tags]
        fits = all(_capitalised(sentence, token) and not token.tags & _NOT_A_NAME for token in names)
        return run if fits and 0 < len(names) <= 4 else []


def find(scan: Scan, schema: Schema, own_domains: list[str]) -> Iterator[Fact]:
    parties = _Parties(scan, own_domains)
    for name, spec in schema.fields.items():
        seen: dict[str, int] = {}
        for sentence in scan.sentences if spec.type in ("company", "person") else ():
            part = sentence.source.part
            seen[part.id] = seen.get(part.id, 0) + 1
            if spec.type == "company":
                yield from parties.companies(sentence, name, schema, top=part.file is not None and seen[part.id] <= _LETTERHEAD)
            elif sentence.tokens:
                yield from parties.people(sentence, name, schema)
