#include <algorithm>
#include <array>
#include <format>
#include <set>
#include <unordered_map>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include "harness/judge/rules/rule.hpp"
#include "harness/telemetry/langfuse/langfuse.hpp"
#include "schema/embedded.hpp"

namespace conform::judge {
namespace {

/// Instrumentations that wrap one another put few spans between their records of a call.
constexpr int most_spans_between_records = 16;

constexpr std::array<std::string_view, 5> model_attributes{
    "gen_ai.request.model", "gen_ai.response.model", "llm.model_name",
    "langfuse.observation.model.name", "ai.model.id"};

const Json& conventions() {
  static const Json table =
      parse_json(schema::embedded_files("schema/rules/genai.yaml").at(0).text);
  return table;
}

const Json::object_t& members_of(const Json& value) {
  static const Json::object_t none;
  const auto* members = value.get_ptr<const Json::object_t*>();
  return members != nullptr ? *members : none;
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
std::optional<Breach> wrong_attribute_type(const PlacedSpan& span) {
  static const auto types = [] {
    std::unordered_map<std::string_view, std::string_view> by_key;
    for (const auto& [type, keys] : members_of(member(conventions(), "types"))) {
      for (const Json& key : keys) {
        by_key[text_in(key)] = type;
      }
    }
    return by_key;
  }();
  std::set<std::string> faults;
  for (const auto& [key, value] : members_of(span["attributes"])) {
    const auto wanted = types.find(key);
    if (wanted == types.end()) {
      continue;
    }
    const std::string_view found = attribute_type_of(value);
    if (found != wanted->second && (found != "integer" || wanted->second != "double")) {
      faults.insert(std::format("{} of type {} instead of {}", key, found, wanted->second));
    }
  }
  return breach_of_all(faults);
}

std::optional<Breach> negative_tokens(const PlacedSpan& span) {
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
  for (const auto& [key, value] : members_of(span["attributes"])) {
    if (key.starts_with("gen_ai.usage.") || key.starts_with("llm.token_count.") ||
        key.starts_with("llm.usage.") || key.starts_with("ai.usage.") ||
        key.starts_with("openarmature.llm.usage.")) {
      note(key, value);
    } else if (key == "langfuse.observation.usage_details") {
      note_usage(stored_value(value));
    }
  }
  if (span.is_observation) {
    note_usage(span["usageDetails"]);
  }
  return breach_of_all(faults);
}

std::optional<Breach> placeholder_model(const PlacedSpan& span) {
  static const auto placeholders =
      member(conventions(), "placeholder_models").get<std::set<std::string>>();
  std::set<std::string> faults;
  const auto note = [&](std::string_view key, const Json& model) {
    if (model.is_string() && placeholders.contains(absl::AsciiStrToLower(text_in(model)))) {
      faults.insert(std::format("{} as its {}", json_text(model), key));
    }
  };
  if (span.is_observation) {
    note("model", span["model"]);
  } else {
    for (const std::string_view key : model_attributes) {
      note(key, span.attribute(key));
    }
  }
  return breach_of_all(faults);
}

std::string_view model_called(const PlacedSpan& span) {
  for (const std::string_view key : model_attributes) {
    if (const std::string_view model = text_in(span.attribute(key)); !model.empty()) {
      return model;
    }
  }
  return text_in(span["model"]);
}

/// Without two response ids the models decide, of which one may add a vendor or a date.
bool may_be_one_call(const PlacedSpan& inner, const PlacedSpan& outer) {
  const std::string_view inner_id = text_in(inner.attribute("gen_ai.response.id"));
  const std::string_view outer_id = text_in(outer.attribute("gen_ai.response.id"));
  if (!inner_id.empty() && !outer_id.empty()) {
    return inner_id == outer_id;
  }
  const std::string_view inner_model = model_called(inner);
  const std::string_view outer_model = model_called(outer);
  return inner_model.find(outer_model) != std::string_view::npos ||
         outer_model.find(inner_model) != std::string_view::npos;
}

/// A tool, an agent or a server between two model calls makes the inner one a call of its own.
std::optional<Breach> recorded_twice(const PlacedSpan& span) {
  const PlacedSpan* at = span.is_model_call() && !span.on_cycle ? &span : nullptr;
  for (int steps = 0; at != nullptr && steps <= most_spans_between_records; ++steps) {
    const PlacedSpan* outer = (*at)["remote_parent"] == true ? nullptr : at->parent;
    if (outer != nullptr && outer->role == span.role && may_be_one_call(span, *outer)) {
      return Breach{"another record of its model call around it",
                    std::format(", {}", text_in((*outer)["name"]))};
    }
    at = outer != nullptr && outer->role == Role::other ? outer : nullptr;
  }
  return std::nullopt;
}

std::optional<Breach> error_without_status(const PlacedSpan& span) {
  if (span.attribute("error.type").is_null()) {
    return std::nullopt;
  }
  const std::string_view field = span.is_observation ? "level" : "status";
  const std::string_view outcome = text_in(span[field]);
  return breach_if(outcome != "ERROR", std::format("error.type and the {} {}", field, outcome));
}

/// Whether the conventions speak of this span. Those of Langfuse and OpenInference have their own.
bool is_genai_span(const PlacedSpan& span) {
  return !span.is_observation &&
         (!span.attribute("gen_ai.operation.name").is_null() ||
          (span.role != Role::other &&
           std::ranges::any_of(members_of(*span.attributes), [](const auto& attribute) {
             return attribute.first.starts_with("gen_ai.");
           })));
}

const Json& operation_of(const PlacedSpan& span) {
  return member(member(conventions(), "operations"),
                text_in(span.attribute("gen_ai.operation.name")));
}

std::optional<Breach> missing_attribute(const PlacedSpan& span) {
  if (!is_genai_span(span)) {
    return std::nullopt;
  }
  std::set<std::string> faults;
  const auto require = [&](bool applies, std::string_view key) {
    if (applies && span.attribute(key).is_null()) {
      faults.insert(std::format("no {}", key));
    }
  };
  const bool is_client = text_in(span["kind"]) == "CLIENT";
  require(true, "gen_ai.operation.name");
  require(text_in(span["status"]) == "ERROR", "error.type");
  require(is_client && !span.attribute("server.address").is_null(), "server.port");
  for (const Json& key : member(operation_of(span), "required")) {
    require(true, text_in(key));
  }
  for (const Json& key : member(operation_of(span), "required_of_clients")) {
    require(is_client, text_in(key));
  }
  std::optional<Breach> breach = breach_of_all(faults);
  if (const Json& dropped = span["dropped_attributes"]; breach && dropped > 0) {
    breach->detail =
        std::format("; the SDK dropped {} of its attributes at its limit", json_text(dropped));
  }
  return breach;
}

std::optional<Breach> unconventional_name(const PlacedSpan& span) {
  const Json& operation = operation_of(span);
  if (span.is_observation || operation.is_null()) {
    return std::nullopt;
  }
  const std::string_view verb = text_in(span.attribute("gen_ai.operation.name"));
  const std::string_view subject = text_in(span.attribute(text_in(operation.at("named_after"))));
  const std::string wanted = std::format("{}{}{}", verb, subject.empty() ? "" : " ", subject);
  return breach_if(text_in(span["name"]) != wanted, std::format("another name than `{}`", wanted));
}

std::optional<Breach> retired_attribute(const PlacedSpan& span) {
  std::set<std::string> faults;
  for (const auto& [retired, successor] : members_of(member(conventions(), "renamed"))) {
    if (!span.is_observation && !span.attribute(retired).is_null() &&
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
