"""Builds a plan's graphs with LangGraph's `StateGraph`, and invokes them.

A subgraph is invoked from its node. A fan-out's node invokes a graph that sends each item to an
instance, and the node of parallel branches one in which each branch follows the start.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import Annotated, Any, TypedDict

from conform_kit import (
    Case,
    Engine,
    Frame,
    Json,
    Unsupported,
    body,
    evaluate,
    of_state,
    otlp,
    plans,
    timed,
)
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import get_runtime
from langgraph.types import RetryPolicy, Send
from openai import DefaultAsyncHttpxClient
from pydantic import SecretStr

# From the fields of a state to an update or a list of them, or for a graph to its final fields.
type Body = Callable[[Json], Awaitable[Any]]

# The indices of the enclosing fan-out instances, outermost first.
_instances: ContextVar[tuple[int, ...]] = ContextVar("instances", default=())


def _builder(appended: Iterable[str] = ()) -> StateGraph[Any]:
    """All fields share one channel, since LangGraph reserves some names and a plan may use any."""
    lists = frozenset(appended)

    def reduce(fields: Json, updates: Json | list[Json]) -> Json:
        for update in updates if isinstance(updates, list) else [updates]:
            joined = lists & fields.keys() & update.keys()
            fields = fields | update | {name: fields[name] + update[name] for name in joined}
        return fields

    class State(TypedDict):
        fields: Annotated[dict[str, Any], reduce]

    return StateGraph(State)


def _add_node(builder: StateGraph[Any], name: str, run: Body, **options: Any) -> None:
    async def node(state: Any) -> Json:
        return {"fields": await run(state["fields"])}

    builder.add_node(name, node, **options)


def _runner(builder: StateGraph[Any], **config: Any) -> Body:
    compiled: Any = builder.compile()

    async def run(fields: Json) -> Json:
        return dict((await compiled.ainvoke({"fields": fields}, config))["fields"])

    return run


def _mapped(names: Mapping[str, str], fields: Json) -> Json:
    return {to: fields[source] for to, source in names.items()}


def _refuse(feature: str, planned: Mapping[str, Any], *keys: str) -> None:
    if present := [key for key in keys if planned.get(key) not in (None, [], "fail_fast")]:
        raise Unsupported(feature, f"the adapter builds no `{present[0]}`")


def _graph(name: str, case: Case, **config: Any) -> Body:
    graph = case.plan["graphs"][name]
    _refuse("middleware", graph, "middleware")
    declared = graph["fields"].items()
    reducers = {key: each["name"] for key, field in declared for each in field.get("reducers", [])}
    if others := set(reducers.values()) - {"append", "last_write_wins"}:
        raise Unsupported("graph", f"LangGraph has no reducer {min(others)}")
    builder = _builder(key for key in reducers if reducers[key] == "append")
    for node in graph["nodes"]:
        _add_node(builder, node["name"], _body(node, graph, case), retry_policy=_retry(node))
    builder.add_edge(START, graph["entry"])
    for edge in graph["edges"]:
        if "route" in edge:
            route = of_state(edge["route"], case)
            builder.add_conditional_edges(edge["from"], lambda s, f=route: f(s["fields"]) or END)
        else:
            builder.add_edge(edge["from"], edge.get("to") or END)
    run = _runner(builder, **config)
    defaults = {key: field.get("default") for key, field in declared}
    return lambda fields: run(defaults | fields)


def _retry(node: plans.GraphNode) -> RetryPolicy | None:
    if not node.get("middleware"):
        return None
    retry, *others = node["middleware"]
    if others or retry["kind"] != "retry" or retry.get("classifier") is not True:
        raise Unsupported("middleware", "LangGraph has only a retry policy on a node")
    return RetryPolicy(
        max_attempts=retry.get("max_attempts", 3),
        initial_interval=retry.get("backoff_ms", 0) / 1000,
        backoff_factor=1,
        jitter=False,
        retry_on=lambda error: True,
    )


def _body(node: plans.GraphNode, parent: plans.Graph, case: Case) -> Body:
    if "steps" in node:
        return body(node["steps"], case)
    if "fan_out" in node:
        return _fan_out(node["fan_out"], case)
    if "parallel_branches" in node:
        return _branches(node["parallel_branches"], case)
    inner = case.plan["graphs"][node["subgraph"]["graph"]]
    same_names = {key: key for key in inner["fields"] if key in parent["fields"]}
    return _subgraph(node["subgraph"], same_names, case)


def _subgraph(planned: plans.Subgraph | plans.Branch, outputs: Json, case: Case) -> Body:
    inner = _graph(planned["graph"], case)

    async def run(fields: Json) -> Json:
        final = await inner(_mapped(planned.get("inputs", {}), fields))
        return _mapped(planned.get("outputs", outputs), final)

    return run


def _fan_out(planned: plans.FanOut, case: Case) -> Body:
    _refuse(
        "fan_out",
        planned,
        "middleware",
        "error_policy",
        "extra_outputs",
        "concurrency",
        "count_field",
    )
    inner, builder = _graph(planned["graph"], case), _builder()

    def send(state: Any) -> list[Send]:
        starts = enumerate(state["fields"]["starts"])
        return [Send("one instance", {"fields": {"index": i, "start": each}}) for i, each in starts]

    async def instance(sent: Json) -> Json:
        _instances.set((*_instances.get(), sent["index"]))
        return {str(sent["index"]): (await inner(sent["start"]))[planned["collect_field"]]}

    _add_node(builder, "one instance", instance)
    builder.add_conditional_edges(START, send)
    spread = _runner(builder)

    async def run(fields: Json) -> Json:
        inputs = _mapped(planned.get("inputs", {}), fields)
        if "items_field" in planned:
            items = fields[planned["items_field"]]
            starts = [inputs | {planned["item_field"]: item} for item in items]
        else:
            starts = [inputs] * evaluate(planned["count"], Frame(case, fields))
        collected = await spread({"starts": starts})
        return {planned["target_field"]: [collected[str(i)] for i in range(len(starts))]}

    return run


def _branches(planned: plans.ParallelBranches, case: Case) -> Body:
    _refuse("parallel_branches", planned, "error_policy")
    builder = _builder()

    def add(branch: plans.Branch) -> str:
        _refuse("parallel_branches", branch, "middleware", "steps", "when")
        name, inner = f"branch {branch['name']}", _subgraph(branch, {}, case)

        async def contribute(given: Json) -> Json:
            return {name: await inner(given["start"])}

        _add_node(builder, name, contribute)
        builder.add_edge(START, name)
        return name

    names = [add(branch) for branch in planned["branches"]]
    together = _runner(builder)

    async def run(fields: Json) -> list[Json]:
        updates = await together({"start": fields})
        return [updates[name] for name in names]

    return run


async def _complete(step: plans.CompleteStep, frame: Frame[Case]) -> str:
    def connect() -> ChatOpenAI:
        planned = frame.case.plan["providers"][step["provider"]]
        # LangChain's default client would outlive this case's event loop.
        client = DefaultAsyncHttpxClient()
        frame.case.cleanup.push_async_callback(client.aclose)
        return ChatOpenAI(
            model=planned["model"],
            base_url=frame.case.url(f"providers/{planned['endpoint']}/v1"),
            api_key=SecretStr("conform"),
            max_retries=0,
            http_async_client=client,
        )

    model = frame.case.once(("provider", step["provider"]), connect)
    return str((await model.ainvoke(evaluate(step["text"], frame))).text)


def _attempt(frame: Frame[Case]) -> int:
    execution = get_runtime().execution_info
    return execution.node_attempt - 1 if execution else 0


def make_engine(callbacks: list[Any]) -> Engine:
    async def invoke(action: plans.InvokeAction, case: Case) -> None:
        name = action["graph"]
        run = case.once(("graph", name), lambda: _graph(name, case, callbacks=callbacks))
        with timed(case):
            case.result["state"] = await run(action["state"])

    return Engine(
        package="conform_langgraph",
        actions={"invoke": invoke},
        steps={"complete": _complete, "span": otlp.span},
        operators={
            "attempt": _attempt,
            "fan_out_index": lambda frame: next(reversed(_instances.get()), None),
        },
        set_up=otlp.export_spans,
        instance=lambda state: _instances.get(),
    )
