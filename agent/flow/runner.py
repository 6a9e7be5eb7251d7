"""Runs mail through the steps."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from agent.flow.job import Answers, Context, Job, Outcome
from agent.flow.steps import Steps, overruled
from config.errors import QuoteproofError
from config.settings import Settings
from rules.record import OTHER, Proposal, Result

if TYPE_CHECKING:
    from agent.flow.graph import Graph


class Flow:
    """Safe to share between threads, which then share the limits on model calls."""

    def __init__(self, settings: Settings) -> None:
        self._steps = Steps(settings)
        self.schemas = self._steps.schemas

    def run(
        self,
        raw: bytes,
        source: str,
        context: Context | None = None,
        *,
        kind: str | None = None,
        answers: Answers | None = None,
    ) -> Outcome:
        """Read one mail. Raises `Wait` if it needs the model and cannot have it now.

        `kind` overrules classification. With `answers` from an earlier outcome, even empty ones, no model is called.
        """
        if kind and kind not in self.schemas:
            raise QuoteproofError(f"Unknown kind {kind!r}. Known kinds: {', '.join(self.schemas)}.")
        job = Job(raw, source, context, kind, answers)
        self._graph.invoke({"job": job})
        assert job.result
        spent = job.result.provenance["tokens"]["total"] if answers is None else 0
        return Outcome(job.document, job.result, job.answers, job.follows, job.keys, spent)

    def verify(self, raw: bytes, source: str, proposals: Iterable[Proposal]) -> list[Result]:
        """Judge values that someone else read from this mail. Nothing is read, so no graph or model is loaded."""
        steps = self._steps
        scanned = Job(raw, source, reader="proposals")
        steps.parse(scanned)
        ruling = scanned.verdict if scanned.ruled_out else None
        steps.screen(scanned)
        steps.classify(scanned)
        seen = ruling or scanned.verdict

        results = []
        for proposal in proposals:
            self.check(proposal)
            job = copy(scanned)
            job.proposal, job.verdict, job.flags = proposal, seen, []
            if proposal.kind != seen.kind:
                steps.hold_unless_kind(job, proposal.kind)
                job.verdict = overruled(proposal.kind, seen.hold)
            if proposal.kind != OTHER:
                steps.verify(job)
            steps.route(job)
            assert job.result
            results.append(job.result)
        return results

    def check(self, proposal: Proposal) -> None:
        """Refuse a proposal that names a kind or a field that no schema has, rather than drop its value unseen."""
        schema = self.schemas.get(proposal.kind)
        if schema is None and proposal.kind != OTHER:
            raise QuoteproofError(f"Unknown kind {proposal.kind!r}. Known kinds: {', '.join(self.schemas)}.")
        fields, items = (schema.fields, schema.items) if schema else ({}, {})
        unknown = [name for name in proposal.fields if name not in fields]
        unknown += [f"items.{name}" for item in proposal.items for name in item if name not in items]
        if unknown:
            raise QuoteproofError(f"The kind {proposal.kind!r} has no field {unknown[0]!r}.")

    def mermaid(self) -> str:
        """The graph that really runs, as a Mermaid diagram."""
        return self._graph.get_graph().draw_mermaid(with_styles=False)

    @cached_property
    def _graph(self) -> "Graph":
        from agent.flow.graph import build

        return build(self._steps)
