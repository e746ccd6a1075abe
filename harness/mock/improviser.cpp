#include "harness/mock/improviser.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include <re2/re2.h>

#include "harness/base/hash.hpp"
#include "harness/base/volatile_values.hpp"
#include "harness/mock/instance.hpp"

namespace conform {
namespace {

constexpr const char* usual_answer = "This is the mock's answer.";

/// It leaves out the settings, ids and times that a program may choose anew on each run.
std::uint64_t fingerprint(const Api& api, const Prompt& prompt) {
  static const RE2 varying(std::string(uuid_form) +
                           R"(|[[:xdigit:]]{32}|\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*)?)");
  // Inputs that are given as tokens have no text.
  std::string text = prompt.text.empty() ? json_text(prompt.request) : prompt.text;
  RE2::GlobalReplace(&text, varying, "");
  text += std::format("\n{} {} {}", api.name, prompt.model, prompt.streamed);
  for (const OfferedTool& tool : prompt.tools) {
    text += " " + tool.name;
  }
  return stable_hash(prompt.schema.is_null() ? text : text + json_text(prompt.schema));
}

std::string made_up_id(std::string_view prefix, const std::string& source) {
  return std::format("{}{:016x}", prefix, stable_hash(source));
}

/// Frameworks that take the answer through a tool put that tool last, or name it so.
bool gives_the_answer(const OfferedTool& tool, const Prompt& prompt) {
  return tool.name.starts_with("final_result") || tool.name == "final_answer" ||
         (prompt.must_call && &tool == &prompt.tools.back());
}

std::vector<ToolCall> calls_to_make(const Prompt& prompt) {
  const bool has_had_round = std::ranges::any_of(prompt.tools, [&](const OfferedTool& tool) {
    return std::ranges::find(prompt.called, tool.name) != prompt.called.end();
  });
  std::vector<ToolCall> calls;
  bool hands_over = false;
  for (const OfferedTool& tool : prompt.tools) {
    // An agent can hand over to only one other.
    if (!has_had_round && !gives_the_answer(tool, prompt) &&
        (calls.empty() || !prompt.one_call_only) &&
        !(tool.name.starts_with("transfer_to_") && std::exchange(hands_over, true))) {
      calls.push_back({.name = tool.name});
    }
  }
  const auto answer = std::ranges::find_if(
      prompt.tools, [&](const OfferedTool& tool) { return gives_the_answer(tool, prompt); });
  if (calls.empty() && answer != prompt.tools.end()) {
    calls.push_back({.name = answer->name});
  }
  return calls;
}

Json arguments_for(const std::string& name, const Prompt& prompt) {
  const auto tool = std::ranges::find(prompt.tools, name, &OfferedTool::name);
  Json arguments = tool != prompt.tools.end() ? instance_of(*tool->schema) : Json();
  return arguments.is_object() ? arguments : Json::object();
}

std::string answering_model(const Api& api, const std::string& requested) {
  static const RE2 dated(R"(\d{4}(-?\d\d-?\d\d)?$)");
  const std::string model = requested.empty() ? "mock" : requested;
  return RE2::PartialMatch(model, dated) ? model : model + std::string(api.snapshot);
}

/// The input is always more than the output, so that a span which swaps them is wrong.
void count_tokens(Tokens& usage, std::uint64_t request, std::uint64_t repeats) {
  constexpr std::uint64_t least_output = 10;
  constexpr std::uint64_t least_input = 100;
  constexpr std::uint64_t inputs = 1900;
  const auto input = static_cast<std::int64_t>(least_input + (request % inputs) + repeats);
  const auto output = static_cast<std::int64_t>(
      least_output + (((request / inputs) + repeats) % (least_input - least_output)));
  usage.input = usage.input.value_or(input + usage.cached + usage.cache_written);
  usage.output = usage.output.value_or(output + usage.reasoning);
}

}  // namespace

NeutralReply Improviser::completed(NeutralReply reply, const Api& api, const Prompt& prompt) {
  const std::uint64_t request = fingerprint(api, prompt);
  const std::uint64_t repeats = times_asked_[request]++;
  const std::string source = std::format("{} {}", repeats, request);
  count_tokens(reply.usage, request, repeats);
  reply.id = reply.id.empty() ? made_up_id(api.id_prefix, source) : reply.id;
  reply.model = reply.model.empty() ? answering_model(api, prompt.model) : reply.model;
  if (!reply.text && reply.tool_calls.empty()) {
    reply.tool_calls =
        reply.error || reply.truncated ? std::vector<ToolCall>() : calls_to_make(prompt);
    if (reply.tool_calls.empty()) {
      reply.text = prompt.schema.is_null() ? usual_answer : json_text(instance_of(prompt.schema));
    }
  }
  for (std::size_t index = 0; index < reply.tool_calls.size(); ++index) {
    ToolCall& call = reply.tool_calls[index];
    if (call.id.empty() && !api.call_prefix.empty()) {
      call.id = made_up_id(api.call_prefix, std::format("{} {}", index, source));
    }
    if (call.arguments.is_null()) {
      call.arguments = arguments_for(call.name, prompt);
    }
  }
  return reply;
}

}  // namespace conform
