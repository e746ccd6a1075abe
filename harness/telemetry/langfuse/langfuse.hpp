#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/telemetry/json_cursor.hpp"
#include "harness/telemetry/langfuse/records.hpp"

/// The ways in which Langfuse's data arrives. Each function throws `DecodeError` for bad data.
namespace conform {

/// Adds what Langfuse exported: `{trace, observations}`, a trace with or without its
/// `observations`, one observation, or a page `{data: [...]}` of any of these. Keys may be in snake
/// case.
void read_langfuse_export(JsonCursor document, Telemetry& telemetry);

/// Adds the events of a request `{batch: [...]}` to the ingestion endpoint.
void read_langfuse_batch(JsonCursor document, Telemetry& telemetry);

/// Adds an adapter's list of `{trace, observations}`, in which a string is a string and not JSON.
void read_langfuse_result(const Json& recorded, LangfuseRecords& records);

/// The server adds a missing total of tokens, and stores a span's model parameters as text unless
/// they are numbers. A fixture says what an engine must send, so it is judged without either.
enum class LangfuseForm : std::uint8_t { as_stored, as_sent };

/// Adds what the Langfuse server would make of spans sent to its OTLP endpoint.
void ingest_langfuse_spans(const std::vector<Span>& spans, LangfuseRecords& records,
                           LangfuseForm form = LangfuseForm::as_stored);

/// Why it would reject an `{id, timestamp, type, body}` event at its batch endpoint, if it would.
std::optional<std::string> langfuse_rejection(const Json& event);

/// Adds what it would make of such events, and its rejections.
void ingest_langfuse_events(const std::vector<Json>& events, LangfuseRecords& records,
                            LangfuseForm form = LangfuseForm::as_stored);

/// Once all exports are read, notes the fields that listings lack, and drops the observations that
/// are there twice and the parents that an SDK invented. Returns how many of those parents may have
/// been lost instead.
std::size_t settle_langfuse_exports(LangfuseRecords& records);

}  // namespace conform
