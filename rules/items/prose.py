"""Lines from sentences, lists and labelled blocks."""

from rules.document import Span, Zone
from rules.facts.fact import announced, rest_of_field
from rules.items.describe import code_in, colors_in, describe, name_in
from rules.items.line import Line
from rules.items.quantities import CONTEXT_ROLES, PERHAPS, PLACED, SURE, is_pack
from rules.mentions.identifiers import is_part_code
from rules.mentions.sentences import Sentence
from rules.mentions.tokens import Kind, Token, at, is_content, spanning
from rules.text import IS_HAN

_BLOCK_FIELDS = ("part_number", "product", "quantity", "colors", "target_price")


def lead_in(sentence: Sentence) -> Sentence | None:
    """The sentence that introduces the list which this one is in."""
    above = sentence.previous
    for _ in range(200):
        if above is None or above.voice != sentence.voice:
            return None
        titled = above.role_tags.intersection(CONTEXT_ROLES) and not any(token.kind in (Kind.NUMBER, Kind.GAP) for token in above.tokens)
        if above.text.endswith(":") or not above.listed or titled:
            return above
        if above.previous and above.previous.block != above.block and not above.previous.listed:
            return above.previous
        above = above.previous
    return None


def role_of_lead_in(above: Sentence | None) -> str:
    """ "Last year's order, for reference:" speaks for the whole list below it."""
    if above is None or not (above.text.endswith(":") or above.listed):
        return ""
    hits = [hit for hit in above.roles if hit.tags.intersection(("request", "add", *CONTEXT_ROLES[:3], "stock"))]
    if not hits or (any("request" in hit.tags for hit in hits) and not above.listed and hits[0].tags & {"request"}):
        return ""
    return next((role for role in CONTEXT_ROLES if role in hits[-1].tags), "")


def _counts(sentence: Sentence) -> list[Token]:
    """The numbers of a sentence that count its items."""
    tokens = sentence.tokens
    free = [token for token in tokens if token.kind is Kind.NUMBER and token.strength and not token.role]
    chosen = [token for token in free if token.strength >= PLACED]
    sure = [token for token in chosen if token.strength == SURE]

    def joined(token: Token) -> bool:
        index = sentence.index_at(token.start)
        return any("and" in at(tokens, index - step).tags for step in (1, 2))

    if sentence.listed:
        if sure:
            chosen = [token for token in chosen if token.strength == SURE or joined(token) and not token.measure]
        elif len(chosen) > 1:
            # "Wheat flour, 25 kg - 40": of a measure and a bare count, the count is the quantity.
            chosen = [token for token in chosen if not token.measure] or chosen
        elif not chosen and len(measures := [token for token in free if token.measure]) == 1:
            last = all(token.kind in (Kind.MARK, Kind.GAP) for token in tokens[sentence.index_from(measures[0].end) :])
            chosen = measures if last and measures[0].unit != "g" and (measures[0].unit in ("t", "m2", "m3") or (measures[0].value or 0) > 50) else []
    elif chosen:
        # "200 bolts, 300 nuts and 50 washers": the last "and" shows that the commas divide items.
        closing = max((token.start for token in chosen if joined(token)), default=0)
        chosen += [
            token
            for token in free
            if token.strength == PERHAPS and chosen[0].start < token.start < closing and at(tokens, sentence.index_at(token.start) - 1).text == ","
        ]  # fmt: skip
        chosen.sort(key=lambda token: token.start)
    depth, outside = 0, set[Token]()
    for token in tokens:
        depth = max(depth + (token.text == "(") - (token.text == ")"), 0)
        if not depth:
            outside.add(token)
    if any(token in outside for token in chosen):
        for token in [*chosen, *(token for token in free if token.form == "spelled" and token not in outside and token not in chosen and (token.value or 0) > 9)]:
            index = sentence.index_at(token.start)
            if token not in outside or at(tokens, index - 1).text in ("=", "soit") or (token is not chosen[0] and "total" in sentence.role_tags and token.unit != chosen[0].unit):
                outer = next((each for each in reversed(chosen) if each.start < token.start and not each.role), None)
                # "15,000 (fifty thousand)" contradicts itself, and is left for accounting to find.
                differs = outer and outer.values != token.values and (token.form == "spelled" or token.unit == outer.unit and not token.measure == "")
                token.role, token.strength = ("", SURE) if differs else ("restated", token.strength)
    return [token for token in chosen if not token.role and (token in outside or not outside.intersection(chosen))]


def _groups(sentence: Sentence, counts: list[Token]) -> list[list[Token]]:
    groups: list[list[Token]] = []
    for token in counts:
        between = sentence.within(groups[-1][-1].end, token.start) if groups else []
        if groups and token.form == groups[-1][-1].form == "break" and not any(map(is_content, between)):
            groups[-1].append(token)
        else:
            groups.append([token])
    return groups


def _after(sentence: Sentence, count: Token, stop: int) -> list[Token]:
    """The name that follows a count. In "2,000 bottles, 500 ml" the unit is the thing itself."""
    tokens = sentence.tokens
    index = sentence.index_at(count.start) + 1
    spoken_on = at(tokens, index).text == "," and not sentence.listed and any(token.tags & {"prose", "possessive"} for token in tokens[index : index + 4])
    name = [] if spoken_on or at(tokens, index + (at(tokens, index).text == ".")).tags & {"and", "or"} else name_in(sentence, tokens[index:stop])
    if count.measure == "pack" and not count.pack_size and not IS_HAN.search(sentence.written(count)):
        following = at(tokens, index)
        unit = Token(Kind.WORD, count.part, count.unit_start, count.end, count.unit or "")
        if not name and "purpose" in following.tags and is_content(at(tokens, index + 1)):
            name = name_in(sentence, tokens[index + 1 : stop])
        # "Cajas de cartón" are boxes, but "cajas de guantes" are gloves: with the unit, the name is right either way.
        made_of = name and following.text != "of" and ("material" in name[0].tags or following.text in ("de", "d '"))
        sized = name and name[0].kind is not Kind.WORD and "of" not in following.tags and (name[0].role == "dimension" or not is_part_code(name[0], sentence.source.style))
        if name and (made_of or sized or following.text == "," or "purpose" in following.tags):
            return [unit, *name]
    return name


def _before(sentence: Sentence, start: int, count: Token) -> list[Token]:
    tokens = sentence.tokens[start : sentence.index_at(count.start)]
    own = [token for token in tokens if token.clause == count.clause]
    if not sentence.listed and IS_HAN.search(sentence.text) and sum(map(is_content, own)) > 2 and not any(hit.tags & {"request"} and hit.start >= own[0].start and hit.end <= count.start for hit in sentence.roles):
        return name_in(sentence, own)
    if not sentence.listed:
        asks = [hit.end for hit in sentence.roles if hit.tags & {"request", "add"} and tokens and tokens[0].start <= hit.start < count.start]
        for end in reversed(asks):
            if name := name_in(sentence, [token for token in tokens if token.start >= end]):
                return name
        tokens = [token for token in tokens if token.clause >= count.clause - 1] if not asks else [token for token in tokens if token.start < asks[-1] and token.clause == count.clause]
        # Words that no request introduces name the item only if they hold its code, or are a word or two after "for".
        if not start and not code_in(sentence, tokens) and not IS_HAN.search(sentence.text) and not (tokens and "purpose" in tokens[0].tags):
            return []
    return name_in(sentence, tokens)


def _leads(sentence: Sentence, group: list[Token], stop: int) -> bool:
    """Whether the count comes before the name of its item."""
    tokens = sentence.tokens
    first, index = sentence.index_at(group[0].start), sentence.index_at(group[-1].start)
    after = at(tokens, index + 1 + (at(tokens, index + 1).text == "." and bool(group[-1].measure)))
    if not _after(sentence, group[-1], stop):
        return False
    if not group[-1].measure and is_content(after) and not after.tags and at(tokens, first - 1).kind is Kind.WORD and "times" not in at(tokens, first - 1).tags:
        return True
    before = _before(sentence, 0, group[0])
    if not any(token.kind is Kind.WORD and is_content(token) and not any(hit.start <= token.start < hit.end for hit in sentence.labels) for token in before):
        return True
    if sentence.listed and at(tokens, first - 1).text in (":", "-") and code_in(sentence, tokens[:first]):
        return False
    direct = is_content(after) or after.tags & {"of", "times"} or after.role in ("dimension", "pack") or "article" in after.tags
    if sentence.listed:
        introduced = at(tokens, first - 1).text == ":" or "filler" in at(tokens, first - 1).tags and "times" not in at(tokens, first - 1).tags or sentence.role_tags & {"request", "add"} and not sentence.bullet
        return bool(direct and introduced and not is_pack(after) and len([token for token in _after(sentence, group[-1], stop) if is_content(token) and not token.tags]) > 0)
    return bool(direct) or "filler" in after.tags and "stop" not in after.tags


def _position(sentence: Sentence) -> str:
    return next((str(token.value) for token in sentence.tokens[:4] if token.role == "position"), "")


def guess_lines(sentences: list[Sentence]) -> list[Line]:
    """Where nothing reads as a request, any sizeable number before a noun may be one. A person will decide."""
    lines = []
    for sentence in sentences:
        free = [token for token in sentence.tokens if token.kind is Kind.NUMBER and token.strength and not token.role and (token.value or 0) > 4]
        counts = [token for token in free if not token.measure or token.strength > PERHAPS] or free
        if not sentence.zones & {Zone.SIGNATURE} and sentence.source.part.id == "body" and "unsure" not in sentence.role_tags:
            lines += _sentence_lines(sentence, counts)
    for line in lines:
        line.doubts.append("unclear_line" if "request" in line.sentence.role_tags else "unlabelled")
    return lines[:20]


def _sentence_lines(sentence: Sentence, counts: list[Token]) -> list[Line]:
    tokens, groups = sentence.tokens, _groups(sentence, counts)
    if not groups:
        return []
    firsts = [sentence.index_at(group[0].start) for group in groups]
    ends = [sentence.index_at(group[-1].start) + 1 for group in groups]
    leads = _leads(sentence, groups[0], [*firsts, len(tokens)][1])
    lines: list[Line] = []
    for place, group in enumerate(groups):
        stop = [*firsts, len(tokens)][place + 1]
        if leads:
            start = firsts[place] if place else 0
            name = _after(sentence, group[-1], stop)
        else:
            start = ends[place - 1] if place else 0
            stop = ends[place] if place + 1 < len(groups) else stop
            name = _before(sentence, start, group[0])
        region = tokens[start:stop]
        values = describe(sentence, name, [token for token in region if token not in group])
        doubts = []
        if place and "part_number" not in values and (not name or all(len(token.text) < 4 or token.tags for token in name)):
            # "100 in black and 50 in white", "S 20, M 40": more of the thing named before.
            values = {**lines[-1].values, **{key: span for key, span in values.items() if key == "colors"}}
            doubts = [] if "breaks" in sentence.role_tags or "colors" in values and not name else ["unclear_line"]
            lines[-1].doubts += doubts
        elif len(groups) > 1 and not leads and (sentence.bullet or _is_row(sentence)):
            doubts = ["unclear_line"]
        each = any(hit.tags & {"breaks"} and hit.start <= group[-1].end < hit.end + 4 for hit in sentence.roles)
        if each and len(group) == 1 and any(token.tags & {"and"} or token.text == "," for token in tokens[ends[place] : stop] if name and token.start < name[-1].end + 12):
            doubts = ["unclear_line"]  # "50 each of red and blue" are two lines.
        shared = len(group) > 1 or "breaks" in sentence.role_tags
        lines += [Line(spanning(region), sentence, count, dict(values), _position(sentence), doubts=list(doubts), shared=shared) for count in group]
    return lines


def _labelled(sentence: Sentence) -> dict[str, Span]:
    """The fields of an item that this line of a form gives."""
    values: dict[str, Span] = {}
    for hit, index, plain in announced(sentence):
        value = rest_of_field(sentence, index) if plain else []
        opens = hit is sentence.heading or all(not is_content(token) or token.role == "position" for token in sentence.within(sentence.start, hit.start)) or values
        names = [name for name in _BLOCK_FIELDS if name in hit.tags]
        if not (value and names and opens) or "reference" in hit.tags and not sentence.bullet and sentence.previous is not None and not _is_form(sentence.previous):
            continue
        coded = len(value) <= 3 and any(token.kind is Kind.CODE or token.kind is Kind.NUMBER and len(token.text) > 3 for token in value[:2]) and not any(is_content(token) and token.kind is Kind.WORD and len(token.text) > 3 for token in value)
        name = names[0] if names[0] != "part_number" or coded else "product"
        if name == "product" and len(value) == 1 and is_part_code(value[0], sentence.source.style):
            name = "part_number"
        if name == "target_price":
            value = [token for token in value if token.kind in (Kind.AMOUNT, Kind.NUMBER)][:1]
        if value and not (name == "product" and all(token.kind is Kind.NUMBER for token in value)):
            values.setdefault(name, spanning(value))
    return values


def _is_row(sentence: Sentence) -> bool:
    return sum(token.kind is Kind.GAP for token in sentence.tokens) > 1


def _is_form(sentence: Sentence) -> bool:
    return any(plain and hit.tags.intersection(_BLOCK_FIELDS) and "reference" not in hit.tags for hit, _, plain in announced(sentence))


def _blocks(sentences: list[Sentence], lines: dict[Sentence, list[Line]]) -> list[Line]:
    """Joins "Part: X", "Description: Y" and "Quantity: 200" on lines of their own. A repeated label starts a new item."""
    done: list[Line] = []
    values: dict[str, Span] = {}
    members: list[Sentence] = []

    def close() -> None:
        counted = [line for member in members for line in lines[member] if "quantity" in _labelled(member) or not line.named]
        title = members[0].previous if members else None
        named = {name: span for name, span in values.items() if name != "quantity"}
        if counted and "product" not in named and title and title.listed and not any(token.kind is Kind.GAP for token in title.tokens[2:]) and title.block == members[0].block and not lines.get(title) and not any(plain for _, _, plain in announced(title) if not _position(title)):
            name = name_in(title, title.tokens)
            named = {**describe(title, name, title.tokens), **named}
            members.insert(0, title)
        if not members:
            return
        region = Span(members[0].span.part, members[0].start, members[-1].end)
        if counted:
            for line in counted:
                line.values, line.region, line.shared = {**line.values, **named} if len(members) == 1 else {**named, **{k: v for k, v in line.values.items() if k == "colors"}}, region, len(counted) > 1
                if len(counted) > 1 and any(_is_row(member) and member is not line.sentence for member in members):
                    line.doubts.append("unclear_line")  # A table on its side, with one item in each column.
                line.position = line.position or _position(members[0])
        elif {"product", "part_number"} & set(named) and not any(lines[member] for member in members):
            done.append(Line(region, members[0], None, named))

    idle = 0
    for sentence in sentences:
        found = _labelled(sentence) if sentence.alone or sentence.bullet else {}
        idle = 0 if found else idle + 1
        moved = members and (sentence.source is not members[0].source or sentence.voice != members[0].voice)
        if moved or idle > 8 or (found and set(found) & set(values)) or (_position(sentence) and "quantity" in values):
            close()
            values, members = {}, []
        if found:
            values |= found
            members.append(sentence)
    close()
    return done


def _is_asked(sentence: Sentence, lines: list[Line], above: Sentence | None) -> bool:
    """A count in running text is an item only where its sentence asks for something."""
    counts = [line.quantity for line in lines if line.quantity]
    labelled = any("quantity" in hit.tags for hit, _, _ in announced(sentence))
    if Zone.SIGNATURE in sentence.zones:
        return "add" in sentence.role_tags and all(count.strength == SURE for count in counts)
    if sentence.role_tags & {"request", "add", "change", "breaks"} or labelled or sentence.question:
        return True
    if all("part_number" in line.values for line in lines):
        return True
    if not sentence.listed:
        return above is not None and above is sentence.previous and above.text.endswith(":")
    if any(plain and sentence.index_at(hit.start) <= 1 and hit.tags & {"destination", "other_number", "delivery_date", "payment_terms", "other_place", "addressee"} and "product" not in hit.tags for hit, _, plain in announced(sentence)):
        return False
    follows = sentence.previous is not None and any(token.strength >= PLACED for token in sentence.previous.tokens)
    return sentence.bullet or any(count.strength == SURE for count in counts) or follows or (above is not None and bool(above.text.endswith(":") or "request" in above.role_tags))


def read_lines(sentences: list[Sentence]) -> list[Line]:
    """All lines, with those that lack a quantity or a name. Numbers must have been weighed."""
    found: dict[Sentence, list[Line]] = {}
    leads: dict[Sentence, Sentence | None] = {}
    for sentence in sentences:
        lines = _sentence_lines(sentence, _counts(sentence))
        if lines or sentence.bullet:
            previous = sentence.previous
            above = leads[sentence] = leads[previous] if previous in leads and previous and previous.listed and not previous.text.endswith(":") else lead_in(sentence)
            if lines and not _is_asked(sentence, lines, above):
                lines = []
            role = "cancelled" if _is_cancelled(sentence) else role_of_lead_in(above) if sentence.listed and "request" not in sentence.role_tags else ""
            if not lines and sentence.bullet and Zone.SIGNATURE not in sentence.zones and not _labelled(sentence):
                values = describe(sentence, name_in(sentence, sentence.tokens), sentence.tokens)
                lines = [Line(sentence.span, sentence, None, values, _position(sentence))] if values else []
            for line in lines:
                line.role = role
                if line.named and "part_number" not in line.values and _is_form_row(sentence):
                    line.doubts.append("unclear_line")
        found[sentence] = lines
    unfinished = _blocks(sentences, found)
    _drop_attributes(found)
    return sorted([*unfinished, *(line for lines in found.values() for line in lines)], key=lambda line: (line.region.part, line.region.start))


def _drop_attributes(found: dict[Sentence, list[Line]]) -> None:
    """Inside a block that labels its own quantity, "Fans per unit: 3" describes the item."""
    blocks = [line.region for lines in found.values() for line in lines if line.region != line.sentence.span and line.region.start < line.sentence.start]
    index = 0
    for sentence, lines in found.items():
        while index < len(blocks) and blocks[index].part == sentence.span.part and blocks[index].end < sentence.start:
            index += 1
        if index < len(blocks) and blocks[index].overlaps(sentence.span) and "quantity" not in _labelled(sentence) and ":" in sentence.text:
            for token in sentence.tokens:
                token.role = token.role or ("dimension" if token.strength < SURE else "")
            lines[:] = [line for line in lines if not (line.quantity and line.quantity.role)]


def _is_form_row(sentence: Sentence) -> bool:
    """Under other rows of a form, the words before a count may be its label rather than a thing."""
    rows = [sentence, sentence.previous, sentence.previous.previous if sentence.previous else None]
    return all(row and not row.bullet and row.block == sentence.block and sum(token.kind is Kind.GAP for token in row.tokens) == 1 for row in rows) and not any(token.strength >= PLACED for row in rows[1:] if row for token in row.tokens)


def _is_cancelled(sentence: Sentence) -> bool:
    struck = [token for token in sentence.tokens if is_content(token) and Zone.STRUCK in sentence.source.part.zones_at(token.start)]
    return sentence.listed and ("cancelled" in sentence.role_tags or len(struck) * 2 > sum(map(is_content, sentence.tokens)))


def subject_of(sentence: Sentence) -> dict[str, Span]:
    """What a sentence with no quantity asks about: "Please quote the CP-08 canvas pouch"."""
    tokens = sentence.tokens
    code = code_in(sentence, tokens)
    for hit in reversed(sentence.roles):
        name = name_in(sentence, tokens[sentence.index_from(hit.end) :]) if "request" in hit.tags else []
        if name and (code is None or code in name or 0 < code.start - name[-1].end < 16):
            return describe(sentence, name, tokens)
    if code is None:
        return {}
    first = last = tokens.index(code)
    while is_content(at(tokens, last + 1)) and last - first < 8:
        last += 1
    if first == last:
        while is_content(at(tokens, first - 1)) and last - first < 3 or at(tokens, first - 1).text == "(":
            first -= 1
    return describe(sentence, tokens[first : last + 1], tokens)


def color_of(sentence: Sentence) -> Span | None:
    labelled = any("colors" in hit.tags for hit in sentence.labels)
    colors = colors_in(sentence, sentence.tokens) if labelled else []
    return spanning(colors) if colors else None
