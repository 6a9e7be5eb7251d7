"""Each limit is tried with the parsers' memory capped far below what the input would take unchecked."""

import pytest

from tests.support.mail import HEAD, eml, msg, multipart, read, storage, tnef, zipped

MB = 1 << 20


def nested(wrap, seed, depth=12):
    for level in range(depth):
        seed = wrap(seed, level)
    return seed


def in_multipart(inner, level):
    return b"Content-Type: multipart/mixed; boundary=x%dx\n\n--x%dx\n%b\n--x%dx--\n" % (level, level, inner, level)


def attached(data):
    return eml("x", files=[("file", data)])


PAST = {
    "size": ("mail_mb", {}, lambda: HEAD + b"\n" + b"x" * 51 * MB),
    "text": ("characters", {}, lambda: HEAD + b"\n" + b"five words on a line\n" * 100_000),
    "lines": ("characters", {}, lambda: HEAD + b"\n" + b"a\n" * 10 * MB),
    "text file": ("characters", {}, lambda: attached(zipped(("a", b"ab c\n" * 2 * MB)))),
    "html text": ("characters", {"characters": 1000}, lambda: eml(html="<p>word</p>" * 500)),
    "text of all files": ("characters", {"characters": 1000}, lambda: eml("x " * 300, files=[("a", b"y " * 300)])),
    "zip bomb": ("unpacked_mb", {"unpacked_mb": 5}, lambda: attached(zipped(("a", bytes(20 * MB))))),
    "zips together": (
        "unpacked_mb",
        {"unpacked_mb": 1},
        lambda: eml("x", files=[("a.zip", zipped((f"{n}.dwg", bytes(MB - 9)))) for n in range(2)]),
    ),
    "parts": ("files", {}, lambda: multipart(*[b"\nx"] * 5000)),
    "zip members": ("files", {}, lambda: attached(zipped(*((str(n), b"x") for n in range(501))))),
    "nested parts": ("nesting", {}, lambda: HEAD + nested(in_multipart, b"\nx", 2000)),
    "nested zips": ("nesting", {}, lambda: attached(nested(lambda data, _: zipped(("a", data)), b"x"))),
    "nested mails": ("nesting", {}, lambda: nested(lambda data, _: attached(data), b"x")),
    "nested winmail": ("nesting", {}, lambda: nested(lambda data, _: tnef({}, [("a", data)]), tnef({}))),
    "nested outlook": (
        "nesting",
        {},
        lambda: msg({}, [("a", nested(lambda tree, _: storage({}, [("a", tree)], 24), storage({}, header=24)))]),
    ),
    "html rows": ("rows", {}, lambda: eml(html="<table>" + "<tr><td>a<td>1\n" * 10_001)),
    "pasted rows": ("rows", {}, lambda: eml("a\t1\n" * 10_001)),
    "html bomb": (
        "parse_memory_mb",
        {"parse_memory_mb": 200},
        lambda: eml(html="<p>" + "".join(f"<b id={n}>" for n in range(3000)) + "<p>x" * 3000),
    ),
}


@pytest.mark.parametrize("case", PAST)
def test_input_past_a_limit_is_held_and_the_limit_is_named(case):
    setting, limits, build = PAST[case]
    document = read(build(), **{"parse_memory_mb": 400, "parse_seconds": 60} | limits)
    causes = document.problems + [file.problem for file in document.attachments if file.problem]
    assert any(f"limits.{setting}" in cause for cause in causes), causes


def test_a_refused_mail_still_says_who_sent_it():
    document = read(HEAD + b"Subject: RFQ\n\n" + b"x" * 2 * MB, mail_mb=1)
    assert (document.sender.email, document.part("subject").text) == ("ana@buyer.example", "RFQ")


def test_a_table_at_the_limit_is_read_whole():
    document = read(eml(html="<table>" + "<tr><td>a<td>1\n" * 10_000), parse_memory_mb=400)
    assert len(document.part("body").tables[0].rows) == 10_000


def test_html_may_be_nested_deeper_than_python_recurses():
    assert read(eml(html="<div>\n" * 3000 + "500 pcs")).part("body").text == "500 pcs\n"


@pytest.mark.parametrize(
    ("html", "cause"),
    [("<div>\n" * 200_000, "nested"), ("<style>a{color:red}</style><a>x</a>\n" * 10_000, "style rules")],
    ids=["depth", "rules"],
)
def test_html_that_would_take_quadratic_time_is_refused(html, cause):
    assert cause in read(eml(html=html)).problems[0]


@pytest.mark.parametrize("unit", [" ", ">", "a", "1", "1,", "a  ", '";', "[", "<", "/*", "rgb(", "-", "thanks ", "a@"])
@pytest.mark.parametrize("form", ["plain", "style"])
def test_no_pattern_chokes_on_a_long_run(form, unit):
    """A quadratic pattern needs some 10^11 steps here, and so runs into the parsers' time limit."""
    run = (unit * (500_000 // len(unit))).encode()
    html = b"<style>%b</style><p style='color:%b'>x" % (run, run) if form == "style" else b"x"
    parts = b"\n" + (run if form == "plain" else b"x"), b"Content-Type: text/html\n\n" + html
    raws = [multipart(*parts, subtype=b"alternative"), multipart(parts[0])]
    assert [read(raw, parse_seconds=60).problems for raw in raws] == [[], []]
