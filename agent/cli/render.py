"""Results for a terminal. A sender's text is never markup, and never a control sequence."""

import sys
import unicodedata

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from rules.reasons import explain
from rules.record import Field, Location, Result, Status

_COLOURS = {"verified": "green", "review": "yellow", "rejected": "red", "ignored": "dim", "missing": "dim"}
_LONGEST_QUOTE = 400


def printable(text: object) -> str:
    """One line, with control, zero-width and direction characters spelt out."""
    line = " ".join(str(text).split())
    if line.isprintable():
        return line
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c for c in line)


def plain(text: object, style: str = "") -> Text:
    return Text(printable(text), style)


def complain(message: object) -> None:
    print(f"quoteproof: {printable(message)}", file=sys.stderr)


def emit(result: Result, as_json: bool) -> None:
    if not as_json:
        show(result)
        return
    # ASCII only: safe in any terminal and locale, and no U+2028 to break a line.
    print(result.model_dump_json(ensure_ascii=True), flush=True)


def show(result: Result, console: Console | None = None) -> None:
    """Print the route and flags, then each stated value beside its quote."""
    console = console or Console()
    what = result.kind + (f" ({result.intent.replace('_', ' ')})" if result.intent else "")
    route = plain(result.route, f"bold {_COLOURS[result.route]}")
    console.print(Text("  ").join([plain(result.source, "bold"), plain(what), route]))
    flags = Table.grid(Column(no_wrap=True), Column(overflow="fold"))
    for flag in result.flags:
        mark = Text("  ! ", "yellow") if flag.holds else Text("  i ", "dim")
        flags.add_row(mark, plain(flag.message) + " " + plain(f"[{flag.code}]", "dim"))
        if flag.old and flag.old.quote:
            flags.add_row("", Text.assemble(("was: ", "dim"), _quoted(flag.old.quote)))
        if flag.quote:
            flags.add_row("", Text.assemble(("now: " if flag.old else "", "dim"), _quoted(flag.quote)))
    if flags.rows:
        console.print(flags)

    table = Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
    table.add_column("Field", overflow="fold")
    table.add_column("Status", no_wrap=True)
    table.add_column("Value", overflow="fold")
    table.add_column("Quote", overflow="fold")
    for path, field in result.walk():
        if field.status is not Status.MISSING or field.reasons:
            table.add_row(plain(path), plain(field.status, _COLOURS[field.status]), _value(field), _evidence(field))
    if table.rows:
        console.print(table)
    if result.rows.found:
        console.print(Text(f"  {result.rows.found} rows, {result.rows.read} read", "dim"))
    console.print()


def _quoted(quote: str) -> Text:
    return plain(f"“{quote[:_LONGEST_QUOTE]}{'…' * (len(quote) > _LONGEST_QUOTE)}”")


def _value(field: Field) -> Text:
    lines = [plain(field.value or "", "bold")]
    meaning = ", ".join(field.normalized) if isinstance(field.normalized, list) else field.normalized
    meaning = " ".join(word for word in (meaning, field.unit, field.currency) if word)
    if field.normalized and meaning != field.value:
        lines.append(plain(f"= {meaning}", "dim"))
    if field.confidence is not None:
        lines.append(plain(f"confidence {field.confidence:.2f}", "dim"))
    return Text("\n").join(lines)


def _evidence(field: Field) -> Text:
    lines = [_quoted(field.quote)] if field.quote else []
    if field.location and (place := _place(field.location)):
        lines.append(plain(place, "dim"))
    lines += [plain(explain(reason), _COLOURS[field.status]) for reason in field.reasons]
    return Text("\n").join(lines)


def _place(location: Location) -> str:
    earlier = f"mail {location.message}" if location.message else None
    page = f"page {location.page}" if location.page else None
    return ", ".join(word for word in (earlier, location.file, location.sheet, page, location.cell) if word)
