"""Writes the spans of `otlp_traces` as other tools save them."""

import json
from datetime import UTC, datetime

KINDS = ["UNSPECIFIED", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"]
STATUSES = ["UNSET", "OK", "ERROR"]


def plain(value):
    ((kind, inner),) = value.items()
    if kind == "arrayValue":
        return [plain(item) for item in inner["values"]]
    return int(inner) if kind == "intValue" else inner


def values_of(span):
    return {each["key"]: plain(each["value"]) for each in span["attributes"]}


def microseconds(span):
    start, end = (int(span[f"{edge}TimeUnixNano"]) // 1000 for edge in ("start", "end"))
    return start, end - start


def status_tags(span):
    code = span["status"]["code"]
    return {"otel.status_code": STATUSES[code]} if code else {}


def jaeger(spans):
    def tag(key, value):
        kind = {bool: "bool", int: "int64", float: "float64"}.get(type(value), "string")
        return {
            "key": key,
            "type": kind,
            "value": json.dumps(value) if type(value) is list else value,
        }

    def record(span):
        start, duration = microseconds(span)
        tags = values_of(span) | status_tags(span) | {"span.kind": KINDS[span["kind"]].lower()}
        parent = {"refType": "CHILD_OF", "traceID": span["traceId"], "spanID": span["parentSpanId"]}
        return {
            "traceID": span["traceId"].lstrip("0"),
            "spanID": span["spanId"],
            "operationName": span["name"],
            "references": [parent] if span["parentSpanId"] else [],
            "startTime": start,
            "duration": duration,
            "tags": [tag(*each) for each in tags.items()],
            "logs": [],
            "processID": "p1",
            "warnings": None,
        }

    trace = {
        "traceID": spans[0]["traceId"],
        "spans": [record(span) for span in spans],
        "processes": {"p1": {"serviceName": "shop", "tags": []}},
    }
    return json.dumps({"data": [trace], "total": 0, "errors": None})


def zipkin(spans):
    def record(span):
        start, duration = microseconds(span)
        tags = values_of(span) | status_tags(span)
        return {
            "traceId": span["traceId"],
            "id": span["spanId"],
            "name": span["name"],
            "timestamp": start,
            "duration": duration,
            "localEndpoint": {"serviceName": "shop"},
            "tags": {k: ",".join(v) if type(v) is list else str(v) for k, v in tags.items()},
            **({"parentId": span["parentSpanId"]} if span["parentSpanId"] else {}),
            **({"kind": KINDS[span["kind"]]} if span["kind"] > 1 else {}),
        }

    return json.dumps([record(span) for span in spans])


def times_of(span):
    def text(nanoseconds):
        return datetime.fromtimestamp(int(nanoseconds) / 1e9, UTC).isoformat()

    return {f"{edge}_time": text(span[f"{edge}TimeUnixNano"]) for edge in ("start", "end")}


def console(spans):
    def record(span):
        return {
            "name": span["name"],
            "context": {"trace_id": f"0x{span['traceId']}", "span_id": f"0x{span['spanId']}"},
            "kind": f"SpanKind.{KINDS[span['kind']]}",
            "parent_id": f"0x{span['parentSpanId']}" if span["parentSpanId"] else None,
            **times_of(span),
            "status": {"status_code": STATUSES[span["status"]["code"]]},
            "attributes": values_of(span),
            "events": [],
            "links": [],
            "resource": {"attributes": {"service.name": "shop"}, "schema_url": ""},
        }

    return "".join(json.dumps(record(span), indent=4) + "\n" for span in spans)


def phoenix_head(span):
    return {
        "name": span["name"],
        "span_kind": "UNKNOWN",
        "parent_id": span["parentSpanId"] or None,
        "status_code": STATUSES[span["status"]["code"]],
        "status_message": "",
    }


def phoenix_page(spans):
    def record(span):
        nested = {}
        for key, value in values_of(span).items():
            *steps, last = key.split(".")
            at = nested
            for step in steps:
                at = at.setdefault(step, {})
            at[last] = value
        context = {"trace_id": span["traceId"], "span_id": span["spanId"]}
        return phoenix_head(span) | times_of(span) | {"context": context, "attributes": nested}

    return json.dumps({"data": [record(span) for span in spans], "next_cursor": None})


def phoenix_frame(spans):
    """As pandas writes it: a column for each attribute, doubles for integers, and milliseconds."""
    columns = {key for span in spans for key in values_of(span)}

    def record(span):
        values = {k: float(v) if type(v) is int else v for k, v in values_of(span).items()}
        return {
            **phoenix_head(span),
            **{f"{e}_time": int(span[f"{e}TimeUnixNano"]) // 10**6 for e in ("start", "end")},
            "context.span_id": span["spanId"],
            "context.trace_id": span["traceId"],
            **{f"attributes.{key}": values.get(key) for key in sorted(columns)},
        }

    return "".join(json.dumps(record(span)) + "\n" for span in spans)


WRITERS = [jaeger, zipkin, console, phoenix_page, phoenix_frame]
