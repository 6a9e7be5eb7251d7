"""Turns labelled mail and sentences into examples for each model."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agent.evaluation.labels import Case, Label
from agent.flow.job import Job
from agent.flow.steps import Steps
from agent.readers import builtin
from agent.training.spans import placed_values
from config.schema import Schema
from config.weights import BUSINESS, DOUBT
from rules.analysis import Analysis
from rules.document import Span
from rules.mentions.lexicon import plain
from rules.record import OTHER
from rules.trained import bags
from rules.trained.features import describe
from rules.trained.model import NOTHING


class Example(NamedTuple):
    model: str
    sequence: list[list[str]]
    labels: list[str]


def _of_class(model: str, features: list[str], *, member: bool) -> Example:
    return Example(model, [features], [model if member else NOTHING])


def _unjudged(analysis: Analysis, label: Label, schema: Schema) -> list[Span]:
    """Where the scanner reads a field on which the label is silent. Those words must not be learnt as no value."""
    read = builtin.read(analysis, schema)
    silent = {name for name in schema.items for item in label.items or () if name not in item}
    values = [given for name, given in read.fields.items() if name not in label.fields]
    values += [given for item in read.items for name, given in item.items() if name in silent]
    return [given.at for given in values if given.at]


def _tagged(analysis: Analysis, label: Label, schema: Schema) -> Iterator[Example]:
    values = placed_values(analysis, label, schema)
    unjudged = [span for span in _unjudged(analysis, label, schema) if not any(span.overlaps(at) for _, at in values)]
    for (sentence, *_), features in describe(analysis.view(schema).scan):
        if any(map(sentence.span.overlaps, unjudged)):
            continue
        near = [(name, span) for name, span in values if span.overlaps(sentence.span)]
        names = [next((name for name, span in near if span.overlaps(token.span)), NOTHING) for token in sentence.tokens]
        yield Example(schema.kind, features, names)


def from_mail(steps: Steps, case: Case) -> Iterator[Example]:
    job, label = Job(case.mail.read_bytes(), case.mail.name), case.label
    steps.parse(job)
    if job.ruled_out:
        return
    steps.screen(job)
    if label.route == "ignored" or label.kind != OTHER:
        yield _of_class(BUSINESS, bags.of_mail(job.analysis), member=label.route != "ignored")
    if label.route == "verified":
        yield from (_of_class(DOUBT, bags.bag(each.text), member=False) for each in bags.spoken(job.analysis.scan))
    schema = steps.schemas.get(label.kind)
    # What a label leaves out would be learnt as no value.
    if schema and label.fields and (label.items is not None or not schema.items):
        yield from _tagged(job.analysis, label, schema)


def from_sentences(path: Path) -> Iterator[Example]:
    """A file such as `en.doubt.txt` or `en.plain.txt`, with one sentence a line."""
    for line in filter(str.strip, path.read_text("utf-8").splitlines()):
        yield _of_class(DOUBT, bags.bag(plain(line)), member=path.name.endswith(f".{DOUBT}.txt"))
