#include <algorithm>
#include <format>
#include <set>

#include "harness/judge/assertions/assertions.hpp"

namespace conform::judge {
namespace {

/// What the call that has `capture_as: label` returned. Throws if it returned nothing.
Json captured_record(const Reading& reading, std::string_view label) {
  for (const Json& call : probed(reading.block, "prompt_call")) {
    if (member(call, "label") == label) {
      return member(call, "record");
    }
  }
  throw std::runtime_error(std::format("no call captured as `{}` returned a value", label));
}

/// The records of the labels that a sibling of the assertion lists: two or more, to compare.
std::vector<Json> compared_records(const Reading& reading, const Json& labels) {
  std::vector<Json> records;
  for (const Json& label : labels) {
    records.push_back(captured_record(reading, label.get<std::string>()));
  }
  if (std::set<Json>(labels.begin(), labels.end()).size() < 2) {
    throw std::runtime_error("a comparison needs two labels or more");
  }
  return records;
}

Json read_captured_prompt(const Reading& reading) {
  const std::string& key = reading.written.key;
  return captured_record(reading, key.substr(0, key.rfind("_absent_keys")));
}

Json read_returned_prompt(const Reading& reading) {
  const Json calls = probed(reading.block, "prompt_call");
  return calls.size() == 1 ? member(calls[0], "record") : Json();
}

/// How often each backend of the plan was probed under `name`.
Json probes_by_backend(const Reading& reading, std::string_view name) {
  const Json backends = probed(reading.block, name);
  Json counts = Json::object();
  for (const auto& [backend, spec] : member(reading.plan, "prompt_backends").items()) {
    counts[backend] = std::count(backends.begin(), backends.end(), backend);
  }
  return counts;
}

Json read_backend_fetches(const Reading& reading) {
  return reading.part_of(probes_by_backend(reading, "prompt_fetch"));
}

Json read_backend_states(const Reading& reading) {
  Json states = probes_by_backend(reading, "prompt_source_read");
  for (Json& state : states) {
    state = Json::object({{"source_read_count", state}});
  }
  return states;
}

/// The captured group, with `member_names`, and whether its members are the results that it was
/// given, in that order.
Json read_prompt_group(const Reading& reading) {
  const std::string label = text_member(reading.written.peek_json(), "of");
  Json group = captured_record(reading, label);
  Json given = Json::array();
  for (const Json& action : reading.plan.at("actions")) {
    for (const Json& step : member(action, "steps")) {
      for (const Json& variable : member(step, "as") == label ? member(step, "members") : Json()) {
        given.push_back(captured_record(reading, variable.get<std::string>()));
      }
    }
  }
  group["member_order_preserved"] = same_value(group.at("members"), given);
  group["member_names"] = values_of_field(group.at("members"), "name");
  return group;
}

/// A record's budget. A stray key that it took over from a stored prompt is a fault even where the
/// fixture does not name it (prompt-management §5).
Json read_parsed_token_budget(const Reading& reading) {
  const Json& budget = member(reading.observed, "token_budget");
  for (const Json& backend : member(reading.plan, "prompt_backends")) {
    for (const Json& prompt : backend.at("prompts")) {
      for (const auto& sourced : member(prompt, "token_budget").items()) {
        const std::string& key = sourced.key();
        if (key != "input_max_tokens" && key != "total_max_tokens" && budget.contains(key)) {
          throw std::runtime_error(std::format("a budget that keeps the stray key `{}`", key));
        }
      }
    }
  }
  return budget;
}

Json read_has_rendered_hash(const Reading& reading) {
  return !text_member(reading.observed, "rendered_hash").empty();
}

std::optional<std::string> compare_result_fields(const Reading& reading) {
  const std::set<Json> optional = {"sampling", "token_budget", "observability_entities"};
  const std::vector<Json> records = compared_records(reading, reading.sibling("of"));
  for (const Json& field : reading.written.peek_json()) {
    const auto& name = field.get_ref<const std::string&>();
    if (member(records.front(), name).is_null() && !optional.contains(field)) {
      return std::format("a result without `{}`", name);
    }
    for (const Json& record : records) {
      if (!same_value(member(record, name), member(records.front(), name))) {
        return std::format("results that differ in `{}`", name);
      }
    }
  }
  return std::nullopt;
}

/// Finds a list of labels whose hashes are not all equal, or not all different.
std::optional<std::string> compare_hashes(const Reading& reading, bool equal) {
  for (const Json& labels : reading.written.peek_json()) {
    std::set<std::string> hashes;
    for (const Json& record : compared_records(reading, labels)) {
      hashes.insert(text_member(record, "rendered_hash"));
    }
    if (hashes.contains("")) {
      return std::format("a result without a hash among {}", json_text(labels));
    }
    if (hashes.size() != (equal ? 1 : labels.size())) {
      return std::format("{} hashes for {}", equal ? "different" : "equal", json_text(labels));
    }
  }
  return std::nullopt;
}

/// The message at `index` of each result that `between` names.
std::vector<Json> compared_messages(const Reading& reading, const Json& index) {
  std::vector<Json> messages;
  for (const Json& record : compared_records(reading, reading.sibling("between"))) {
    const Json& rendered = member(record, "messages");
    if (index < 0 || index >= rendered.size()) {
      throw std::runtime_error(std::format("a result has no message {}", json_text(index)));
    }
    messages.push_back(rendered.at(index.get<std::size_t>()));
  }
  return messages;
}

std::optional<std::string> compare_shared_prefix(const Reading& reading) {
  const auto prefix = reading.written.scalar.get<std::string>();
  for (const Json& message : compared_messages(reading, reading.sibling("message_index"))) {
    if (!text_member(message, "content").starts_with(prefix)) {
      return std::format("the content {}", json_text(member(message, "content")));
    }
  }
  return std::nullopt;
}

std::optional<std::string> compare_equal_messages(const Reading& reading) {
  for (const Json& index : reading.written.peek_json()) {
    const std::vector<Json> messages = compared_messages(reading, index);
    if (!std::ranges::all_of(messages,
                             [&](const Json& one) { return same_value(one, messages[0]); })) {
      return std::format("results that differ in message {}", json_text(index));
    }
  }
  return std::nullopt;
}

}  // namespace

AssertionFamily prompt_assertions() {
  return {.readers =
              {
                  {"captured_prompt", read_captured_prompt},
                  {"returned_prompt", read_returned_prompt},
                  {"prompt_group", read_prompt_group},
                  {"backend_fetches", read_backend_fetches},
                  {"backend_states", read_backend_states},
                  {"parsed_token_budget", read_parsed_token_budget},
                  {"has_rendered_hash", read_has_rendered_hash},
              },
          .comparisons = {{"result_fields", compare_result_fields},
                          {"equal_hashes",
                           [](const Reading& reading) { return compare_hashes(reading, true); }},
                          {"different_hashes",
                           [](const Reading& reading) { return compare_hashes(reading, false); }},
                          {"shared_prefix", compare_shared_prefix},
                          {"equal_messages", compare_equal_messages}}};
}

}  // namespace conform::judge
