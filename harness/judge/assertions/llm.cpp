// Readers for what an LLM call returned, and for what each of its attempts sent.

#include <algorithm>
#include <format>
#include <stdexcept>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/judge/assertions/wire.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::judge {
namespace {

/// The response of each `complete()` call of the block, or null where the call raised.
Json llm_responses(const Json& block) {
  return values_of_field(probed(block, "llm_call"), "response");
}

Json llm_response(const Reading& reading) {
  const Json responses = llm_responses(reading.block);
  Json response = responses.empty() ? Json() : responses.back();
  if (!member(response, "message").is_object()) {
    return response;
  }
  // Absent and empty tool calls are alike (llm-provider §3), and so are an absent and a null
  // `parsed`.
  Json& calls = response["message"]["tool_calls"];
  if (calls.empty()) {
    const Json written = reading.written.peek_json();
    calls = member(member(written, "message"), "tool_calls").is_array() ? Json::array() : Json();
  }
  response.emplace("parsed", nullptr);
  return response;
}

Json sole_llm_usage(const Reading& reading) {
  const Json responses = llm_responses(reading.block);
  if (responses.size() != 1) {
    throw std::runtime_error(std::format("{} LLM calls were made, not one", responses.size()));
  }
  return member(responses.front(), "usage");
}

std::optional<std::string> keeps_mock_members(const Reading& reading) {
  const std::vector<Json> requests = sent_requests(reading.block);
  if (requests.empty()) {
    return "no request was sent";
  }
  // A stream has no one body, so all that it can show is that the member is there.
  const Json& reply = member(member(requests.back(), "response"), "body");
  for (const fixture::Node& key : reading.written.children) {
    const std::string name = key.scalar.get<std::string>();
    if (!reading.observed.contains(name)) {
      return std::format("`raw` has no `{}`", name);
    }
    if (reply.is_object() &&
        (!reply.contains(name) || !same_value(reply.at(name), reading.observed.at(name)))) {
      return std::format("`raw.{}` is not what the provider sent", name);
    }
  }
  return std::nullopt;
}

/// The first `complete` step within a part of the plan, or nullptr.
const Json* find_complete_step(const Json& part) {
  if (member(part, "do") == "complete") {
    return &part;
  }
  if (part.is_structured()) {
    for (const Json& inner : part) {
      if (const Json* step = find_complete_step(inner)) {
        return step;
      }
    }
  }
  return nullptr;
}

/// The messages that the plan gave to the block's call.
const Json& caller_messages(const Reading& reading) {
  const Json& all = reading.evidence.at("actions");
  const auto found = std::find(all.begin(), all.end(), actions_of(reading.block).front());
  const Json& action = reading.plan.at("actions").at(found - all.begin());
  const Json& graph = member(member(reading.plan, "graphs"), text_member(action, "graph"));
  const Json* step = find_complete_step(graph.is_null() ? action : graph);
  if (step == nullptr) {
    throw std::runtime_error("the case makes no `complete()` call");
  }
  return member(*step, "messages");
}

/// Counts the turns other than system ones, as a mapping sends them.
std::size_t count_turns(const Json& messages, bool joins_tool_results) {
  std::size_t turns = 0;
  Json previous;
  for (const Json& message : messages) {
    const Json& role = member(message, "role");
    const bool joined = joins_tool_results && role == "tool" && previous == "tool";
    turns += role == "system" || joined ? 0 : 1;
    previous = role;
  }
  return turns;
}

/// `{role, content}`. The content is the whole turn unless that holds one text and nothing more.
Json turn_as_message(const Json& turn) {
  Json content = member(turn, turn.contains("parts") ? "parts" : "content");
  if (content.is_array() && content.size() == 1 &&
      content[0].size() == (content[0].contains("type") ? 2 : 1)) {
    content = Json(member(content[0], "text"));
  }
  return {{"role", member(turn, "role") == "model" ? Json("assistant") : member(turn, "role")},
          {"content", turn.size() == 2 && content.is_string() ? content : turn}};
}

/// `wire_names` gives the names that each field has on the wire.
Json sampling_on_wire(const Json& body, const Json& wire_names) {
  const Json& parameters = body.contains("contents") ? member(body, "generationConfig") : body;
  Json sampling = Json::object();
  for (const auto& [field, names] : wire_names.items()) {
    for (const Json& name : names) {
      if (parameters.contains(name.get<std::string>())) {
        sampling[field] = parameters.at(name.get<std::string>());
      }
    }
  }
  return sampling;
}

Json attempt_requests(const Reading& reading) {
  Json attempts = Json::array();
  for (const Json& request : sent_requests(reading.block)) {
    const Json& body = member(request, "body");
    const bool is_openai = text_member(request, "path").ends_with("/chat/completions");
    std::size_t own_turns = count_turns(caller_messages(reading), !is_openai);
    Json appended = Json::array();
    for (const Json& turn : member(body, body.contains("contents") ? "contents" : "messages")) {
      if (own_turns == 0) {
        appended.push_back(turn_as_message(turn));
      } else if (member(turn, "role") != "system") {
        --own_turns;
      }
    }
    if (own_turns > 0) {
      throw std::runtime_error("a request lacks some of the caller's messages");
    }
    attempts.push_back({{"sampling", sampling_on_wire(body, reading.written.row->means)},
                        {"appended_messages", appended}});
  }
  return attempts;
}

}  // namespace

AssertionFamily llm_assertions() {
  return {.readers = {{"llm_response", llm_response},
                      {"sole_llm_usage", sole_llm_usage},
                      {"attempt_requests", attempt_requests}},
          .comparisons = {{"keeps_mock_members", keeps_mock_members}}};
}

}  // namespace conform::judge
