#include "harness/record/recorded_fields.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "harness/base/text.hpp"
#include "harness/base/volatile_values.hpp"
#include "harness/record/payload_keys.hpp"
#include "harness/record/recorded_name.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::record {
namespace {

/// What OpenInference exports in place of a payload that it was told to hide.
constexpr std::string_view hidden_payload = "__REDACTED__";

std::string key_expression(std::string_view list) {
  return "(?is)" + join(record_table(list), "|");
}

std::string token_for(const Json& value) {
  return is_random_uuid(text_in(value)) ? "<uuid>" : "<any>";
}

bool means_more_in_a_file(const std::string& key) {
  return spec::absent_keys_subject(key) || key == "<<" || key == "non_empty_string" ||
         key == "harness_parameterized";
}

/// A tool, agent or model call that has no attribute for its name is called by that name.
std::vector<std::string> own_name(const std::string& name, Role role) {
  const bool is_one_word = name.find_first_of(" \n") == std::string::npos;
  return role != Role::other && is_one_word ? std::vector{name} : std::vector<std::string>();
}

}  // namespace

Json FieldRecorder::entry_for(const TreeNode& node) {
  return node.span != nullptr ? span_entry(node)
                              : langfuse_entry(node.observation->fields, node.meaning.role);
}

Json FieldRecorder::langfuse_entry(const Json& fields, Role role) {
  Json entry = Json::object();
  if (const Json& name = member(fields, "name"); name.is_string()) {
    entry["name"] = stable(name.get<std::string>(), own_name(name.get<std::string>(), role));
  }
  for (const char* key : {"type", "level", "model"}) {
    if (const Json& text = member(fields, key); text.is_string()) {
      entry[key] = literal_of(text, Treatment::name);
    }
  }
  for (const char* kind : {"input", "output", "total"}) {
    if (!member(member(fields, "usageDetails"), kind).is_null()) {
      entry["usage"][kind] = "<any>";
    }
  }
  for (const char* payload : {"input", "output"}) {
    if (member(fields, payload).is_null()) {
      entry[payload] = nullptr;
    }
  }
  return entry;
}

FieldRecorder::Treatment FieldRecorder::treatment_by_table(const std::string& key) {
  static const RE2 counts(key_expression("counts"));
  static const RE2 left_out(key_expression("left_out"));
  static const RE2 names(key_expression("names"));
  static const RE2 literal(key_expression("literal"));
  if (means_more_in_a_file(key) || recorded_name(key) != key) {
    return Treatment::left_out;
  }
  if (RE2::FullMatch(key, counts)) {
    return Treatment::token;
  }
  if (RE2::FullMatch(key, left_out)) {
    return Treatment::left_out;
  }
  if (RE2::FullMatch(key, names)) {
    return Treatment::name;
  }
  return RE2::FullMatch(key, literal) ? Treatment::literal : Treatment::token;
}

FieldRecorder::Treatment FieldRecorder::treatment_of(const std::string& key) {
  const auto known = treatments_.find(key);
  return known != treatments_.end() ? known->second : treatments_[key] = treatment_by_table(key);
}

Json FieldRecorder::span_entry(const TreeNode& node) {
  const Span& span = *node.span;
  std::vector<std::string> names;
  for (const auto& [key, value] : span.attributes.get_ref<const Json::object_t&>()) {
    if (value.is_string() && treatment_of(key) == Treatment::name) {
      names.push_back(value.get<std::string>());
    }
  }
  if (node.meaning.tool.empty() && node.meaning.agent.empty() && node.meaning.model().empty()) {
    std::ranges::move(own_name(span.name, node.meaning.role), std::back_inserter(names));
  }
  Json entry = {{"name", stable(span.name, std::move(names))},
                {"kind", kind_names.at(static_cast<std::size_t>(span.kind))},
                {"status", node.status()}};
  if (std::ranges::count(span.events, "exception", &SpanEvent::name) > 0) {
    entry["exception_recorded"] = true;
  }
  if (!span.links.empty()) {
    entry["link_count"] = span.links.size();
  }
  if (Json attributes = attributes_entry(span.attributes); !attributes.empty()) {
    entry["attributes"] = std::move(attributes);
  }
  if (node.meaning.role != Role::other) {
    AbsentPayloads absent;
    absent.see(span.attributes);
    absent.write(entry, "attributes_absent");
  }
  return entry;
}

Json FieldRecorder::attributes_entry(const Json& attributes) {
  std::map<std::string, Json> sorted;
  for (const auto& [key, value] : attributes.get_ref<const Json::object_t&>()) {
    const Treatment treatment = treatment_of(key);
    // Some put the exception's message there, and not its class.
    const bool is_message = key == "error.type" && json_text(value).find(' ') != std::string::npos;
    if (text_in(value) == hidden_payload && !means_more_in_a_file(key)) {
      sorted[key] = value;
    } else if (treatment != Treatment::left_out && !value.is_null()) {
      sorted[key] = treatment == Treatment::token || is_message ? Json(token_for(value))
                                                                : literal_of(value, treatment);
    }
  }
  return sorted;
}

Json FieldRecorder::literal_of(const Json& value, Treatment treatment) {
  if (value.is_array()) {
    Json items = Json::array();
    for (const Json& item : value) {
      items.push_back(literal_of(item, treatment));
    }
    return items;
  }
  if (const auto* text = value.get_ptr<const std::string*>()) {
    return stable(*text, std::vector<std::string>(treatment == Treatment::name ? 1 : 0, *text));
  }
  return value.is_object() ? Json(token_for(value)) : value;
}

const std::string& FieldRecorder::stable(const std::string& text, std::vector<std::string> names) {
  const auto [known, is_new] = stable_texts_.try_emplace({text, std::move(names)});
  if (is_new) {
    known->second = recorded_name(text, known->first.second);
  }
  return known->second;
}

}  // namespace conform::record
