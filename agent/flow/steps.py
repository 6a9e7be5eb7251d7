"""The steps of the flow, and the choices between them."""

from threading import Lock
from typing import TYPE_CHECKING, Literal

from agent.flow.job import Job, Wait
from agent.flow.provenance import Provenance
from agent.readers import builtin
from config.errors import ServiceError
from config.schema import load_schemas
from config.settings import Settings
from connectors import mail
from rules import confidence, custom, guards, thread, trained
from rules.analysis import Analysis
from rules.classify import Verdict, by_headers, classify
from rules.record import OTHER, Flag, Result
from rules.routing import route
from rules.verify import verify

if TYPE_CHECKING:
    from agent.readers.model import ModelReader

MODEL_PAUSE = 60.0
BUDGET_PAUSE = 900.0
_USUAL_INTENT = {"rfq": "request", "shipping": "notice"}


class Steps:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.desk = settings.desk
        self.schemas = load_schemas(self.desk.schemas)
        confidence.check_thresholds(self.desk, self.schemas)
        self._provenance = Provenance(self.desk, self.schemas)
        self._model: ModelReader | None = None
        self._lock = Lock()

    def parse(self, job: Job) -> None:
        job.document = mail.parse(job.raw, job.source, self.settings.limits)
        if not job.forced_kind and (verdict := by_headers(job.document)):
            job.verdict, job.ruled_out = verdict, True

    def screen(self, job: Job) -> None:
        job.screening = guards.screen(job.document, self.desk)
        job.analysis = Analysis(job.document, self.schemas, self.desk, job.screening)

    def classify(self, job: Job) -> None:
        self._look_back(job)
        job.verdict = classify(job.analysis, job.earlier.result.kind if job.earlier else None)
        if job.forced_kind and job.forced_kind != job.verdict.kind:
            job.verdict = overruled(job.forced_kind, None)
        if self._reads_twice(job) and not (self.settings.model or job.recorded):
            job.verdict = trained.reconsider(job.analysis, job.verdict)

    def sort(self, job: Job) -> None:
        self.parse(job)
        if not job.ruled_out:
            self.screen(job)
            self.classify(job)

    def after_sorting(self, job: Job) -> Literal["read", "ask_model", "route"]:
        if job.ruled_out:
            return "route"
        worth_a_call = self.settings.model and not _is_listed_newsletter(job)
        if job.recorded or (job.recorded is None and worth_a_call):
            return "ask_model"
        return "route" if job.verdict.kind == OTHER else "read"

    def read(self, job: Job) -> None:
        job.proposal = builtin.read(job.analysis, self.schemas[job.verdict.kind])

    def ask_model(self, job: Job) -> None:
        from agent.readers.model import interpret

        if job.recorded:
            job.answers = job.recorded
        else:
            self._call_model(job)
        reading = interpret(job.analysis, self.schemas, job.answers)
        job.flags += reading.flags
        if reading.proposal and self._accept_kind(job, reading.proposal.kind):
            job.reader, job.proposal = "model", reading.proposal
        elif job.verdict.kind != OTHER:
            self.read(job)  # The mail is held, and its reviewer should not have to start from an empty record.

    def after_model(self, job: Job) -> Literal["verify", "route"]:
        return "route" if job.verdict.kind == OTHER else "verify"

    def verify(self, job: Job) -> None:
        schema = self.schemas[job.verdict.kind]
        result = job.result = verify(job.analysis, schema, job.proposal)
        self._label(job, result)
        confidence.apply(result, self.desk)
        if job.reader == "model":
            confidence.cross_check(result, verify(job.analysis, schema, builtin.read(job.analysis, schema)), schema)
        elif self._reads_twice(job):
            trained.judge(job.analysis.view(schema), job.proposal, result)

    def compare(self, job: Job) -> None:
        self._look_back(job)
        if job.earlier and job.result and thread.compare(job.result, job.document, job.earlier):
            job.follows = job.earlier.message

    def route(self, job: Job) -> None:
        if job.result is None:
            job.result = Result(flags=[] if job.ruled_out else _flags_for_other(job))
            self._label(job, job.result)
        schema = self.schemas.get(job.result.kind)
        if schema:
            custom.apply(job.result, schema)
        route(job.result, schema)
        # A follow-up would inherit an older value in its place, and a user's rule may rest on it.
        if schema and not (job.follows or schema.rules or schema.computed or schema.item_computed):
            trained.leave_out(job.result, schema)
        job.result.provenance = self._provenance.of(job)

    def hold_unless_kind(self, job: Job, kind: str) -> None:
        """Hold a mail that the built-in classifier has grounds to take for something else."""
        seen = job.verdict
        if kind != seen.kind and (seen.kind != OTHER or seen.intent != "office"):
            message = f"This may be {self._title(kind)}, or {self._title(seen.kind)}. Check which."
            job.flags.append(Flag(code="kind_unsure", message=message))

    def _reads_twice(self, job: Job) -> bool:
        return self.desk.second_reader and job.reader == "built-in"

    def _title(self, kind: str) -> str:
        return "other mail" if kind == OTHER else f"of the kind “{self.schemas[kind].title or kind}”"

    def _accept_kind(self, job: Job, kind: str) -> bool:
        """The model decides the kind, except that it cannot make a business mail disappear or undo a rescue."""
        self.hold_unless_kind(job, kind)
        if kind != job.verdict.kind:
            if kind == OTHER or job.forced_kind:
                return False
            job.verdict = overruled(kind, job.verdict.hold)
        return True

    def _call_model(self, job: Job) -> None:
        from agent.readers.model import ModelReader, tokens_of

        if job.context and not job.context.may_spend():
            raise Wait(BUDGET_PAUSE, "Today's token budget is spent.", budget=True)
        with self._lock:
            if self._model is None:
                assert self.settings.model
                self._model = ModelReader(self.settings.model)
        schemas = {job.forced_kind: self.schemas[job.forced_kind]} if job.forced_kind else self.schemas
        try:
            # One at a time, so that the tokens of earlier answers are counted when a later call fails.
            for answer in self._model.ask(job.document, schemas, forced=bool(job.forced_kind)):
                job.answers.append(answer)
        except ServiceError as error:
            raise Wait(error.retry_after or MODEL_PAUSE, str(error), tokens=tokens_of(job.answers)) from error

    def _look_back(self, job: Job) -> None:
        keys = thread.keys(job.document, job.result)
        if job.context and keys != job.keys:
            job.earlier = job.context.earlier(keys)
        job.keys = keys

    def _label(self, job: Job, result: Result) -> None:
        result.source, result.message_id = job.source, job.document.message_id
        result.kind, result.intent = job.verdict.kind, job.verdict.intent
        for flag in [job.verdict.hold, *job.flags]:
            if flag and flag not in result.flags:
                result.flags.append(flag)


def overruled(kind: str, hold: Flag | None) -> Verdict:
    """The verdict for a kind that a person or a model chose against the built-in classifier."""
    return Verdict(kind, _USUAL_INTENT.get(kind, kind), hold)


def _is_listed_newsletter(job: Job) -> bool:
    """Headers and text agree. Either alone may be a request: from a group alias, or with an unsubscribe footer."""
    header = job.document.header
    listed = bool(header("list-unsubscribe")) or header("precedence").lower() in ("bulk", "junk")
    return listed and job.verdict.intent == "newsletter"


def _flags_for_other(job: Job) -> list[Flag]:
    """Mail that is none of our business is still held if it could not be read, or tries to steer its reader."""
    return [
        flag.model_copy(update={"holds": False}) if flag.code == "hidden_text" else flag for flag in job.screening.flags
    ]
