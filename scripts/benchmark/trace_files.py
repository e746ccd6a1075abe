"""Generated trace files of each shape and format that `check` reads."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from benchmark.inputs import SPANS_A_TRACE, Json, otlp_export, otlp_span

QUESTION = "What will the weather be in Bergen on the morning of day {}, and is a coat needed? "


@dataclass(frozen=True)
class Step:
    """An agent, which is the root of its trace, or one of its model calls."""

    root: int
    number: int

    @property
    def parent(self) -> int:
        return 0 if self.number == self.root else self.root

    @property
    def name(self) -> str:
        return "chat model-a" if self.parent else "agent"

    @property
    def ids(self) -> tuple[str, str, str | None]:
        parent = f"{self.parent:016x}" if self.parent else None
        return f"{self.root:032x}", f"{self.number:016x}", parent

    @property
    def microseconds(self) -> tuple[int, int]:
        """Its start and its duration."""
        return 1_700_000_000_000_000 + self.number * 10_000, 5_000 if self.parent else 100_000

    @property
    def times(self) -> tuple[str, str]:
        start, duration = self.microseconds
        first, last = (datetime.fromtimestamp(at / 1e6, UTC) for at in (start, start + duration))
        return first.isoformat(), last.isoformat()

    @property
    def attributes(self) -> Json:
        if not self.parent:
            return {"gen_ai.agent.name": "planner"}
        return {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "model-a",
            "gen_ai.response.id": f"reply-{self.number}",
            "gen_ai.usage.input_tokens": self.number % 1000 + 1,
        }

    def messages(self, role: str, sentences: int) -> str:
        part = {"type": "text", "content": QUESTION.format(self.number) * sentences}
        return json.dumps([{"role": role, "parts": [part]}])

    def otlp(self, attributes: Json) -> Json:
        return otlp_span(self.name, self.root, self.number, self.parent, attributes)


Traces = list[list[Step]]


def traces_of(spans: int) -> Traces:
    roots = range(1, spans + 1, SPANS_A_TRACE)
    return [[Step(root, root + index) for index in range(SPANS_A_TRACE)] for root in roots]


def steps(traces: Traces) -> Iterator[Step]:
    return (step for trace in traces for step in trace)


def lines(documents: Iterable[Any], indent: int | None = None) -> str:
    separators = (",", ": " if indent else ":")
    return "".join(
        json.dumps(each, indent=indent, separators=separators) + "\n" for each in documents
    )


def one_document(traces: Traces) -> str:
    return lines([otlp_export([step.otlp(step.attributes) for step in steps(traces)])])


def small_traces(traces: Traces) -> str:
    return lines(otlp_export([step.otlp(step.attributes) for step in trace]) for trace in traces)


def bare_spans(traces: Traces) -> str:
    return lines(otlp_export([step.otlp({}) for step in trace]) for trace in traces)


def with_messages(traces: Traces) -> str:
    def span(step: Step) -> Json:
        sent = {"gen_ai.input.messages": step.messages("user", 20)}
        answer = {"gen_ai.output.messages": step.messages("assistant", 5)}
        return step.otlp(step.attributes | sent | answer)

    return lines(otlp_export([span(step) for step in trace]) for trace in traces)


def langfuse(traces: Traces) -> str:
    def observation(step: Step) -> Json:
        usage = {"input": 90, "output": 10, "total": 100} if step.parent else {}
        return {
            **dict(zip(("traceId", "id", "parentObservationId"), step.ids, strict=True)),
            **dict(zip(("startTime", "endTime"), step.times, strict=True)),
            **dict.fromkeys(("statusMessage", "version", "promptName", "promptVersion")),
            "type": "GENERATION" if step.parent else "AGENT",
            "name": step.name,
            "level": "DEFAULT",
            "model": "model-a" if step.parent else None,
            "input": step.messages("user", 10),
            "output": step.messages("assistant", 3),
            "metadata": json.dumps({"attributes": step.attributes, "scope": {"name": "bench"}}),
            "usageDetails": usage,
            "costDetails": {},
        }

    return lines(
        {"id": trace[0].ids[0], "name": "agent", "observations": [observation(s) for s in trace]}
        for trace in traces
    )


def jaeger(traces: Traces) -> str:
    def span(step: Step) -> Json:
        trace_id, span_id, parent = step.ids
        return {
            "traceID": trace_id,
            "spanID": span_id,
            "operationName": step.name,
            "references": [{"refType": "CHILD_OF", "traceID": trace_id, "spanID": parent}]
            if parent
            else [],
            **dict(zip(("startTime", "duration"), step.microseconds, strict=True)),
            "tags": [
                {"key": key, "type": "int64" if type(value) is int else "string", "value": value}
                for key, value in step.attributes.items()
            ],
            "processID": "p1",
        }

    processes = {"p1": {"serviceName": "bench", "tags": []}}
    listed = [
        {"traceID": trace[0].ids[0], "spans": [span(s) for s in trace], "processes": processes}
        for trace in traces
    ]
    return lines([{"data": listed}])


def zipkin(traces: Traces) -> str:
    def span(step: Step) -> Json:
        return {
            **dict(zip(("traceId", "id", "parentId"), step.ids, strict=True)),
            "name": step.name,
            **dict(zip(("timestamp", "duration"), step.microseconds, strict=True)),
            "localEndpoint": {"serviceName": "bench"},
            "tags": {key: str(value) for key, value in step.attributes.items()},
        }

    return lines([[span(step) for step in steps(traces)]])


def python_span(step: Step) -> Json:
    trace_id, span_id, parent = step.ids
    return {
        "name": step.name,
        "context": {"trace_id": trace_id, "span_id": span_id},
        "parent_id": parent,
        **dict(zip(("start_time", "end_time"), step.times, strict=True)),
        "attributes": step.attributes,
        "events": [],
    }


def console(traces: Traces) -> str:
    rest = {
        "kind": "SpanKind.INTERNAL",
        "status": {"status_code": "OK"},
        "resource": {"attributes": {"service.name": "bench"}, "schema_url": ""},
    }
    return lines((python_span(step) | rest for step in steps(traces)), indent=4)


def phoenix(traces: Traces) -> str:
    rest = {"span_kind": "UNKNOWN", "status_code": "OK", "status_message": ""}
    return lines(python_span(step) | rest for step in steps(traces))


@dataclass(frozen=True)
class Shape:
    title: str
    write: Callable[[Traces], str]
    # About this many bytes go to a span.
    span_bytes: int

    def text(self, size: int) -> str:
        return self.write(traces_of(size // self.span_bytes))


SHAPES = [
    Shape("OTLP, one document", one_document, 480),
    Shape("OTLP, a line a trace", small_traces, 500),
    Shape("OTLP without attributes", bare_spans, 260),
    Shape("OTLP with messages", with_messages, 2900),
    Shape("Langfuse", langfuse, 1850),
    Shape("Jaeger", jaeger, 560),
    Shape("Zipkin", zipkin, 340),
    Shape("Python's console", console, 700),
    Shape("Phoenix", phoenix, 430),
]
