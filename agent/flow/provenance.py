"""How a result came about, in versions, hashes and counts. It holds no mail content."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import config
from agent.flow.job import Answers, Job
from config.schema import BUILT_IN, Schemas
from config.settings.desk import DeskSettings
from rules import hashing

_RULE_KEYS = {"rules", "computed", "item_computed"}


@cache
def _word_lists() -> str:
    root = Path(config.__file__).parent
    paths = [path for path in root.rglob("*.toml") if path.parent != BUILT_IN]
    return hashing.of_data({p.relative_to(root).as_posix(): tomllib.loads(p.read_text("utf-8")) for p in paths})


class Provenance:
    def __init__(self, desk: DeskSettings, schemas: Schemas) -> None:
        shared = {"words": _word_lists(), "desk": desk.model_dump(mode="json", exclude={"schemas"})}
        self._of_other = {"rules": hashing.of_data(shared), "schema": None}
        self._of_kind = {
            kind: {
                "rules": hashing.of_data(shared | schema.model_dump(mode="json", include=_RULE_KEYS)),
                "schema": hashing.of_data(schema.model_dump(mode="json", exclude=_RULE_KEYS)),
            }
            for kind, schema in schemas.items()
        }

    def of(self, job: Job) -> dict[str, Any]:
        calls = [call for answer in job.answers for call in answer["calls"]]
        prompt, completion = (sum(call[name] for call in calls) for name in ("prompt_tokens", "completion_tokens"))
        return {
            "version": config.VERSION,
            "reader": job.reader,
            "replayed": bool(job.recorded and job.answers),
            "model": _last(job.answers, "model"),
            "parameters": _last(job.answers, "parameters"),
            "tokens": {"prompt": prompt, "completion": completion, "total": prompt + completion},
            "hashes": {
                "raw": hashing.of_bytes(job.raw),
                "text": hashing.of_data([[part.id, part.text] for part in job.document.parts]),
                "prompt": hashing.of_data(sorted({a["prompt"] for a in job.answers if a["calls"]})) if calls else None,
                **self._of_kind.get(job.verdict.kind, self._of_other),
            },
            "calls": calls,
        }


def _last(answers: Answers, name: str) -> Any:
    return next((answer[name] for answer in reversed(answers) if answer.get(name)), None)
