#pragma once

#include <cstddef>
#include <vector>

#include "harness/telemetry/json_cursor.hpp"
#include "harness/telemetry/langfuse/records.hpp"

/// The ways in which Langfuse's data arrives. Each function throws `DecodeError` for bad data.
namespace conform {

/// Adds what Langfuse exported: `{trace, observations}`, a trace with its `observations`, one
/// observation, or a page `{data: [...]}` of any of these.
void read_langfuse_export(JsonCursor document, Telemetry& telemetry);

/// Adds the events of a request `{batch: [...]}` to the ingestion endpoint.
void read_langfuse_batch(JsonCursor document, Telemetry& telemetry);

/// Adds an adapter's list of `{trace, observations}`, in which a string is a string and not JSON.
void read_langfuse_result(Json recorded, LangfuseRecords& records);

/// Adds what the Langfuse server would make of spans sent to its OTLP endpoint.
void ingest_langfuse_spans(const std::vector<Span>& spans, LangfuseRecords& records);

/// Adds what it would make of `{id, timestamp, type, body}` events sent to its batch endpoint.
void ingest_langfuse_events(const std::vector<Json>& events, LangfuseRecords& records);

/// Once all exports are read, throws if a listing lacks a page, and notes the fields that it lacks.
void check_langfuse_listings(const std::vector<Json>& exports, LangfuseRecords& records);

/// Once all exports are read, drops the observations that are there twice and the parents that an
/// SDK invented. Returns how many of those parents may have been lost instead.
std::size_t settle_langfuse_exports(LangfuseRecords& records);

}  // namespace conform
