"""The ERP's questions on a record, sorted for its page."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from agent.erp.view import Question
from agent.review import paths
from agent.web.views.record import DOUBTS


class Matches(NamedTuple):
    open: list[Question]
    settled: list[Question]
    obstacles: list[str]


def sort(questions: Sequence[Question], shown_lines: Container[int]) -> Matches:
    """Open questions come from any line; settled ones only from the lines on this page."""
    asking = [question for question in questions if question.problem]
    settled = [
        question
        for question in questions
        if question.answer and not question.problem
        if (line := paths.split(question.path)[0]) is None or line + 1 in shown_lines
    ]
    return Matches(asking[:DOUBTS], settled, [str(question.problem) for question in asking])
