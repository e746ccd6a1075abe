#include "harness/run/messages.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "harness/base/text.hpp"

namespace conform::run {
namespace {

[[noreturn]] void refuse_line(const std::string& complaint, std::string_view line) {
  throw AdapterFault(protocol_fault,
                     std::format("the adapter {}. It said: {}", complaint, quoted_output(line)));
}

Json read_message(const std::string& line, int id) {
  Json message;
  try {
    message = parse_json(line);
  } catch (const JsonError& error) {
    constexpr std::size_t longest_complaint = 120;
    refuse_line(std::format("printed a line that is not JSON ({}); logs belong on standard error",
                            abridged(error.what(), longest_complaint)),
                line);
  }
  if (!message.is_object()) {
    refuse_line("printed a line that is not a JSON object", line);
  }
  if (member(message, "id") != id) {
    refuse_line(std::format("answered request {} with the id {}", id,
                            quoted_output(json_text(member(message, "id")))),
                line);
  }
  if (const Json& error = member(message, "error"); !error.is_null()) {
    constexpr std::size_t longest_error = 8000;
    throw AdapterFault(adapter_error, "the adapter reported a fault of its own: " +
                                          abridged(text_member(message, "error", json_text(error)),
                                                   longest_error));
  }
  return message;
}

bool all_of_type(const Json& values, Json::value_t type) {
  return std::all_of(values.begin(), values.end(),
                     [type](const Json& value) { return value.type() == type; });
}

/// A result that does not say how its action ended would satisfy every assertion of absence.
void check_result(const Json& result, const std::string& line) {
  static const Json outcomes = {"completed", "errored", "suspended", "crashed"};
  const Json& outcome = member(result, "outcome");
  if (std::ranges::find(outcomes, outcome) == outcomes.end()) {
    refuse_line("must give each result an `outcome`, one of " + json_text(outcomes), line);
  }
  const Json& error = member(result, "error");
  if (outcome == "errored" ? !error.is_object() : outcome == "completed" && !error.is_null()) {
    refuse_line("must give a result an `error` object when it errored, and none when it completed",
                line);
  }
}

/// Each feature on the left includes the narrower one on the right.
constexpr auto included_features = std::to_array<std::pair<const char*, const char*>>({
    {"graph", "graph.core"},
    {"graph", "graph.subgraphs"},
    {"fan_out", "fan_out.core"},
    {"parallel_branches", "parallel_branches.core"},
    {"middleware.retry", "middleware.retry.core"},
    {"otel", "tracing"},
    {"ensemble", "ensemble.core"},
    {"ensemble", "ensemble.delegation"},
});

void add_included_features(std::vector<std::string>& features) {
  for (const auto& [wide, narrow] : included_features) {
    if (std::ranges::count(features, wide) > 0 && std::ranges::count(features, narrow) == 0) {
      features.emplace_back(narrow);
    }
  }
}

protocol::SpanNames read_span_names(const Json& written, const std::string& line) {
  protocol::SpanNames names;
  for (const auto& [key, name] : written.items()) {
    if (key == "node" && name.is_null()) {
      names.node.reset();
    } else if ((key != "node" && key != "agent" && key != "tool") || !name.is_string() ||
               name.get_ref<const std::string&>().empty()) {
      refuse_line("must give `span_names` as a mapping of `node`, `agent` and `tool` to names",
                  line);
    } else if (key == "node") {
      names.node = name.get<std::string>();
    } else {
      name.get_to(key == "agent" ? names.agent : names.tool);
    }
  }
  // With one name for all, a call could be under any node and pass.
  if (names.node && names.node->find("{name}") == std::string::npos) {
    refuse_line("must give `span_names.node` with `{name}` in it, or as null", line);
  }
  return names;
}

}  // namespace

std::string quoted_output(std::string_view text) {
  constexpr std::size_t longest_quotation = 200;
  return "`" + abridged(text.substr(0, text.find_last_not_of("\r\n") + 1), longest_quotation) + "`";
}

std::string hello_line() {
  return std::format(R"({{"id":0,"hello":{{"protocol":{}}}}})", protocol::version);
}

std::string plan_line(int id, const Json& plan) {
  return std::format(R"({{"id":{},"plan":{}}})", id, json_text(plan));
}

protocol::Description read_greeting(const std::string& line) {
  const Json greeting = read_message(line, 0);
  if (const Json& version = member(greeting, "protocol"); version != protocol::version) {
    refuse_line(std::format("speaks protocol {}, and this conform speaks {}",
                            quoted_output(json_text(version)), protocol::version),
                line);
  }
  const Json& engine = member(greeting, "engine");
  protocol::Description description{text_member(engine, "name"), text_member(engine, "version")};
  if (description.engine_name.empty() || description.engine_version.empty()) {
    refuse_line("must give `engine.name` and `engine.version` as strings", line);
  }
  const Json& features = member(greeting, "features");
  if (!features.is_array() || !all_of_type(features, Json::value_t::string)) {
    refuse_line("must give `features` as a list of strings", line);
  }
  features.get_to(description.features);
  add_included_features(description.features);
  description.span_names = read_span_names(member(greeting, "span_names"), line);
  if (const Json& capabilities = member(greeting, "capabilities"); !capabilities.is_null()) {
    if (!capabilities.is_object() || !all_of_type(capabilities, Json::value_t::boolean)) {
      refuse_line("must give `capabilities` as a mapping of names to booleans", line);
    }
    capabilities.get_to(description.capabilities);
  }
  return description;
}

Json read_reply(const std::string& line, int id, const Json& plan) {
  Json reply = read_message(line, id);
  if (!member(reply, "unsupported").is_null()) {
    const std::string feature = text_member(reply, "unsupported");
    if (feature.empty()) {
      refuse_line("must name a feature in `unsupported`", line);
    }
    throw protocol::Unsupported(feature, text_member(reply, "reason"));
  }
  const Json& results = member(reply, "results");
  if (!results.is_array() || !all_of_type(results, Json::value_t::object)) {
    refuse_line("must answer a plan with `results` (a list of objects), `unsupported` or `error`",
                line);
  }
  if (const std::size_t actions = member(plan, "actions").size(); results.size() != actions) {
    refuse_line(std::format("gave {} for {}", counted(results.size(), "result"),
                            counted(actions, "action")),
                line);
  }
  for (const Json& result : results) {
    check_result(result, line);
  }
  return reply;
}

}  // namespace conform::run
