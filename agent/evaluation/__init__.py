"""Scores the product on labelled mail."""

from agent.evaluation.labels import Case, cases_in
from agent.evaluation.scores import MEANINGS, Ratio, Scores
from agent.evaluation.trial import Report, Trial, evaluate

__all__ = ["MEANINGS", "Case", "Ratio", "Report", "Scores", "Trial", "cases_in", "evaluate"]
