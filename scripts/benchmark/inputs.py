"""Generated fixtures and traces."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

COUNTER = {"fields": {"n": {"type": "int", "default": 0}}}
SPANS_A_TRACE = 10


def write_json(file: Path, value: Json) -> Path:
    file.write_text(json.dumps(value), encoding="utf-8")
    return file


def write_copies(folder: Path, sources: list[Path], count: int) -> Path:
    """Fills a folder with `count` fixture files, taking the sources in turn."""
    folder.mkdir()
    texts = [source.read_bytes() for source in sources]
    for index in range(count):
        (folder / f"{index}.yaml").write_bytes(texts[index % len(texts)])
    return folder


def graph_of(name: str, node: Json, state: Json) -> Json:
    edges = [{"from": name, "to": "END"}]
    return {"state": state, "entry": name, "nodes": {name: node}, "edges": edges}


def under_invocation(span: Json) -> list[Json]:
    return [{"name": "openarmature.invocation", "children": [span]}]


def fan_out(width: int, absent: list[str] | None = None) -> Json:
    """A case that asserts each instance's result and spans, which lack the `absent` attributes."""
    lacks = {"attributes_absent": absent} if absent else {}
    items = list(range(width))
    fields = {
        "items": {"type": "list<int>", "default": items},
        "results": {"type": "list<int>", "reducer": "append", "default": []},
    }
    settings = {
        "subgraph": "twice",
        "items_field": "items",
        "item_field": "n",
        "collect_field": "n",
        "target_field": "results",
    }
    instances = [
        {
            "name": "spread",
            "attributes": {"openarmature.node.fan_out_index": index},
            "children": [{"name": "double", "children": [], **lacks}],
            **lacks,
        }
        for index in items
    ]
    double = {"update_from_field": {"n": "n", "multiplier": 2}}
    return {
        **graph_of("spread", {"fan_out": settings}, {"fields": fields}),
        "subgraphs": {"twice": graph_of("double", double, COUNTER)},
        "expected": {
            "final_state": {"items": items, "results": [2 * item for item in items]},
            "span_tree": under_invocation({"name": "spread", "children": instances}),
        },
    }


def nesting(depth: int) -> Json:
    """A case of subgraphs within subgraphs that asserts the whole tree of spans."""
    graph = graph_of("leaf", {"update": {"n": 1}}, COUNTER)
    span: Json = {"name": "leaf", "children": []}
    subgraphs = {}
    for level in range(depth):
        name = f"level_{level}"
        subgraphs[name] = graph
        graph = graph_of(name, {"subgraph": name}, COUNTER)
        span = {"name": name, "children": [span]}
    expected = {"final_state": {"n": 1}, "span_tree": under_invocation(span)}
    return {**graph, "subgraphs": subgraphs, "expected": expected}


def otlp_span(name: str, trace: int, number: int, parent: int, attributes: Json) -> Json:
    """Spans are numbered from 1, and one whose parent is 0 is a root, which outlasts the rest."""
    start = 1_700_000_000_000_000_000 + number * 1_000_000
    return {
        "traceId": f"{trace:032x}",
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": name,
        "kind": 1,
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + (500_000 if parent else 10**12)),
        "attributes": [
            {"key": key, "value": {"intValue" if type(value) is int else "stringValue": str(value)}}
            for key, value in attributes.items()
        ],
        "status": {"code": 1},
    }


def otlp_export(spans: list[Json]) -> Json:
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "bench"}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}


def agent_traces(count: int) -> Json:
    """`count` spans: in each trace, an agent and its model calls."""
    spans = []
    for root in range(1, count + 1, SPANS_A_TRACE):
        spans.append(otlp_span("agent", root, root, 0, {"gen_ai.agent.name": "planner"}))
        for number in range(root + 1, root + SPANS_A_TRACE):
            call = {
                "gen_ai.operation.name": "chat",
                "gen_ai.request.model": "model-a",
                "gen_ai.response.id": f"reply-{number}",
                "gen_ai.usage.input_tokens": number % 1000,
            }
            spans.append(otlp_span("chat model-a", root, number, root, call))
    return otlp_export(spans)


def siblings(count: int) -> tuple[Json, Json]:
    """A trace of same-named siblings, and an expectation that lists them in the opposite order."""
    spans = [otlp_span("item", 1, index + 2, 1, {"index": index}) for index in range(count)]
    listed = [{"name": "item", "attributes": {"index": index}} for index in reversed(range(count))]
    return (
        otlp_export([otlp_span("batch", 1, 1, 0, {}), *spans]),
        {"expected": {"span_tree": [{"name": "batch", "children": listed}]}},
    )
