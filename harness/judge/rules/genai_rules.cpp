#include <algorithm>
#include <array>
#include <format>
#include <set>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include "harness/judge/rules/rule.hpp"
#include "schema/embedded.hpp"

namespace conform::judge {
namespace {

/// Instrumentations that wrap one another put few spans between their records of a call.
constexpr int most_spans_between_records = 16;

const Json& genai_conventions() {
  static const Json table =
      parse_json(schema::embedded_files("schema/rules/genai.yaml").at(0).text);
  return table;
}

/// Sorted, so that the order of the attributes does not show.
std::optional<Breach> breach_of_all(const std::set<std::string>& faults) {
  return faults.empty() ? std::nullopt : std::optional(Breach{absl::StrJoin(faults, ", ")});
}

/// As the table of types names them.
std::string_view attribute_type_of(const Json& value) {
  if (value.is_array()) {
    return std::ranges::all_of(value, &Json::is_string) ? "list of strings"
                                                        : "list of other values";
  }
  if (value.is_number_float() || (value.is_object() && value.contains("$double"))) {
    return "double";
  }
  return value.is_number() ? "integer" : value.type_name();
}

/// Langfuse stores attributes as text, so an observation's have no type.
std::optional<Breach> wrong_attribute_type(const TreeNode& span) {
  static const auto types = [] {
    absl::flat_hash_map<std::string_view, std::string_view> by_key;
    for (const auto& [type, keys] : members_of(member(genai_conventions(), "types"))) {
      for (const Json& key : keys) {
        by_key[text_in(key)] = type;
      }
    }
    return by_key;
  }();
  std::set<std::string> faults;
  for (const auto& [key, value] : members_of(span.attributes())) {
    const auto wanted = types.find(key);
    if (wanted == types.end() || span.span == nullptr) {
      continue;
    }
    const std::string_view found = attribute_type_of(value);
    if (found != wanted->second && (found != "integer" || wanted->second != "double")) {
      faults.insert(std::format("{} of type {} instead of {}", key, found, wanted->second));
    }
  }
  return breach_of_all(faults);
}

std::optional<Breach> negative_tokens(const TreeNode& span) {
  std::set<std::string> faults;
  const auto note = [&](const std::string& key, const Json& count) {
    if (count.is_number() && count.get<double>() < 0) {
      faults.insert(std::format("{} of {}", key, json_text(count)));
    }
  };
  const auto note_usage = [&](const Json& usage) {
    for (const auto& [key, count] : members_of(usage)) {
      note("usage." + key, count);
    }
  };
  if (span.span == nullptr) {
    note_usage(span.field("usageDetails"));
    return breach_of_all(faults);
  }
  static const auto prefixes =
      member(conventions(), "usage_prefixes").get<std::vector<std::string>>();
  for (const auto& entry : members_of(span.attributes())) {
    const auto starts_key = [&](const std::string& prefix) {
      return entry.first.starts_with(prefix);
    };
    if (entry.second.is_number() && std::ranges::any_of(prefixes, starts_key)) {
      note(entry.first, entry.second);
    }
  }
  note_usage(stored_value(span.attribute("langfuse.observation.usage_details")));
  return breach_of_all(faults);
}

std::optional<Breach> placeholder_model(const TreeNode& span) {
  static const auto placeholders =
      member(genai_conventions(), "placeholder_models").get<std::set<std::string>>();
  std::set<std::string> faults;
  const auto note = [&](std::string_view key, const Json& model) {
    if (model.is_string() && placeholders.contains(absl::AsciiStrToLower(text_in(model)))) {
      faults.insert(std::format("{} as its {}", json_text(model), key));
    }
  };
  if (span.span == nullptr) {
    note("model", span.field("model"));
    return breach_of_all(faults);
  }
  for (const char* fact : {"requested_model", "answering_model", "either_model"}) {
    for (const Json& key : member(member(conventions(), "facts"), fact)) {
      note(text_in(key), span.attribute(text_in(key)));
    }
  }
  return breach_of_all(faults);
}

/// Without two response ids the models decide, of which one may add a vendor or a date.
bool may_be_one_call(const Meaning& inner, const Meaning& outer) {
  if (!inner.response_id.empty() && !outer.response_id.empty()) {
    return inner.response_id == outer.response_id;
  }
  return inner.model().find(outer.model()) != std::string_view::npos ||
         outer.model().find(inner.model()) != std::string_view::npos;
}

/// A tool, an agent or a server between two model calls makes the inner one a call of its own.
std::optional<Breach> recorded_twice(const TreeNode& span) {
  const TreeNode* at = span.meaning.is_model_call() && !span.on_cycle ? &span : nullptr;
  for (int steps = 0; at != nullptr && steps <= most_spans_between_records; ++steps) {
    const TreeNode* outer = at->has_remote_parent() ? nullptr : at->parent;
    if (outer != nullptr && outer->meaning.role == span.meaning.role &&
        may_be_one_call(span.meaning, outer->meaning)) {
      return Breach{"another record of its model call around it", std::format(", {}", outer->name)};
    }
    at = outer != nullptr && outer->meaning.role == Role::other ? outer : nullptr;
  }
  return std::nullopt;
}

std::optional<Breach> error_without_status(const TreeNode& span) {
  if (span.attribute("error.type").is_null() || span.failed()) {
    return std::nullopt;
  }
  return Breach{std::format("error.type and the {} {}", span.span != nullptr ? "status" : "level",
                            span.status())};
}

/// Whether the conventions speak of this span. Those of Langfuse and OpenInference have their own.
bool is_genai_span(const TreeNode& span) {
  return span.span != nullptr &&
         (!span.attribute("gen_ai.operation.name").is_null() ||
          (span.meaning.role != Role::other &&
           std::ranges::any_of(members_of(span.attributes()), [](const auto& attribute) {
             return attribute.first.starts_with("gen_ai.");
           })));
}

const Json& operation_of(const TreeNode& span) {
  return member(member(genai_conventions(), "operations"),
                text_in(span.attribute("gen_ai.operation.name")));
}

std::optional<Breach> missing_attribute(const TreeNode& span) {
  if (!is_genai_span(span)) {
    return std::nullopt;
  }
  std::set<std::string> faults;
  const auto require = [&](bool applies, std::string_view key) {
    if (applies && span.attribute(key).is_null()) {
      faults.insert(std::format("no {}", key));
    }
  };
  const bool is_client = span.span->kind == SpanKind::client;
  require(true, "gen_ai.operation.name");
  require(span.failed(), "error.type");
  require(is_client && !span.attribute("server.address").is_null(), "server.port");
  for (const Json& key : member(operation_of(span), "required")) {
    require(true, text_in(key));
  }
  for (const Json& key : member(operation_of(span), "required_of_clients")) {
    require(is_client, text_in(key));
  }
  std::optional<Breach> breach = breach_of_all(faults);
  if (const std::uint64_t dropped = span.span->dropped_attributes; breach && dropped > 0) {
    breach->detail = std::format("; the SDK dropped {} of its attributes at its limit", dropped);
  }
  return breach;
}

std::optional<Breach> unconventional_name(const TreeNode& span) {
  const Json& operation = operation_of(span);
  if (span.span == nullptr || operation.is_null()) {
    return std::nullopt;
  }
  const std::string_view verb = text_in(span.attribute("gen_ai.operation.name"));
  const std::string_view subject = text_in(span.attribute(text_in(operation.at("named_after"))));
  const std::string wanted = std::format("{}{}{}", verb, subject.empty() ? "" : " ", subject);
  return breach_if(span.name != wanted, std::format("another name than `{}`", wanted));
}

std::optional<Breach> retired_attribute(const TreeNode& span) {
  std::set<std::string> faults;
  for (const auto& [retired, successor] : members_of(member(genai_conventions(), "renamed"))) {
    if (span.span != nullptr && !span.attribute(retired).is_null() &&
        span.attribute(text_in(successor)).is_null()) {
      faults.insert(std::format("{} instead of {}", retired, text_in(successor)));
    }
  }
  return breach_of_all(faults);
}

constexpr std::array genai_and_semconv{
    Rule{"genai", "attribute_type", "the conventions' types", wrong_attribute_type},
    Rule{"genai", "negative_tokens", "token counts from 0", negative_tokens},
    Rule{"genai", "placeholder_model", "a model's name, or none", placeholder_model},
    Rule{"genai", "recorded_twice", "one record of each model call", recorded_twice},
    Rule{"genai", "error_without_status", "ERROR beside error.type", error_without_status},
    Rule{"semconv", "missing_attribute", "the required attributes", missing_attribute},
    Rule{"semconv", "span_name", "the conventions' name", unconventional_name},
    Rule{"semconv", "retired_attribute", "the attributes' present names", retired_attribute},
};

}  // namespace

std::span<const Rule> genai_rules() {
  return genai_and_semconv;
}

}  // namespace conform::judge
