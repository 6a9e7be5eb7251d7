"""The steps as a LangGraph. It has no checkpointer: work state lives in the database."""

import os
from collections.abc import Callable
from typing import Any, TypedDict, get_args, get_type_hints

import langsmith
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from agent.flow.job import Job
from agent.flow.steps import Steps


class State(TypedDict):
    job: Job


Graph = CompiledStateGraph[State, None, State, State]


def _on_job(step: Callable[[Job], str | None]) -> Callable[..., Any]:
    return lambda state: step(state["job"])


def build(steps: Steps) -> Graph:
    # An inherited LANGSMITH_TRACING would upload every mail.
    langsmith.configure(enabled=False)
    # With tracing off, LangChain raises on every call while one of its older switches is set.
    for name in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
        os.environ.pop(name, None)

    graph = StateGraph(State)
    for name in ("parse", "screen", "classify", "read", "ask_model", "verify", "compare", "route"):
        graph.add_node(name, _on_job(getattr(steps, name)))

    def branch(node: str, choice: Callable[[Job], str]) -> None:
        graph.add_conditional_edges(node, _on_job(choice), list(get_args(get_type_hints(choice)["return"])))

    graph.add_edge(START, "parse")
    branch("parse", steps.after_parse)
    graph.add_edge("screen", "classify")
    branch("classify", steps.after_classify)
    graph.add_edge("read", "verify")
    branch("ask_model", steps.after_model)
    graph.add_edge("verify", "compare")
    graph.add_edge("compare", "route")
    graph.add_edge("route", END)
    return graph.compile()
