"""Judges the values of an item by the line, row and column that each stands in."""

from rules.analysis import View
from rules.checks.finding import Finding
from rules.document import Span, Zone
from rules.facts.fact import is_old
from rules.items import Items, Line
from rules.mentions.identifiers import bare, is_part_code
from rules.mentions.tokens import Kind

_REASONS = {"old": "superseded", "position": "other_role", "reference": "other_role", "year": "other_role", "background": "other_role"}  # fmt: skip
_MONEY = ("target_price", "unit_price", "amount")


def _items(view: View) -> Items:
    assert view.items
    return view.items


def holds(line: Line, span: Span) -> bool:
    return line.region.overlaps(span) or any(span.overlaps(each) for each in line.values.values())


def judge_quantity(view: View, found: Finding, homes: list[Line], *, copied: bool) -> None:
    """`homes` are the lines that the item's name and code point to. A `copied` value is the scanner's own reading."""
    items, token, span = _items(view), found.token, found.span
    assert span
    if token is None:
        return
    own = items.counted_by(token)
    wanted = [line for line in own if items.is_wanted(line)]
    role = token.role or next((line.role for line in own if not wanted), "")
    if role and role != "restated":
        found.doubts.append(_REASONS.get(role, role))
    elif wanted:
        chosen = [line for line in wanted if line in homes]
        counted = [line for line in homes if line.quantity and line.quantity.values != token.values and items.is_wanted(line)]
        if not chosen and (counted or any(line.row for line in homes)) and wanted[0].named:
            found.doubts.append("other_row")
        else:
            # Where the scanner had to guess, another reader's agreement settles it.
            found.doubts += [doubt for doubt in (chosen or wanted)[0].doubts if copied or doubt != "unclear_line"]
            found.supported = True
    elif Zone.QUOTED in view.scan.zones(span):
        found.doubts.append("quoted_history")
    elif any(line.quantity and items.is_wanted(line) for line in homes) and all(line.quantity and line.quantity.values != token.values for line in homes):
        found.doubts.append("conflict")
    elif (role == "restated" and token.strength and not homes and items.at(span)) or any(line.row and line.quantity and items.is_wanted(line) for line in items.at(span)):
        found.doubts.append("other_role")
    elif not token.strength and not any(line.row for line in items.at(span)) and token.form != "spelled" and token.kind is Kind.NUMBER and not token.measure:
        found.doubts.append("unlabelled")


def _judge_money(view: View, name: str, found: Finding, line: Line | None) -> None:
    items, token, span = _items(view), found.token, found.span
    assert span
    if line and name in line.values and line.values[name].overlaps(span):
        found.supported = True
    elif line and name in line.values and token and any(each.values == token.values for each in view.scan.tokens(line.values[name])):
        pass
    elif token and token.role in ("past", "rival", "total"):
        found.doubts.append(token.role)
    elif any(other.row or name != "target_price" for other in items.at(span)):
        if line is None or not line.region.overlaps(span):
            found.doubts.append("other_row")
        elif name in line.values or any(span.overlaps(each) for each in line.values.values()) or name == "target_price":
            found.doubts.append("other_role")
    elif name != "target_price":
        found.doubts += ["other_role"] if view.facts.at(span) and any(fact.name in ("total", "subtotal", "surcharge") for fact in view.facts.at(span)) else []
    elif not token or token.role != "target":
        found.doubts.append("unlabelled")
    elif line and (name in line.values or items.targets.get(token)) and not any(other.values.get("product") == line.values.get("product") and other.values.get("part_number") == line.values.get("part_number") and not line.shared for other in items.targets.get(token, [])):
        found.doubts.append("other_row")


def judge_value(view: View, name: str, found: Finding, line: Line | None) -> None:
    """`line` is where the item's quantity stands, once that is known."""
    items, span, scan = _items(view), found.span, view.scan
    assert span
    spec = view.schema.items[name]
    around = items.at(span)
    if name in _MONEY:
        _judge_money(view, name, found, line)
        return
    if line and holds(line, span):
        found.supported = True
    elif around and all(other.role for other in around):
        found.doubts.append(_REASONS.get(around[0].role, around[0].role))
    elif line and line.named and any(other.named and other.quantity and other.quantity.role != "old" for other in around):
        if bare(scan.folded(span)) not in bare(" ".join(scan.folded(each) for each in (line.region, *line.values.values()))) and any(map(items.is_wanted, around)):
            found.doubts.append("other_row")
    elif line is None:
        found.supported = any(map(items.is_wanted, around))
    tokens = scan.tokens(span) if name != "product" and not (line and line.values.get(name) == span) else []
    if not tokens:
        return
    sentence = scan.sentence_at(span)
    if is_old(sentence, sentence.index_at(tokens[0].start)):
        found.doubts.append("superseded")
    elif spec.type == "colors":
        labelled = any("colors" in hit.tags for hit in scan.sentence_at(span).labels) and len(tokens) > 1
        placed = line is not None and ("colors" in line.values and line.values["colors"].overlaps(span) or line.region.overlaps(span) and line.values.get("product") != span)
        if not (labelled or placed or any("color" in token.tags for token in tokens)):
            found.doubts.append("unlabelled")
    elif spec.type == "identifier":
        other = any(fact.family == "identifier" and fact.strength > 2 for fact in view.facts.at(span)) and not around
        rival = line is not None and "part_number" in line.values and bare(scan.folded(line.values["part_number"])) not in found.key
        if other or (rival and not found.supported) or (rival and line and not any(is_part_code(token, scan.style) for token in tokens)) or any(token is (line and line.quantity) for token in tokens):
            found.doubts.append("other_role")
        elif rival and line and line.row and not line.values["part_number"].overlaps(span):
            found.doubts.append("conflict")


def leaves_out_code(view: View, line: Line | None, named: list[str]) -> bool:
    """Whether the mail gives the line a code that none of the item's values has."""
    code = line.values.get("part_number") if line else None
    return code is not None and not any(bare(view.scan.folded(code)) in bare(value) for value in named)
