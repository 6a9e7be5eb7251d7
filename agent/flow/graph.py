"""The steps as a LangGraph. It has no checkpointer: work state lives in the database."""

import os
from collections.abc import Callable
from typing import TypedDict, get_args, get_type_hints

import langsmith
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from agent.flow.job import Job
from agent.flow.steps import Steps


class State(TypedDict):
    job: Job


Graph = CompiledStateGraph[State, None, State, State]


def _add(graph: StateGraph[State], name: str, *steps: Callable[[Job], None], then: str | Callable[[Job], str]) -> None:
    """A node costs more than most steps do, so small steps share one."""

    def run(state: State) -> Command[str] | None:
        for step in steps:
            step(state["job"])
        return None if isinstance(then, str) else Command(goto=then(state["job"]))

    if isinstance(then, str):
        graph.add_node(name, run).add_edge(name, then)
    else:
        graph.add_node(name, run, destinations=get_args(get_type_hints(then)["return"]))


def build(steps: Steps) -> Graph:
    # An inherited LANGSMITH_TRACING would upload every mail.
    langsmith.configure(enabled=False)
    # With tracing off, LangChain raises on every call while one of its older switches is set.
    for name in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
        os.environ.pop(name, None)

    graph = StateGraph(State)
    graph.add_edge(START, "sort")
    _add(graph, "sort", steps.sort, then=steps.after_sorting)
    _add(graph, "read", steps.read, then="verify")
    _add(graph, "ask_model", steps.ask_model, then=steps.after_model)
    _add(graph, "verify", steps.verify, steps.compare, then="route")
    _add(graph, "route", steps.route, then=END)
    return graph.compile()
