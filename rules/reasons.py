"""Plain sentences for the reason codes on fields."""

from rules.record import Result, Route

_SENTENCES = {
    "quote_not_found": "The quoted words are not in the mail.",
    "number_not_in_quote": "The quoted words do not hold this number.",
    "value_not_in_quote": "The quoted words do not hold this value.",
    "cut_short": "The value is only part of a longer number or code.",
    "wrong_unit": "The mail gives another unit.",
    "wrong_currency": "The mail gives another currency.",
    "wrong_type": "This is not a value of the right type.",
    "placeholder": "The mail does not give a value here.",
    "not_copied": "The value must be copied exactly, and was not.",
    "reworded": "The value has words that the sender did not write.",
    "unknown_field": "This kind of mail has no such field.",
    "injection": "The value comes from text that speaks to the software.",
    "hidden_text": "The value comes from hidden text.",
    "ocr": "The value was read from a picture.",
    "ambiguous_number": "The number can be read in two ways.",
    "ambiguous_date": "The date can be read in two ways.",
    "no_exact_number": "The mail gives no single exact number.",
    "check_digit": "The check digit is wrong, so the number is probably mistyped.",
    "incomplete_list": "The mail names more than these.",
    "other_role": "The mail uses these words for something else.",
    "unlabelled": "Nothing in the mail says that this is what the value is.",
    "conflict": "The mail also gives another value for this.",
    "used_twice": "The same words were used for two values.",
    "superseded": "The mail replaces this value with a newer one.",
    "quoted_history": "The value comes from an earlier mail quoted below.",
    "other_row": "The value belongs to another line.",
    "unclear_line": "It is not clear what this line asks for.",
    "unsure": "The sender is not sure of this value.",
    "cancelled": "The sender has cancelled this line.",
    "past": "This is a past order or price.",
    "forecast": "This is a forecast, not a request.",
    "minimum": "This is a minimum order, not a request.",
    "stock": "This is stock on hand, not a request.",
    "sample": "This is a number of samples.",
    "rival": "This is another supplier's figure.",
    "pack": "This is a pack size.",
    "dimension": "This is a size or rating.",
    "total": "This is a total of several lines.",
    "quantity_revised": "The quantity was changed.",
    "eta_changed": "The date was changed.",
    "value_changed": "This value was changed.",
    "line_added": "This line was not in the earlier mail.",
    "code_left_out": "The mail gives a part number that was left out.",
    "too_long": "The mail is too long to compare all of its lines.",
    "sum_mismatch": "The amounts do not add up.",
    "date_passed": "This date had passed when the mail was sent.",
    "date_order": "The dates are in an impossible order.",
    "required": "This value is required.",
    "low_confidence": "The model was unsure of this value.",
    "votes_disagree": "The model answered differently when asked in other words.",
    "unconfirmed": "A second reading of the mail does not confirm this value.",
    "readers_disagree": "The built-in reader read something else.",
}
_FIRST = ("injection", "bank_details_changed", "withdrawn", "quantity_revised", "unreadable_attachment", "eta_changed")


def explain(code: str) -> str:
    """Users' own reasons are sentences already."""
    return _SENTENCES.get(code, code)


def headline(result: Result) -> str:
    """The one reason that a reviewer should see first."""
    if result.route is Route.IGNORED:
        return result.intent.replace("_", " ").capitalize()
    # A value's own reason says more than that the record is incomplete without it.
    doubted = set(result.needs_review)
    flags = [flag for flag in result.flags if flag.holds and not (flag.code == "incomplete" and flag.field in doubted)]
    if flags:
        return min(flags, key=lambda flag: _FIRST.index(flag.code) if flag.code in _FIRST else len(_FIRST)).message
    for path, field in result.walk():
        if field.reasons:
            return f"{path.rpartition('.')[2].replace('_', ' ').capitalize()}: {explain(field.reasons[0])}"
    return ""
