"""Builds OTLP for the tests of `check` and `record`."""

import json
import struct
from typing import Any

TRACE = "5b8efff798038103d269b633813fc6ab"
EPOCH = 1_760_000_000 * 10**9

Span = dict[str, Any]


def span_id(number: int) -> str:
    return f"{0xABCDEF0000000000 + number:016x}"


def any_value(value: Any) -> dict[str, Any]:
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case list():
            return {"arrayValue": {"values": [any_value(item) for item in value]}}
        case dict():
            return value
    return {"stringValue": value}


def attributes(values: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"key": key, "value": any_value(value)} for key, value in values.items()]


def nanoseconds(milliseconds: float) -> str:
    return str(EPOCH + round(milliseconds * 10**6))


def span(
    number: int,
    parent: int | None,
    name: str,
    start: float = 0,
    end: float = 100,
    values: dict[str, Any] | None = None,
    **fields: Any,
) -> Span:
    """Times are in milliseconds, and `fields` are OTLP's."""
    return {
        "traceId": TRACE,
        "spanId": span_id(number),
        "parentSpanId": "" if parent is None else span_id(parent),
        "name": name,
        "kind": 1,
        "startTimeUnixNano": nanoseconds(start),
        "endTimeUnixNano": nanoseconds(end),
        "attributes": attributes(values or {}),
        "status": {"code": 0},
        **fields,
    }


def document(spans: list[Span], language: str | None = "python") -> dict[str, Any]:
    resource = {"service.name": "shop"} | ({"telemetry.sdk.language": language} if language else {})
    return {
        "resourceSpans": [
            {
                "resource": {"attributes": attributes(resource)},
                "scopeSpans": [{"scope": {"name": "tests"}, "spans": spans}],
            }
        ]
    }


def json_line(spans: list[Span], language: str | None = "python") -> str:
    return json.dumps(document(spans, language)) + "\n"


CHAT = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "small",
    "gen_ai.request.temperature": 1.0,
    "gen_ai.response.finish_reasons": ["stop"],
    "gen_ai.usage.input_tokens": 12,
}
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "search"}

AGENT_RUN_EXPECTED = """
expected:
  span_tree:
    - name: run
      children:
        - name: chat small
          count: 2
          kind: CLIENT
          attributes: {gen_ai.request.temperature: 1.0, gen_ai.usage.input_tokens: 12}
          children: []
        - {name: execute_tool search, children: []}
  never_exported: [the vault code]
"""


def chat(
    number: int, parent: int | None, values: dict[str, Any] | None = None, **more: Any
) -> Span:
    values = CHAT | {"gen_ai.response.id": f"reply-{number}"} | (values or {})
    return span(
        number, parent, "chat small", values=values, **{"start": 10, "end": 40, "kind": 3} | more
    )


def agent_run() -> list[Span]:
    """A run that satisfies AGENT_RUN_EXPECTED: two parallel model calls, and then a tool."""
    tool = span(4, 1, "execute_tool search", 50, 60, TOOL)
    return [span(1, None, "run"), chat(2, 1), chat(3, 1), tool]


def varint(number: int) -> bytes:
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


# The number and encoding of each field that these builders write.
FIELDS = {
    "resourceSpans": (1, "message"),
    "resource": (1, "resource"),
    "scopeSpans": (2, "message"),
    "scope": (1, "scope"),
    "spans": (2, "message"),
    "traceId": (1, "id"),
    "spanId": (2, "id"),
    "parentSpanId": (4, "id"),
    "name": (5, "text"),
    "scope.name": (1, "text"),
    "kind": (6, "varint"),
    "startTimeUnixNano": (7, "<Q"),
    "endTimeUnixNano": (8, "<Q"),
    "attributes": (9, "message"),
    "resource.attributes": (1, "message"),
    "status": (15, "message"),
    "code": (3, "varint"),
    "key": (1, "text"),
    "value": (2, "message"),
    "stringValue": (1, "text"),
    "intValue": (3, "varint"),
    "doubleValue": (4, "<d"),
    "arrayValue": (5, "message"),
    "values": (1, "message"),
}


def protobuf(message: dict[str, Any], within: str = "") -> bytes:
    encoded = b""
    for key, values in message.items():
        number, encoding = FIELDS.get(f"{within}.{key}") or FIELDS[key]
        for value in values if isinstance(values, list) else [values]:
            if encoding == "varint":
                encoded += varint(number << 3) + varint(int(value))
            elif encoding in ("<Q", "<d"):
                fixed = struct.pack(encoding, int(value) if encoding == "<Q" else value)
                encoded += varint(number << 3 | 1) + fixed
            else:
                if encoding in ("id", "text"):
                    body = bytes.fromhex(value) if encoding == "id" else value.encode()
                else:
                    body = protobuf(value, encoding)
                encoded += varint(number << 3 | 2) + varint(len(body)) + body
    return encoded


def observation(name: str, parent: str | None, kind: str = "SPAN", **fields: Any) -> dict[str, Any]:
    """As Langfuse exports one. Its id is its name."""
    return {
        "id": name,
        "traceId": TRACE,
        "parentObservationId": parent,
        "type": kind,
        "name": name,
        "startTime": "2026-01-05T10:00:00.100Z",
        "endTime": "2026-01-05T10:00:00.900Z",
        **fields,
    }


def langfuse_export(*observations: dict[str, Any], **trace: Any) -> str:
    return json.dumps({"id": TRACE, "name": "run", "observations": observations, **trace})
