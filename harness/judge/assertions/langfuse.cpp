#include <algorithm>
#include <format>
#include <map>
#include <set>

#include <re2/re2.h>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/telemetry/langfuse/records.hpp"

namespace conform::judge {
namespace {

/// Each trace of the block once, as it last stood, with the tree of its `observations`.
Json read_langfuse_traces(const Reading& reading) {
  std::map<std::string, Json> observations;
  for (const Json& observation : member(reading.block, "observations")) {
    // A plain copy would be copied again to make room for the children.
    Json::object_t members;
    members.reserve(observation.size() + 1);
    for (const auto& [key, value] : members_of(observation)) {
      members.emplace_back(key, value);
    }
    observations[text_member(observation, "trace_id")].push_back(std::move(members));
  }
  const bool has_one_call = !reading.block.contains("actions");
  // Two calls share a trace when one resumes the other's suspension.
  Json traces = Json::array();
  std::map<std::string, std::size_t> earlier_calls;
  for (const Json& action : actions_of(reading.block)) {
    std::map<std::string, std::size_t> this_call;
    for (const Json& trace : member(action, "traces")) {
      const std::string id = text_member(trace, "id");
      const std::size_t position = earlier_calls.contains(id) ? earlier_calls[id] : traces.size();
      traces[position] = trace;
      Json& flat = observations[id];
      traces[position]["observations"] = forest(has_one_call ? std::move(flat) : Json(flat));
      this_call[id] = position;
    }
    earlier_calls.merge(this_call);
  }
  return traces;
}

Json read_langfuse_trace(const Reading& reading) {
  Json traces = read_langfuse_traces(reading);
  if (traces.size() != 1) {
    throw std::runtime_error(
        traces.empty() ? "there is no Langfuse trace"
                       : std::format("there are {} Langfuse traces, not one; `langfuse_traces` "
                                     "lists several",
                                     traces.size()));
  }
  return std::move(traces[0]);
}

void add_with_descendants(const Json& observations, Json& all) {
  for (const Json& observation : observations) {
    all.push_back(observation);
    add_with_descendants(member(observation, "children"), all);
  }
}

Json read_all_observations(const Reading& reading) {
  Json all = Json::array();
  for (const Json& trace : read_langfuse_traces(reading)) {
    add_with_descendants(member(trace, "observations"), all);
  }
  return all;
}

Json read_decoded_input(const Reading& reading) {
  return stored_value(member(reading.observed, "input"));
}

Json read_input_is_truncated_text(const Reading& reading) {
  static const RE2 marker(R"(…\[truncated, \d+ bytes total\]\z)");
  return RE2::PartialMatch(text_member(reading.observed, "input"), marker);
}

Json read_has_no_prompt_link(const Reading& reading) {
  return member(reading.observed, "promptName").is_null();
}

bool is_observation_span(const Json& span) {
  const auto attributes = member(span, "attributes").items();
  return std::any_of(attributes.begin(), attributes.end(), [](const auto& attribute) {
    return attribute.key().starts_with("langfuse.observation.");
  });
}

/// Whether a trace's input or output holds more than the stub with these two keys (§8.4.1).
bool exceeds_stub(const Json& attribute, const char* first, const char* second) {
  const Json value = stored_value(attribute);
  const bool is_stub = value.size() == 2 && value.contains(first) && value.contains(second);
  return !value.is_null() && !is_stub;
}

/// Whether a span has a payload that the engine harvested (conformance-adapter §6.4).
bool bears_payload(const Json& span) {
  const Json& attributes = member(span, "attributes");
  const auto is_set = [&](const std::string& field) {
    return !stored_value(member(attributes, "langfuse.observation." + field)).is_null();
  };
  const Json whole_metadata = stored_value(member(attributes, "langfuse.observation.metadata"));
  const auto in_metadata = [&](const std::string& key) {
    return is_set("metadata." + key) || !member(whole_metadata, key).is_null();
  };
  return is_set("input") || is_set("output") || in_metadata("error_message") ||
         in_metadata("request_extras") ||
         exceeds_stub(member(attributes, "langfuse.trace.input"), "entry_node", "correlation_id") ||
         exceeds_stub(member(attributes, "langfuse.trace.output"), "final_node", "status");
}

/// For the `[no_][payload_bearing_]langfuse_observations_on_*` flags: the key says which
/// spans are looked for, where, and whether `true` means some or none.
std::optional<std::string> compare_langfuse_leak(const Reading& reading) {
  const std::string& key = reading.written.key;
  const bool payload_only = key.find("payload_bearing") != std::string::npos;
  const bool wants_some = key.starts_with("no_") != (reading.written.scalar == true);
  std::set<std::string> names;
  for (const Json& span : reading.observed) {
    if (payload_only ? bears_payload(span) : is_observation_span(span)) {
      names.insert(text_member(span, "name"));
    }
  }
  if (wants_some != names.empty()) {
    return std::nullopt;
  }
  return wants_some ? "no such span" : "such spans: " + json_text(names);
}

}  // namespace

AssertionFamily langfuse_assertions() {
  return {.readers = {{"langfuse_trace", read_langfuse_trace},
                      {"langfuse_traces", read_langfuse_traces},
                      {"all_observations", read_all_observations},
                      {"decoded_input", read_decoded_input, "input"},
                      {"input_is_truncated_text", read_input_is_truncated_text, "input"},
                      {"has_no_prompt_link", read_has_no_prompt_link, "promptName"}},
          .comparisons = {{"langfuse_leak", compare_langfuse_leak}}};
}

}  // namespace conform::judge
