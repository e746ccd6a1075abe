#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "harness/evidence/evidence.hpp"

namespace conform {

/// A Langfuse trace. A field that nobody set is null.
struct Trace {
  std::string id;
  /// `name`, `userId`, `sessionId`, `input`, `output`, `metadata`, `tags` and the like, under the
  /// names of Langfuse's export.
  Json fields = Json::object();
};

/// A Langfuse observation.
struct Observation {
  std::string id;
  /// Empty directly under the trace.
  std::string parent;
  std::string trace_id;
  /// 0 where it is not known, as for the end of an observation that never ended.
  Timestamp start = 0;
  Timestamp end = 0;
  /// `type`, `name`, `level`, `input`, `metadata`, `usageDetails` and the like, under the names of
  /// Langfuse's export.
  Json fields = Json::object();
};

/// What a Langfuse project holds, in order of arrival.
class LangfuseRecords {
 public:
  /// The trace with this id, made if it is new. The reference lasts until the next one is made.
  Trace& trace(const std::string& id);
  /// Adds an observation, and its trace if that is new.
  void add(Observation observation);

  [[nodiscard]] const std::vector<Trace>& traces() const { return traces_; }
  [[nodiscard]] const std::vector<Observation>& observations() const { return observations_; }

 private:
  std::vector<Trace> traces_;
  std::unordered_map<std::string, std::size_t> trace_positions_;
  std::vector<Observation> observations_;
};

/// A value as Langfuse reads it back from storage: JSON text is decoded, anything else stays.
Json stored_value(const Json& value);

/// Whether `document` has one of the shapes that `read_langfuse_export` reads.
bool is_langfuse_export(const Json& document);

/// Adds what Langfuse exported: `{trace, observations}`, a trace with its `observations`, a page
/// `{data: [...]}` of observations, or a list of any of these. Payloads and metadata stored as JSON
/// text are decoded. Throws `DecodeError`.
void read_langfuse_export(const Json& document, LangfuseRecords& records);

/// Adds what the Langfuse server would make of spans sent to its OTLP endpoint.
void ingest_langfuse_spans(const std::vector<Span>& spans, LangfuseRecords& records);

/// Adds what it would make of `{id, timestamp, type, body}` events sent to its batch endpoint.
/// Throws `DecodeError`.
void ingest_langfuse_events(const std::vector<Json>& events, LangfuseRecords& records);

/// Sets two lists of an action's view. `traces` has `{id, name, userId, sessionId, input, output,
/// metadata, tags, release, version, environment}`. `observations` has `{id, parent, trace_id,
/// type, name, level, statusMessage, input, output, metadata, model, modelParameters, usage,
/// usageDetails, promptName, promptVersion, start, end, duration_ms}`: `type` is in lower case, and
/// `usage` has the token counts of `usageDetails`. An unset field has Langfuse's default, which is
/// DEFAULT for `level`, `{}` for a mapping and otherwise null. With `epoch` 0, times count from the
/// first observation.
void add_langfuse_view(Json& action, const LangfuseRecords& records, Timestamp epoch);

/// The same for all that an adapter's result and its traffic hold, which takes the place of the
/// result's `langfuse`. Throws `DecodeError`.
void add_langfuse_view(Json& action, const Traffic& traffic, Timestamp epoch);

}  // namespace conform
