"""Prometheus metrics. They come from the database, so any one process reports for all workers."""

from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from agent.service.desk import Desk
from agent.service.health import report
from storage import claims, health, listing
from storage.models.base import now
from storage.models.records import State


def render(desk: Desk) -> bytes:
    return generate_latest(_Gauges(desk))


class _Gauges(Collector):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with self._desk.database.reading() as session:
            counts = listing.counts(session)
            oldest = claims.oldest_unread(session)
            tokens = health.spent(session, self._desk.today())
        state = report(self._desk)
        by_state = {name: counts.pop(name) for name in State}
        polled = {row.name: row.ok_at.timestamp() if row.ok_at else 0 for row in state.mailboxes}
        failures = {row.name: row.failures for row in state.mailboxes}
        yield _gauge("healthy", "1 if the health route passes.", state.ok)
        yield _gauges("records", "Records by state.", "state", by_state)
        yield _gauges("unread_mails", "Stored mail without a record.", "stage", counts)
        yield _gauge("oldest_unread_seconds", "How long mail has waited.", (now() - (oldest or now())).total_seconds())
        yield _gauges("mailbox_read_timestamp_seconds", "The last successful poll.", "mailbox", polled)
        yield _gauges("mailbox_failures", "Failed polls in a row.", "mailbox", failures)
        yield _gauge("model_failures", "Failed model calls in a row.", state.model.failures if state.model else 0)
        yield _gauge("model_tokens_today", "Tokens used today.", tokens)


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"quoteproof_{name}", meaning, max(value, 0))


def _gauges(name: str, meaning: str, label: str, values: Mapping[Any, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"quoteproof_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family
