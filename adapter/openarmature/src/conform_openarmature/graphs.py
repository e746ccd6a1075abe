"""Builds and compiles a plan's graphs with the engine's builder."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from openarmature import graph as engine
from openarmature import observability

from conform_kit import Json, body, of_state, pick

from .case import Case
from .middleware import middleware_of
from .observers import planned_observer
from .records import plain
from .state import state_class

type Builder = engine.GraphBuilder[Any]
type Compiled = engine.CompiledGraph[Any]


class Graphs:
    """Compiles each of a plan's graphs when it is first needed, and attaches its observers."""

    def __init__(self, case: Case, observers: list[Json]) -> None:
        self._case = case
        self._observers = observers
        self._compiled: dict[str, Compiled] = {}

    def __getitem__(self, name: str) -> Compiled:
        if name not in self._compiled:
            compiled = self._compile(name, self._case.plan["graphs"][name])
            for planned in self._observers:
                if planned.get("graph") == name:
                    subscribed = planned_observer(planned, self._case)
                    compiled.attach_observer(subscribed.observer, phases=subscribed.phases)
            self._compiled[name] = compiled
        return self._compiled[name]

    def _compile(self, name: str, graph: Json) -> Compiled:
        builder = engine.GraphBuilder(state_class(graph))
        for node in graph["nodes"]:
            self._add_node(builder, name, node)
        for edge in graph["edges"]:
            self._add_edge(builder, edge)
        for middleware in middleware_of(graph, self._case):
            builder.add_middleware(middleware)
        if name == "@root" and self._case.checkpoints:
            self._case.checkpoints.register(builder)
        if "entry" in graph:
            builder.set_entry(graph["entry"])
        return _identify_subgraphs(builder.compile(), graph)

    def _add_edge(self, builder: Builder, edge: Json) -> None:
        if "route" in edge:
            route = of_state(edge["route"], self._case)
            builder.add_conditional_edge(edge["from"], lambda state: _target(route(state)))
        else:
            builder.add_edge(edge["from"], _target(edge.get("to")))

    def _add_node(self, builder: Builder, graph: str, node: Json) -> None:
        name = node["name"]
        middleware = (*middleware_of(node, self._case), self._visit_recorder(graph, name))
        if "steps" in node:
            builder.add_node(name, body(node["steps"], self._case), middleware=middleware)
        elif "subgraph" in node:
            child, projection = self[node["subgraph"]["graph"]], _projection(node["subgraph"])
            builder.add_subgraph_node(name, child, projection, middleware=middleware)
        elif "fan_out" in node:
            builder.add_fan_out_node(name, middleware=middleware, **self._fan_out(node["fan_out"]))
        else:
            planned = node["parallel_branches"]
            builder.add_parallel_branches_node(
                name,
                branches={each["name"]: self._branch(each) for each in planned["branches"]},
                middleware=middleware,
                **pick(planned, "error_policy", "errors_field"),
            )

    def _fan_out(self, planned: Json) -> Json:
        options = {key: planned[key] for key in planned.keys() - {"graph", "middleware"}}
        for key in ("count", "concurrency"):
            if isinstance(options.get(key), list):
                options[key] = of_state(options[key], self._case)
        return options | {
            "subgraph": self[planned["graph"]],
            "subgraph_identity": planned["graph"],
            "instance_middleware": middleware_of(planned, self._case),
        }

    def _branch(self, planned: Json) -> engine.BranchSpec[Any]:
        return engine.BranchSpec(
            subgraph=self[planned["graph"]] if "graph" in planned else None,
            call=body(planned["steps"], self._case) if "steps" in planned else None,
            when=of_state(planned["when"], self._case) if "when" in planned else None,
            middleware=middleware_of(planned, self._case),
            **pick(planned, "inputs", "outputs"),
        )

    def _visit_recorder(self, graph: str, node: str) -> engine.Middleware:
        async def record(state: Any, rest: engine.NextCall) -> Mapping[str, Any]:
            visit = {
                "graph": graph,
                "node": node,
                "attempt_index": observability.current_attempt_index(),
                "fan_out_index": observability.current_fan_out_index(),
                "state": plain(state),
            }
            self._case.record("visits", visit)
            self._case.result.setdefault("invocation_id", observability.current_invocation_id())
            self._case.result.setdefault("correlation_id", observability.current_correlation_id())
            return await rest(state)

        return record


def _target(name: Any) -> Any:
    return engine.END if name is None else name


def _projection(subgraph: Json) -> Any:
    maps = pick(subgraph, "inputs", "outputs")
    if not pick(subgraph, "projects_in", "projects_out"):
        return engine.ExplicitMapping(**maps) if maps else None
    declared = engine.DeclaredSameName[Any, Any](
        in_fields=subgraph.get("projects_in", ()), out_fields=subgraph.get("projects_out", ())
    )
    # A node takes one projection, so declaring both forms means giving one object both.
    vars(declared).update(maps)
    return declared


def _identify_subgraphs(compiled: Compiled, graph: Json) -> Compiled:
    """Names each subgraph node's graph, for which the builder has no parameter."""
    nodes: Json = dict(compiled.nodes)
    for node in graph["nodes"]:
        if "subgraph" in node:
            name, identity = node["name"], node["subgraph"]["graph"]
            nodes[name] = dataclasses.replace(nodes[name], subgraph_identity=identity)
    return dataclasses.replace(compiled, nodes=nodes)
