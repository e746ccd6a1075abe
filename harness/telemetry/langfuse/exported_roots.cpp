/// An export does not mark the parent that an SDK invents for a trace's root.

#include <map>
#include <unordered_set>

#include "harness/telemetry/langfuse/langfuse.hpp"
#include "harness/telemetry/trace_tree.hpp"

namespace conform {
namespace {

void drop_repeated_observations(std::vector<Observation>& observations) {
  std::unordered_multiset<std::string> ids;
  for (const Observation& observation : observations) {
    ids.insert(observation.id);
  }
  std::unordered_set<std::string> contents;
  std::erase_if(observations, [&](const Observation& observation) {
    return ids.count(observation.id) > 1 &&
           !contents.insert(json_text(observation_view(observation, 0))).second;
  });
}

/// A root with an invented parent comes from a Langfuse SDK, and gives the trace its payloads.
bool may_be_root_of(const Trace& trace, Observation top) {
  const auto has_payload = [](const Json& fields) {
    return !member(fields, "input").is_null() || !member(fields, "output").is_null();
  };
  top.decode_payloads();
  const std::string scope = text_member(member(member(top.fields, "metadata"), "scope"), "name");
  return top.parent == customary_invented_parent ||
         ((scope.empty() || scope == "langfuse-sdk") &&
          (has_payload(trace.fields) || !has_payload(top.fields)));
}

/// The observations whose parents are not there, by trace and then by parent.
using Tops = std::map<std::string, std::map<std::string, std::vector<Observation*>>>;

Tops tops_of(std::vector<Observation>& observations) {
  const TraceTree tree({observations.begin(), observations.end()});
  Tops tops;
  for (std::size_t index = 0; index < observations.size(); ++index) {
    if (Observation& top = observations[index]; tree.nodes()[index].parent == nullptr) {
      tops[top.trace_id][top.parent].push_back(&top);
    }
  }
  return tops;
}

}  // namespace

/// An invented parent has one child, which gave the trace its name, or is all that a named trace
/// has at its top. The second kind is doubtful.
std::size_t settle_langfuse_exports(LangfuseRecords& records) {
  drop_repeated_observations(records.observations);
  Tops tops = tops_of(records.observations);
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
