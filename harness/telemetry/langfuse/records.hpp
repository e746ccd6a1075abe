#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "harness/telemetry/span.hpp"

namespace conform {

/// The fields that are kept, under the names of Langfuse's export.
inline constexpr std::array trace_field_names = {"name",    "userId",     "sessionId", "input",
                                                 "output",  "metadata",   "tags",      "release",
                                                 "version", "environment"};
inline constexpr std::array observation_field_names = {
    "type",        "name",       "level",        "statusMessage",   "input",
    "output",      "metadata",   "model",        "modelParameters", "usageDetails",
    "costDetails", "promptName", "promptVersion"};

/// A bit for each of `observation_field_names`.
using ObservationFields = std::bitset<observation_field_names.size()>;

/// The parent that the JavaScript SDK's documentation has callers invent for a trace's root.
inline constexpr std::string_view customary_invented_parent = "0123456789abcdef";

/// A Langfuse trace. A field that nobody set is null.
struct Trace {
  std::string id;
  Json fields = Json::object();
  /// As in `Observation`, but of its input, output and metadata.
  bool has_encoded_payloads = false;
  /// A listing's rows name it, so a field that nobody gave, be it as null, is unknown.
  bool is_listed = false;

  void decode_payloads();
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
  /// `type` is in lower case, and `level` is set.
  Json fields = Json::object();
  /// Its input, output and model parameters are still the JSON text of an export. They are large,
  /// and few checks read them.
  bool has_encoded_payloads = false;
  /// Its export calls it a root, so it needs no parent even if it names one.
  bool is_root = false;
  /// As in `Span`.
  std::string_view source;

  void decode_payloads();
};

/// What a Langfuse project holds, in order of arrival.
class LangfuseRecords {
 public:
  /// The trace with this id, made if it is new. The reference lasts until the next one is made.
  Trace& trace(const std::string& id);
  /// Adds an observation, and its trace if that is new.
  void add(Observation observation);
  void append(LangfuseRecords more);
  /// Notes the other fields as unknown, given those that any row of a listing has, be it as null.
  void note_listed_fields(ObservationFields listed);

  std::vector<Trace> traces;
  std::vector<Observation> observations;
  /// The fields that a listing of observations left out, which are therefore unknown and not unset.
  std::set<std::string, std::less<>> unknown_of_traces;
  std::set<std::string, std::less<>> unknown_of_observations;
  /// The fields that any row has among those outside a page, if there are such rows.
  std::optional<ObservationFields> fields_of_loose_rows;
  /// Some of this comes from exports.
  bool is_exported = false;
  /// For each event that Langfuse would reject, a sentence that says why.
  std::vector<std::string> rejections;

 private:
  std::unordered_map<std::string, std::size_t> trace_positions_;
};

/// A value as Langfuse reads it back from storage: JSON text is decoded, anything else stays.
Json stored_value(Json value);

/// The same for a payload of an export, where a list or an object may be encoded twice. The earlier
/// values of a repeated key are added to `replaced`, unless that is nullptr.
Json exported_value(Json value, std::vector<std::string>* replaced = nullptr);

/// Lays an update over a record's fields as Langfuse does: a null or an empty mapping changes
/// nothing that is set, metadata merges deeply, and tags form a sorted union.
void merge_fields(Json& fields, Json update);

/// The `id` and the fields. An unset field is null, but `metadata` is `{}`.
Json trace_view(Trace trace);

/// `{id, parent, trace_id, usage, start, end, duration_ms}` and the fields. `usage` has the token
/// counts of `usageDetails`. An unset field is `{}` for a mapping, and otherwise null.
Json observation_view(Observation observation, Timestamp epoch);

/// One member of those views, as `span_member` gives it.
const Json* trace_member(const Trace& trace, std::string_view key, Json& room);
const Json* observation_member(const Observation& observation, std::string_view key,
                               Timestamp epoch, Json& room);

}  // namespace conform
