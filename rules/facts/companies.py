"""The company behind a mail: a name with a label, with a legal form, or with the letters of the sender's domain."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from rules.document import Zone
from rules.facts.fact import CUE, HINT, LABEL, LOOSE_LABEL, OTHER, Fact, trim
from rules.facts.parties import NOT_A_NAME, Author, is_capitalised, segments, share_of
from rules.mentions.scan import Scan
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import EDGE, Token, any_tagged, at, spanning
from rules.text import IS_HAN, words

_SURE = LABEL + 1  # A portal's mail comes from its own domain and names the buyer, so a label outranks the domain.
_LETTERHEAD = 12  # Sentences at the top of a file.
_LONG_LABEL = 6  # Characters. A shorter label counts only with a colon.
_LONG_FORM = 7  # Letters of a legal form that is also a common noun.
_TELLING_SHARE = 6  # Letters of a domain.
_JOINERS = frozenset({*"&-.'+(),", "' s"})
_LOOSE = frozenset({"prose", "greeting", "sign_off", "and", "of", "purpose"})


def _tidy(sentence: Sentence, run: list[Token]) -> list[Token]:
    """Trimmed, but with the last full stop of "S.A."."""
    form = at(run, len(run) - 2)
    dotted = run[-1].text == "." and "legal_form" in form.tags and "." in sentence.written(form)
    return [*trim(run, _LOOSE), run[-1]] if dotted else trim(run, _LOOSE)


def _runs(sentence: Sentence, segment: list[Token]) -> Iterator[list[Token]]:
    """Runs of capitalised words, each cut after its legal form."""
    run: list[Token] = []
    closed = False
    for token, following in pairwise([*segment, EDGE]):
        legal, capitalised = "legal_form" in token.tags, is_capitalised(sentence, token)
        if closed:
            continues = legal or token.text in (".", ",", "&", "(", ")")  # "Acme (Pty) Ltd"
        elif run and run[-1].text == "'" and run[-1].end == token.start:
            continues = True  # "St Mary's School"
        else:
            continues = legal or capitalised or token.text in _JOINERS or "name_link" in token.tags
        if run and continues:
            run.append(token)
            # "Acme Ltd" ends there, but "Cooperative of the North" goes on.
            closed = closed or (legal and not (len(token.text) > _LONG_FORM and "name_link" in following.tags))
            continue
        if run:
            yield _tidy(sentence, run)
        opens = capitalised or (token.form == "spelled" and sentence.listed and sentence.written(token).istitle())
        run, closed = [token] if opens else [], False  # A line may open with "Four Seasons Catering".
    if run:
        yield _tidy(sentence, run)


def _has_legal_form(run: list[Token]) -> bool:
    """A long form may also come first, as in "Groupe Martin"."""
    if "job" in run[0].tags and IS_HAN.match(run[0].text):
        return False  # A department, such as 采购中心.
    if len(run) == 1 or len(run[0].text) > 3:
        return any_tagged(run, "legal_form")
    return any_tagged(run[1:], "legal_form")


def _is_signed(sentence: Sentence) -> bool:
    """Whether a line is in a signature, or stands by itself in the body as if it were."""
    if Zone.SIGNATURE in sentence.zones:
        return True
    return sentence.source.part.file is None and sentence.listed and not sentence.bullet


@dataclass
class _Candidate:
    sentence: Sentence
    run: list[Token]
    names: list[str]
    label: frozenset[str]
    legal: bool
    whole: bool  # It fills its segment.
    personal: bool  # It is the author's own name.
    share: int  # Letters of the author's domain that it spells.


def _candidates(scan: Scan, author: Author, sentence: Sentence) -> Iterator[_Candidate]:
    labels = {
        at(sentence.tokens, index).start: label.tags
        for label, index, plain in reversed(sentence.announcements)
        if plain or label.end - label.start >= _LONG_LABEL
    }
    own_names = {*author.display, *author.mailbox}
    for segment in segments(sentence):
        runs = [run for run in _runs(sentence, segment) if run]
        length = len(trim(segment)) if runs else 0
        for run in runs:
            names, legal = words(scan.folded(spanning(run))), _has_legal_form(run)
            share = author.share(names)
            personal = own_names.issuperset(names) and not legal and share < len(author.stem) - 1
            # Under "Regards", Jörg Müller of mueller.example is still a person.
            signs = sentence.previous is not None and any_tagged(sentence.previous.tokens, "sign_off")
            personal = personal or (signs and not legal and len(names) == 2 and not author.share(names[:1]))
            whole = len(run) >= length and not (IS_HAN.match(run[0].text) and any_tagged(run, "prose"))
            label = labels.get(run[0].start, frozenset())
            yield _Candidate(sentence, run, names, label, legal, whole, personal, 0 if personal else share)


def _is_addressee(found: _Candidate, name: str) -> bool:
    return ("addressee" in found.label and name not in found.label) or any_tagged(found.sentence.tokens[:2], "greeting")


def _spells_domain(found: _Candidate, author: Author) -> bool:
    enough = found.share >= max(min(len(author.stem) - 1, _TELLING_SHARE), 1)
    return enough and len(found.names) > 1 and not IS_HAN.match(found.names[0])


def _could_sign(found: _Candidate) -> bool:
    signs = found.whole and Zone.SIGNATURE in found.sentence.zones
    return signs and not found.personal and not any_tagged(found.run, *NOT_A_NAME)


def _strength(found: _Candidate, author: Author, name: str, *, letterhead: bool) -> int | None:
    named = name in found.label
    if "job" in found.run[-1].tags and not (found.legal or named) and found.share < len(author.stem) - 1:
        return HINT  # "Vineyard Manager", of vineyard-estates.example.
    if named and found.whole and not found.label & {"supplier", "contact_name"}:
        return _SURE
    if found.share and found.legal:
        return LABEL
    if found.share and found.whole and _is_signed(found.sentence):
        return LOOSE_LABEL
    if found.legal and found.whole and len(found.run) > 1:
        if named:
            return LOOSE_LABEL
        if letterhead or _is_signed(found.sentence):
            return CUE
    if _spells_domain(found, author):
        return CUE
    return HINT if found.share or found.legal or named or _could_sign(found) else None


def find(scan: Scan, author: Author, name: str) -> Iterator[Fact]:
    seen = Counter[str]()
    for sentence in scan.sentences:
        part = sentence.source.part
        seen[part.id] += 1
        if not any(is_capitalised(sentence, token) for token in sentence.tokens):
            continue
        letterhead = part.file is not None and seen[part.id] <= _LETTERHEAD
        for found in _candidates(scan, author, sentence):
            ours = any(share_of(own, found.names) > found.share for own in author.own_stems)
            if ours or _is_addressee(found, name) or not author.wrote(sentence):
                if ours or found.legal:
                    yield Fact(OTHER, "company", spanning(found.run), sentence, CUE)
            elif strength := _strength(found, author, name, letterhead=letterhead):
                yield Fact(name, "company", spanning(found.run), sentence, strength)
