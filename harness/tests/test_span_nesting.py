"""A seeded property: any nesting of subgraphs, fan-outs and branches gives the tree of its shape.

Names repeat at every depth, and calls, yields and delays fall anywhere. Each call is a tool with a
name of its own, so the expected tree says exactly where it belongs.
"""

import json
import random
import shlex
from typing import Any

import pytest
from conftest import Conform

Json = dict[str, Any]

CASES = 60
DEPTH = 4
STATE = {
    "fields": {
        "n": {"type": "int", "default": 0},
        "ns": {"type": "list", "default": []},
    }
}


class Nesting:
    """Draws a graph, and with it the spans that it must give."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.subgraphs: Json = {}
        self.calls = 0

    def case(self, name: str) -> Json:
        graph, spans = self.graph(DEPTH)
        root = {"name": "openarmature.invocation", "status": "OK", "children": spans}
        return {
            "name": name,
            "subgraphs": self.subgraphs,
            **graph,
            "expected": {"span_tree": [root]},
        }

    def graph(self, depth: int) -> tuple[Json, list[Json]]:
        names = ["a", "b"][: self.random.randint(1, 2)]
        nodes: Json = {}
        spans: list[Json] = []
        for name in names:
            nodes[name], inside = self.node(name, depth)
            spans += [
                {"name": name, "status": "OK", "children": inside},
                *self.wrap(nodes[name]),
            ]
        edges = [{"from": a, "to": b} for a, b in zip(names, [*names[1:], "END"], strict=True)]
        return {"state": STATE, "entry": "a", "nodes": nodes, "edges": edges}, spans

    def subgraph(self, depth: int) -> tuple[str, list[Json]]:
        graph, spans = self.graph(depth - 1)
        name = f"graph_{len(self.subgraphs)}"
        self.subgraphs[name] = graph
        return name, spans

    def node(self, name: str, depth: int) -> tuple[Json, list[Json]]:
        kind = self.random.choice(
            ["call", "subgraph", "fan_out", "branches"] if depth else ["call"]
        )
        if kind == "subgraph":
            graph, spans = self.subgraph(depth)
            return {"subgraph": graph}, spans
        if kind == "fan_out":
            return self.fan_out(name, depth)
        if kind == "branches":
            return self.branches(depth)
        call, span = self.call()
        return {"calls_tool": call}, [span]

    def fan_out(self, name: str, depth: int) -> tuple[Json, list[Json]]:
        graph, spans = self.subgraph(depth)
        count = self.random.randint(1, 2)
        fan_out = {
            "subgraph": graph,
            "count": count,
            "collect_field": "n",
            "target_field": "ns",
        }
        spans = spans + self.wrap(fan_out)
        instances = [
            {
                "name": name,
                "attributes": {"openarmature.node.fan_out_index": i},
                "children": spans,
            }
            for i in range(count)
        ]
        return {"fan_out": fan_out}, instances

    def branches(self, depth: int) -> tuple[Json, list[Json]]:
        branches: Json = {}
        dispatches = []
        for name in ["a", "b"][: self.random.randint(1, 2)]:
            graph, spans = self.subgraph(depth)
            branches[name] = {"subgraph": graph}
            dispatches.append({"name": name, "children": spans + self.wrap(branches[name])})
        return {"parallel_branches": {"branches": branches}}, dispatches

    def wrap(self, site: Json) -> list[Json]:
        """Perhaps gives a node, a fan-out's instances or a branch a middleware that calls."""
        if self.random.random() < 0.5:
            return []
        call, span = self.call()
        call["phase"] = self.random.choice(["pre", "post"])
        call[self.random.choice(["yield_after_call", "await_event_delivery"])] = (
            self.random.random() < 0.5
        )
        site["calls_tool_from_wrapper"] = call
        return [span]

    def call(self) -> tuple[Json, Json]:
        self.calls += 1
        name = f"tool_{self.calls}"
        call: Json = {"tool_name": name, "mock_tool": {"returns": 0}}
        if self.random.random() < 0.3:
            call["reply_delay_ms"] = self.random.randint(1, 3)
        return call, {"attributes": {"openarmature.tool.name": name}, "children": []}


def verdicts(conform: Conform, *options: str) -> dict[str, str]:
    cases = [Nesting(seed).case(f"seed_{seed}") for seed in range(CASES)]
    file = conform.write("nestings.yaml", json.dumps({"cases": cases}))
    adapter = shlex.join([str(conform.binary), "adapter", "serve", *options])
    return conform.verdicts("run", file, "--adapter", adapter)


@pytest.mark.parametrize("observer", ["queue", "inline"])
def test_every_nesting_gives_the_tree_of_its_shape(conform: Conform, observer: str) -> None:
    expected = {f"seed_{seed}": "pass" for seed in range(CASES)}
    assert verdicts(conform, "--observer", observer) == expected


@pytest.mark.parametrize("fault", ["drain-time-parent", "scalar-span-key"])
def test_the_nestings_expose_each_fault(conform: Conform, fault: str) -> None:
    assert set(verdicts(conform, "--fault", fault).values()) == {"pass", "fail"}
