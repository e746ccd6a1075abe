#include "harness/record/recorded_fields.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "harness/base/volatile_values.hpp"
#include "harness/record/payload_keys.hpp"
#include "harness/record/recorded_name.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::record {
namespace {

/// What OpenInference exports in place of a payload that it was told to hide.
constexpr std::string_view hidden_payload = "__REDACTED__";

std::string token_for(const Json& value) {
  if (text_in(value).empty()) {
    return "<any>";
  }
  return is_random_uuid(text_in(value)) ? "<uuid>" : "<any-string>";
}

/// A count or a cost. One that was not 0 must not become 0.
Json amount_of(const Json& value, bool is_fixed) {
  if (is_fixed && value.is_number_integer()) {
    return value;
  }
  return value.is_number() && value > 0 ? Json{{"above", 0}} : Json("<any>");
}

/// The same for the numbers in a mapping.
Json amounts_in(const Json& mapping, bool is_fixed) {
  Json amounts = Json::object();
  for (const auto& [key, value] : members_of(mapping)) {
    if (value.is_number() && recorded_name(key) == key) {
      amounts[key] = amount_of(value, is_fixed);
    }
  }
  return amounts;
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
  return node.span != nullptr ? span_entry(node) : observation_entry(node);
}

Json FieldRecorder::trace_entry(const Trace& trace) {
  Json entry = langfuse_entry(trace.fields, Role::other);
  for (const char* key : {"sessionId", "userId"}) {
    if (const Json& id = member(trace.fields, key); id.is_string()) {
      entry[key] = id_of(id);
    }
  }
  return entry;
}

Json FieldRecorder::observation_entry(const TreeNode& node) {
  Json entry = langfuse_entry(node.observation->fields, node.meaning.role);
  for (const auto& [field, is_fixed] :
       {std::pair{"usageDetails", values_.has_fixed_counts(node)}, {"costDetails", false}}) {
    if (Json amounts = amounts_in(node.field(field), is_fixed); !amounts.empty()) {
      entry[field] = std::move(amounts);
    }
  }
  return entry;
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
  if (RE2::FullMatch(key, counts) && !RE2::FullMatch(key, literal)) {
    return Treatment::amount;
  }
  if (is_answer_key(key)) {
    return Treatment::answer;
  }
  if (is_id_key(key)) {
    return RE2::FullMatch(key, left_out) ? Treatment::indexed_id : Treatment::id;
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
  add_attributes(node, entry);
  if (node.meaning.role != Role::other) {
    AbsentPayloads absent;
    absent.see(span.attributes);
    absent.write(entry, "attributes_absent");
  }
  return entry;
}

void FieldRecorder::add_attributes(const TreeNode& node, Json& entry) {
  const bool is_fixed = values_.has_fixed_counts(node);
  std::map<std::string, Json> plain;
  std::map<std::string, Json> encoded;
  for (const auto& [key, value] : members_of(node.attributes())) {
    const Treatment treatment = treatment_of(key);
    // Some put the exception's message there, and not its class.
    const bool is_message = key == "error.type" && json_text(value).find(' ') != std::string::npos;
    const bool is_fixed_count = is_fixed && key.find("cost") == std::string::npos;
    if (text_in(value) == hidden_payload && !means_more_in_a_file(key)) {
      plain[key] = value;
    } else if (treatment == Treatment::left_out || value.is_null() ||
               (treatment == Treatment::indexed_id && !values_.written_id(value))) {
      continue;
    } else if (treatment == Treatment::answer) {
      encoded[key] = value.is_string() ? ids_in(stored_value(value)) : Json();
    } else if (treatment == Treatment::amount && text_in(value).starts_with('{') &&
               stored_value(value).is_object()) {
      encoded[key] = amounts_in(stored_value(value), is_fixed_count);
    } else if (treatment == Treatment::amount) {
      plain[key] = amount_of(value, is_fixed_count);
    } else if (treatment == Treatment::id || treatment == Treatment::indexed_id) {
      plain[key] = id_of(value);
    } else {
      plain[key] = treatment == Treatment::token || is_message ? Json(token_for(value))
                                                               : literal_of(value, treatment);
    }
  }
  std::erase_if(encoded, [](const auto& attribute) { return attribute.second.is_null(); });
  for (const auto& [key, attributes] :
       {std::pair{"attributes", &plain}, {"attribute_json", &encoded}}) {
    if (!attributes->empty()) {
      entry[key] = *attributes;
    }
  }
}

Json FieldRecorder::id_of(const Json& value) const {
  return values_.written_id(value).value_or(token_for(value));
}

/// The answer with only the ids that are fixed or tied, and the way to them. Null if it has none.
Json FieldRecorder::ids_in(const Json& answer) const {
  Json kept;
  for (const auto& [key, value] : members_of(answer)) {
    const std::optional<std::string> id = is_id_key(key) ? values_.written_id(value) : std::nullopt;
    if (Json part = id ? Json(*id) : ids_in(value); !part.is_null() && !means_more_in_a_file(key)) {
      kept[key] = std::move(part);
    }
  }
  if (answer.is_array()) {
    Json items = Json::array();
    for (const Json& item : answer) {
      const Json part = ids_in(item);
      items.push_back(part.is_null() && !item.is_null() ? Json("<any>") : part);
    }
    kept = std::ranges::any_of(items, &Json::is_structured) ? std::move(items) : Json();
  }
  return kept;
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
