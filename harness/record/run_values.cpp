#include "harness/record/run_values.hpp"

#include <algorithm>
#include <format>
#include <vector>

#include <re2/re2.h>

#include "harness/base/volatile_values.hpp"
#include "harness/record/payload_keys.hpp"
#include "harness/record/recorded_name.hpp"

namespace conform::record {
namespace {

/// Each token multiplies the matcher's search where siblings are otherwise alike.
constexpr std::size_t most_tokens = 12;

/// Shorter ids, such as the numbers of workers, may be equal by chance.
constexpr std::size_t shortest_tied_id = 3;

/// More calls than this with one request read better as one entry with `count`.
constexpr std::size_t most_fixed_repeats = 8;

/// Adds the texts below `value` whose keys say that they are ids.
void gather_ids(const Json& value, std::vector<std::string>& ids) {
  if (!value.is_structured()) {
    return;
  }
  for (const auto& entry : value.items()) {
    const Json& item = entry.value();
    if (!item.is_string()) {
      gather_ids(item, ids);
    } else if (value.is_object() && is_id_key(entry.key())) {
      ids.emplace_back(text_in(item));
    } else if (value.is_object() && is_answer_key(entry.key())) {
      gather_ids(stored_value(item), ids);
    }
  }
}

}  // namespace

RunValues::RunValues(const Evidence& evidence) {
  if (!evidence.actions.front().traffic.requests.empty()) {
    fix_served(pair_calls(evidence.actions, span_tree(evidence.actions)));
    fix_served(pair_calls(evidence.actions, observation_tree(evidence.actions)));
  }
}

/// The mock tells equal requests apart by their order of arrival, which may change. That does no
/// harm among siblings, since a recording does not order them.
void RunValues::fix_served(const CallPairing& pairing) {
  using Served = std::pair<const ModelCall*, const TreeNode*>;
  std::map<std::string, std::vector<Served>> by_request;
  for (const auto& [exchange, spans, retried] : pairing.calls) {
    if (const auto& call = exchange->call; call && !retried) {
      by_request[std::format("{} {} {} {}", call->api, call->requested_model, call->streamed,
                             without_ids(call->request_text))]
          .emplace_back(&*call, spans.empty() ? nullptr : spans.front());
    }
  }
  for (const auto& [request, alike] : by_request) {
    const auto is_sibling = [first = alike.front().second](const Served& served) {
      return served.second != nullptr && served.second->parent == first->parent &&
             served.second->name == first->name;
    };
    if (alike.size() > most_fixed_repeats || !std::ranges::all_of(alike, is_sibling)) {
      continue;
    }
    for (const auto& [call, span] : alike) {
      if (call->usage.input &&
          call->usage.output.value_or(0) == span->meaning.usage.output.value_or(0)) {
        fixed_spans_.emplace(span->trace_id, span->id);
      }
      fixed_ids_.insert(call->response_id);
      for (const ToolCall& tool_call : call->tool_calls) {
        // Among equal requests, which tool span gets which id may change.
        fixed_ids_.insert(alike.size() == 1 ? std::string_view(tool_call.id) : "");
      }
    }
  }
  fixed_ids_.erase("");
}

void RunValues::tie_ids(const TraceTree& spans, const LangfuseRecords& langfuse) {
  std::vector<std::string> ids;
  for (const TreeNode& span : spans.nodes()) {
    gather_ids(span.attributes(), ids);
  }
  for (const Trace& trace : langfuse.traces) {
    for (const char* field : {"sessionId", "userId"}) {
      ids.emplace_back(text_in(member(trace.fields, field)));
    }
  }
  std::set<std::string_view> seen;
  for (const std::string& id : ids) {
    if (id.size() >= shortest_tied_id && !fixed_ids_.contains(id) && !seen.insert(id).second &&
        tokens_.size() < most_tokens) {
      tokens_.try_emplace(id, std::format("<id_{}>", tokens_.size() + 1));
    }
  }
}

std::optional<std::string> RunValues::written_id(const Json& value) const {
  const std::string_view id = text_in(value);
  if (fixed_ids_.contains(id)) {
    return recorded_name(id, {std::string(id)});
  }
  const auto token = tokens_.find(id);
  return token != tokens_.end() ? std::optional(token->second) : std::nullopt;
}

bool is_id_key(std::string_view key) {
  static const RE2 ids(key_expression("ids"));
  static const RE2 names(key_expression("names"));
  return RE2::FullMatch(key, ids) && !RE2::FullMatch(key, names);
}

bool is_answer_key(std::string_view key) {
  static const RE2 answers(key_expression("answers"));
  return RE2::FullMatch(key, answers);
}

}  // namespace conform::record
