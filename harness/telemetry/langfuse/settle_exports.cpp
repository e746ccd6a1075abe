/// What can be told of exports only when all of them are read.

#include <algorithm>
#include <map>
#include <unordered_set>

#include <absl/container/flat_hash_map.h>

#include "harness/telemetry/langfuse/langfuse.hpp"

namespace conform {
namespace {

/// How many observations there are of each trace id and id.
using IdCounts = absl::flat_hash_map<std::pair<std::string_view, std::string_view>, std::size_t>;

IdCounts count_ids(const std::vector<Observation>& observations) {
  IdCounts counts;
  counts.reserve(observations.size());
  for (const Observation& observation : observations) {
    ++counts[{observation.trace_id, observation.id}];
  }
  return counts;
}

/// Counts again if it drops any.
void drop_repeated_observations(std::vector<Observation>& observations, IdCounts& counts) {
  if (counts.size() == observations.size()) {
    return;
  }
  std::unordered_set<std::string> contents;
  std::vector<bool> repeated;
  repeated.reserve(observations.size());
  for (const Observation& observation : observations) {
    repeated.push_back(counts[{observation.trace_id, observation.id}] > 1 &&
                       !contents.insert(json_text(observation_view(observation, 0))).second);
  }
  std::erase_if(observations, [&](const Observation& observation) {
    return repeated[static_cast<std::size_t>(&observation - observations.data())];
  });
  counts = count_ids(observations);
}

void note_unknown_fields(LangfuseRecords& records) {
  if (records.fields_of_loose_rows) {
    records.note_listed_fields(*records.fields_of_loose_rows);
  }
  for (const Trace& trace : records.traces) {
    for (const std::string_view name : trace_field_names) {
      if (trace.is_listed && !records.unknown_of_traces.contains(name) &&
          !trace.fields.contains(name)) {
        records.unknown_of_traces.emplace(name);
      }
    }
  }
}

/// A root with an invented parent comes from a Langfuse SDK, and gives the trace its payloads.
bool may_be_root_of(Trace trace, Observation top) {
  const auto has_payload = [](const Json& fields) {
    return !member(fields, "input").is_null() || !member(fields, "output").is_null();
  };
  trace.decode_payloads();
  top.decode_payloads();
  const std::string scope = text_member(member(member(top.fields, "metadata"), "scope"), "name");
  return top.parent == customary_invented_parent ||
         ((scope.empty() || scope == "langfuse-sdk") &&
          (has_payload(trace.fields) || !has_payload(top.fields)));
}

/// The observations whose parents are not there, by trace and then by parent.
using Tops =
    absl::flat_hash_map<std::string_view, std::map<std::string, std::vector<Observation*>>>;

/// It drops the absent parent of what the export calls a root.
Tops tops_of(std::vector<Observation>& observations, const IdCounts& counts) {
  Tops tops;
  for (Observation& top : observations) {
    if (top.parent.empty() || !counts.contains({top.trace_id, top.parent})) {
      top.parent = top.is_root ? "" : top.parent;
      tops[top.trace_id][top.parent].push_back(&top);
    }
  }
  return tops;
}

}  // namespace

/// Few exports mark a parent that an SDK invented. It has one child, which gave the trace its name,
/// or is all that a named trace has at its top. The second kind is doubtful.
std::size_t settle_langfuse_exports(LangfuseRecords& records) {
  note_unknown_fields(records);
  IdCounts counts = count_ids(records.observations);
  drop_repeated_observations(records.observations, counts);
  Tops tops = tops_of(records.observations, counts);
  std::size_t doubtful = 0;
  for (const Trace& trace : records.traces) {
    const std::string name = text_member(trace.fields, "name");
    const auto& by_parent = tops[trace.id];
    for (const auto& [parent, children] : by_parent) {
      Observation& top = *children.front();
      const bool gave_name = text_member(top.fields, "name") == name;
      if (!name.empty() && children.size() == 1 && !by_parent.contains("") &&
          (gave_name || (by_parent.size() == 1 && may_be_root_of(trace, top)))) {
        top.parent.clear();
        doubtful += gave_name ? 0U : 1U;
      }
    }
  }
  return doubtful;
}

}  // namespace conform
