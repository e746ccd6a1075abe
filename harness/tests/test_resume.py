"""Wherever a run crashes, resuming it gives what an undisturbed run would."""

import json
import random
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pytest
from conftest import Conform

TRAIL = {
    "fields": {
        "trail": {"type": "list<string>", "reducer": "append", "default": []},
        "marks": {"type": "list<any>", "default": []},
    }
}


@dataclass
class RandomGraphs:
    """Nests subgraphs, fan-outs and branches whose function nodes each append their own name."""

    choices: random.Random
    subgraphs: dict[str, Any] = field(default_factory=dict)
    crashes: list[dict[str, Any]] = field(default_factory=list)
    nodes_made: int = 0

    def graph(self, depth: int) -> tuple[dict[str, Any], list[str]]:
        """A graph, and the trail that it leaves."""
        nodes: dict[str, Any] = {}
        trail: list[str] = []
        for _ in range(self.choices.randint(1, 3)):
            self.nodes_made += 1
            name = f"node{self.nodes_made}"
            nodes[name], part = self.node(name, depth)
            self.crashes.append({"after_node": name})
            trail += part
        names = [*nodes, "END"]
        edges = [{"from": a, "to": b} for a, b in pairwise(names)]
        return {
            "state": TRAIL,
            "entry": names[0],
            "nodes": nodes,
            "edges": edges,
        }, trail

    def node(self, name: str, depth: int) -> tuple[dict[str, Any], list[str]]:
        kinds = ["function", "subgraph", "fan_out", "branches"]
        kind = self.choices.choice(kinds) if depth > 0 else "function"
        if kind == "function":
            delay = self.choices.randint(0, 3)
            return {"sleep_ms": delay, "update": {"trail": [name]}}, [name]
        self.subgraphs[name], trail = self.graph(depth - 1)
        use = {"subgraph": name, "outputs": {"trail": "trail"}}
        if kind == "subgraph":
            return use, trail
        if kind == "branches":
            return {"parallel_branches": {"branches": {"a": use, "b": use}}}, trail * 2
        self.crashes += [
            {"after_fan_out_instance": {"node": name, "index": index}} for index in range(3)
        ]
        fan_out = {
            "subgraph": name,
            "count": 3,
            "concurrency": self.choices.randint(1, 3),
            "collect_field": "marks",
            "target_field": "marks",
            "extra_outputs": {"trail": "trail"},
        }
        return {"fan_out": fan_out}, trail * 3


@pytest.mark.parametrize("seed", range(12))
def test_a_resume_after_any_crash_neither_repeats_nor_loses_work(
    conform: Conform, seed: int
) -> None:
    graphs = RandomGraphs(random.Random(seed))
    graph, trail = graphs.graph(depth=2)
    graph["nodes"]["last"] = {"update": {"marks": []}}
    graph["edges"][-1]["to"] = "last"
    graph["edges"].append({"from": "last", "to": "END"})
    resume = {
        "from_first_run": True,
        "expected": {"final_state": {"trail": trail, "marks": []}},
    }
    cases = [
        {"name": json.dumps(crash), "crash_injection": crash, "resume": resume}
        for crash in graphs.crashes
    ]
    fixture = {
        **graph,
        "subgraphs": graphs.subgraphs,
        "checkpointer": "in_memory",
        "cases": cases,
    }
    verdicts = conform.verdicts("run", conform.write("crashes.yaml", json.dumps(fixture)))
    assert verdicts == {case["name"]: "pass" for case in cases}
