"""A follow-up as a complete new version: what it does not restate is carried over, and its changes are flagged."""

from collections import defaultdict

from rules.document import Span
from rules.record import Evidence, Field, Flag, Location, Result
from rules.thread.follow_up import Earlier, FollowUp
from rules.thread.lines import Item, Lines, same, stems, wording_of
from rules.thread.links import code, number

REVISED = "quantity_revised"
_CODES = {"quantity": REVISED, "eta": "eta_changed"}
_SPELT_FREELY = ("buyer_company", "contact_name", "supplier", "carrier")
# A sender's plain change to one of these is shown, and needs nobody's decision.
_INFORMS = ("respond_by", "delivery_date", "destination", "incoterm", "payment_terms", "vessel", "voyage")
_WORDED = ("product", "destination", "vessel", "port_of_loading", "port_of_discharge")
_MOST_FLAGS = 50


class Version:
    def __init__(self, result: Result, mail: FollowUp, earlier: Earlier, sure: bool) -> None:
        """`sure`: the mail is tied to the earlier one by more than its subject."""
        self.result, self.mail, self.earlier, self.sure = result, mail, earlier, sure
        self.changed = False
        self.flags: list[Flag] = []
        self._raised: dict[str | None, list[Flag]] = defaultdict(list)
        for flag in result.flags:
            self._raised[flag.field].append(flag)

    def carried(self, field: Field) -> Field:
        field = field.model_copy(deep=True)
        if field.location and field.location.message is None:
            field.location.message = self.earlier.message
        return field

    def evidence(self, field: Field) -> Evidence:
        return Evidence(value=field.value, quote=field.quote, location=self.carried(field).location)

    def flag(self, code: str, message: str, path: str | None, new: Field | None, old: Field | None) -> Flag:
        flag = Flag(code=code, message=message, field=path, old=self.evidence(old) if old else None)
        if new:
            flag.quote, flag.location = new.quote, new.location
        self.changed = True
        self.flags.append(flag)
        return flag

    def merge(self, new: Item, old: Item, was: str, now: str) -> Item:
        """The fields of the mail or of one line. `was` and `now` are the line's path before and after."""
        other_part = "" != code(new.get("part_number")) != code(old.get("part_number")) != ""
        merged = {}
        for name in {**new, **old}:
            fresh, known = new.get(name, Field()), old.get(name, Field())
            raised = self._raised.pop(was + name, [])
            if other_part and name != "quantity" and not self.mail.states(fresh):
                merged[name], raised = Field(), []  # The old part's description and price are not the new one's.
            elif known.value is None:
                merged[name] = fresh
                self.changed |= self.mail.states(fresh) and name not in _SPELT_FREELY
            elif not self.mail.states(fresh):
                merged[name], raised = self.carried(known), [flag for flag in raised if flag.code == REVISED]
            else:
                merged[name] = self._restated(name, now + name, fresh, known, raised, wording_of(old, "part_number"))
            for flag in raised:
                flag.field = now + name
                if flag.code == REVISED:
                    merged[name].hold(REVISED)
            self.flags += raised
        return merged

    def _restated(self, name: str, path: str, fresh: Field, known: Field, raised: list[Flag], part: str) -> Field:
        if not known.answered:
            self.changed = True
            return fresh
        if not fresh.answered:
            kept = self.carried(known)
            kept.hold("The later mail gives another value here, which failed a check.")
            self.changed = True
            return kept
        if name in (*_WORDED, *_SPELT_FREELY) and stems(fresh.value or "") <= stems(f"{known.value} {part}"):
            raised.clear()
            return self.carried(known)  # "The anodes" is short for what the first mail said in full.
        equal = same(fresh, known)
        if name == "rfq_number":
            equal = number(self.result, name) == number(self.earlier.result, name)
        if fresh.unit in (None, known.unit):
            fresh.unit, fresh.pack_size = known.unit, fresh.pack_size or known.pack_size
        fresh.currency = fresh.currency or known.currency
        if equal and raised and all(flag.code == REVISED and not flag.old for flag in raised):
            raised.clear()
            return self.carried(known)  # It sounded like a change, and the earlier mail shows that it is none.
        if equal or name in _SPELT_FREELY:
            return fresh
        code = _CODES.get(name, "value_changed")
        title = {"eta": "ETA", "etd": "ETD"}.get(name) or name.replace("_", " ").capitalize()
        flag = self.flag(code, f"{title} changed from {known.value} to {fresh.value}.", path, fresh, known)
        for own in [each for each in raised if each.code == code]:
            raised.remove(own)
            if own.location:
                flag.quote, flag.location = own.quote, own.location
        flag.holds = not (name in _INFORMS and self.sure)
        if flag.holds:
            fresh.hold(code)
        return fresh

    def items(self, lines: Lines, dropped: dict[int, Span | None]) -> list[Item]:
        """The earlier lines in their order, then the new ones."""
        restated = {old: new for new, old in lines.pairs.items()}
        shared = {id(indexes): indexes for indexes in lines.unclear.values()}  # Many lines may share one long list.
        doubted = {index for indexes in shared.values() for index in indexes}
        items: list[Item] = []
        for index, old in enumerate(lines.old):
            new = restated.get(index)
            if index in dropped:
                self._drop(old, dropped[index])
            elif new is None:
                items.append({name: self.carried(field) for name, field in old.items()})
                if index in doubted and "quantity" in old:
                    items[-1]["quantity"].hold(REVISED)
            else:
                items.append(self.merge(lines.new[new], old, f"items[{new}].", f"items[{len(items)}]."))
        for index in [*lines.unclear, *lines.added]:
            now = f"items[{len(items)}]."
            part = lines.old[lines.breaks[index]] if index in lines.breaks else {}
            names = {name: field for name, field in part.items() if name in ("part_number", "product", "colors")}
            items.append(self.merge(lines.new[index], names, f"items[{index}].", now))
            if lines.old:
                self._add(items[-1], now, [lines.old[each] for each in lines.unclear.get(index, [])[:1]])
        return items

    def _drop(self, old: Item, words: Span | None) -> None:
        how = "cancelled" if words else "no longer listed"
        flag = self.flag("line_dropped", f"{_title(old)} is {how}.", None, None, _main(old)[1])
        if words:
            flag.quote, flag.location = self.mail.document.text(words), Location.of(self.mail.document, words)

    def _add(self, item: Item, path: str, meant: list[Item]) -> None:
        name, field = _main(item)
        code, message = "line_added", f"{_title(item)} was not in the earlier mail."
        if meant:
            code = REVISED if name == "quantity" else "value_changed"
            message = f"The mail now says {field.value}, but not which of the earlier lines it means."
            if self.flags and (self.flags[-1].code, self.flags[-1].field) == (code, path + name):
                self.flags.pop()
        self.flag(code, message, path + name, field, _main(meant[0])[1] if meant else None)
        field.hold(code)

    def all_flags(self) -> list[Flag]:
        """Flags on lines that are gone go with them. Past a screenful, changed lines are held without a flag each."""
        flags, counts = [], dict[str, int]()
        for flag in self.flags:
            counts[flag.code] = counts.get(flag.code, 0) + 1
            if counts[flag.code] <= _MOST_FLAGS or flag.field is None:
                flags.append(flag)
        # What the mail alone could only hint at, the earlier version now shows, or fills in.
        settled = {flag.code for flag in flags if flag.old} | {"too_little"}
        return flags + [flag for flag in self._raised.get(None, []) if flag.code not in settled]


def _main(item: Item) -> tuple[str, Field]:
    """The field that stands for a line."""
    stated = [name for name, field in item.items() if field.value is not None]
    name = "quantity" if "quantity" in stated or not stated else stated[0]
    return name, item.get(name, Field())


def _title(item: Item) -> str:
    name = wording_of(item, "part_number") or wording_of(item, "product")
    return f"The line for {name}" if name else "A line"
