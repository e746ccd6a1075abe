// Advice from the messages that model calls recorded: their form, and the tool calls in them.

#include <algorithm>
#include <array>
#include <cstring>
#include <format>
#include <map>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>
#include <re2/re2.h>

#include "harness/judge/rules/rule.hpp"
#include "harness/telemetry/json_cursor.hpp"

namespace conform::judge {
namespace {

/// What is wrong with a list of messages, or nothing.
std::string_view fault_in_messages(const Json& messages) {
  const auto is_part = [](const Json& part) { return member(part, "type").is_string(); };
  const auto is_message = [&](const Json& message) {
    const Json& parts = member(message, "parts");
    return member(message, "role").is_string() && parts.is_array() &&
           std::ranges::all_of(parts, is_part);
  };
  if (!messages.is_array()) {
    return "that is no list";
  }
  return std::ranges::all_of(messages, is_message)
             ? ""
             : "without a role and typed parts in each message";
}

std::optional<Breach> malformed_messages(const TreeNode& span) {
  std::set<std::string> faults;
  for (const std::string_view key : {"gen_ai.input.messages", "gen_ai.output.messages"}) {
    const Json& value = span.attribute(key);
    if (value.is_null()) {
      continue;
    }
    const std::optional<Json> messages =
        value.is_string() ? json_in_text(text_in(value)) : std::make_optional(value);
    if (const std::string_view fault = messages ? fault_in_messages(*messages) : "that is not JSON";
        !fault.empty()) {
      faults.insert(std::format("{} {}", key, fault));
    }
  }
  return breach_of_all(faults);
}

/// Adds the ids of the tool calls in a model's output, in any vendor's or convention's form.
void add_asked_ids(const Json& output, bool lists_calls, std::vector<std::string>& ids) {
  static const RE2 mentions_call("tool.?[cC]all|tool.?[uU]se|function_call");
  if (output.is_string()) {
    // `memmem` skips along, where `find` would stop at each `t`.
    const auto has = [text = text_in(output)](std::string_view word) {
      return memmem(text.data(), text.size(), word.data(), word.size()) != nullptr;
    };
    const bool may_ask =
        (has("tool") || has("function_call")) && RE2::PartialMatch(text_in(output), mentions_call);
    if (const auto decoded = may_ask ? json_in_text(text_in(output)) : std::nullopt) {
      add_asked_ids(*decoded, false, ids);
    }
    return;
  }
  if (!output.is_structured()) {
    return;
  }
  const bool is_call =
      lists_calls || RE2::FullMatch(text_in(member(output, "type")), mentions_call);
  for (const std::string_view key : {"toolCallId", "toolUseId", "call_id", "id"}) {
    if (const std::string_view id = text_in(member(output, key));
        !id.empty() && (is_call || key != "id")) {
      ids.emplace_back(id);
      return;
    }
  }
  for (const auto& entry : output.items()) {
    if (entry.value().is_structured()) {
      add_asked_ids(entry.value(), output.is_array() ? lists_calls : entry.key() == "tool_calls",
                    ids);
    }
  }
}

}  // namespace

/// The tool calls of one trace: those that its models asked for, and the spans of those that ran.
struct ToolRound {
  std::vector<const TreeNode*> generations;
  std::vector<const TreeNode*> tools;
  bool has_agent = false;

  /// For each id, the position of the first generation that asked for it.
  std::map<std::string, std::size_t, std::less<>> asker_of;

  void find_asked_ids() {
    for (std::size_t at = 0; at < generations.size(); ++at) {
      std::vector<std::string> ids;
      add_asked_ids(generations[at]->field("output"), false, ids);
      for (const auto& [key, value] : members_of(generations[at]->attributes())) {
        if (!is_output_key(key)) {
          continue;
        }
        if (key.ends_with(".id") && absl::StrContains(key, ".tool_calls.")) {
          ids.emplace_back(text_in(value));
        } else {
          add_asked_ids(value, false, ids);
        }
      }
      for (std::string& id : ids) {
        asker_of.try_emplace(std::move(id), at);
      }
    }
  }

  /// Whether one of the next few generations from `first` on was sent the id.
  [[nodiscard]] bool is_sent(std::string_view id, std::size_t first) const {
    constexpr std::size_t few = 8;
    const auto later =
        std::span(generations).subspan(first, std::min(few, generations.size() - first));
    const auto mentions = [&](const Json& value) {
      return absl::StrContains(
          value.is_structured() ? json_text(value) : std::string(text_in(value)), id);
    };
    return std::ranges::any_of(later, [&](const TreeNode* call) {
      return mentions(call->field("input")) ||
             std::ranges::any_of(members_of(call->attributes()), [&](const auto& entry) {
               return !is_output_key(entry.first) && mentions(entry.second);
             });
    });
  }
};

namespace {

/// The traces that have both a generation and a tool or agent, in order of arrival.
const std::vector<ToolRound>& tool_rounds(const Subjects& subjects) {
  if (subjects.tool_rounds) {
    return *subjects.tool_rounds;
  }
  absl::flat_hash_map<std::string_view, std::size_t> position_of;
  std::vector<ToolRound> rounds;
  for (const TreeNode* span : subjects.nodes) {
    const Role role = span->meaning.role;
    if (role == Role::other || role == Role::embedding) {
      continue;
    }
    const std::size_t position =
        position_of.try_emplace(span->trace_id, rounds.size()).first->second;
    ToolRound& round = position < rounds.size() ? rounds[position] : rounds.emplace_back();
    if (role == Role::agent) {
      round.has_agent = true;
    } else {
      (role == Role::tool ? round.tools : round.generations).push_back(span);
    }
  }
  std::erase_if(rounds, [](const ToolRound& round) {
    return round.generations.empty() || (round.tools.empty() && !round.has_agent);
  });
  for (ToolRound& round : rounds) {
    std::ranges::stable_sort(round.generations, {}, &TreeNode::start);
    round.find_asked_ids();
  }
  subjects.tool_rounds = std::make_shared<const std::vector<ToolRound>>(std::move(rounds));
  return *subjects.tool_rounds;
}

/// A run that resumes after an approval has the id only in its first call's input.
Offences unknown_tool_call_id(const Subjects& subjects) {
  Offences offences;
  for (const ToolRound& round : tool_rounds(subjects)) {
    const auto& asked = round.asker_of;
    for (const TreeNode* tool : round.tools) {
      const std::string_view id = tool->meaning.tool_call_id;
      if (!asked.empty() && !id.empty() && !asked.contains(id) && !round.is_sent(id, 0)) {
        offences.push_back({tool, {"a tool call's id that no model asked for"}});
      }
    }
  }
  return offences;
}

/// A tool span whose id is unknown or missing stands for any one call.
Offences tool_call_without_span(const Subjects& subjects) {
  Offences offences;
  for (const ToolRound& round : tool_rounds(subjects)) {
    auto untraced = round.asker_of;
    std::size_t spare_spans = 0;
    for (const TreeNode* tool : round.tools) {
      spare_spans += 1 - untraced.erase(std::string(tool->meaning.tool_call_id));
    }
    std::erase_if(untraced,
                  [&](const auto& call) { return !round.is_sent(call.first, call.second + 1); });
    if (untraced.size() > spare_spans) {
      const auto& [id, asker] = *untraced.begin();
      offences.push_back({round.generations[asker],
                          {"an answered tool call without a span", std::format(", {}", id)}});
    }
  }
  return offences;
}

constexpr std::array rules_on_messages{
    Rule{"advice", "malformed_messages", "messages in the conventions' form",
         "GenAI messages that are not a JSON list of roles and parts.", malformed_messages},
    Rule{"advice", "unknown_tool_call_id", "the id that the model gave",
         "A tool span whose call id is in no model's output.", nullptr, unknown_tool_call_id},
    Rule{"advice", "tool_call_without_span", "a span for each tool call",
         "A tool call that was answered, and has no span.", nullptr, tool_call_without_span},
};

}  // namespace

std::span<const Rule> message_rules() {
  return rules_on_messages;
}

}  // namespace conform::judge
