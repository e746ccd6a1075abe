// Rules on the attributes and names that schema/rules/genai.yaml describes.

#include <algorithm>
#include <array>
#include <format>
#include <set>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <re2/re2.h>

#include "harness/judge/rules/rule.hpp"
#include "harness/telemetry/convention_tables.hpp"

namespace conform::judge {
namespace {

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
  if (span.span == nullptr) {
    return std::nullopt;
  }
  std::set<std::string> faults;
  for (const auto& [key, value] : members_of(span.attributes())) {
    const std::string_view wanted = genai_type_of(key);
    if (wanted.empty()) {
      continue;
    }
    const std::string_view found = attribute_type_of(value);
    if (found != wanted && (found != "integer" || wanted != "double")) {
      faults.insert(std::format("{} of type {} instead of {}", key, found, wanted));
    }
  }
  return breach_of_all(faults);
}

std::optional<Breach> placeholder_model(const TreeNode& span) {
  static const auto placeholders =
      member(genai_conventions(), "placeholder_models").get<std::vector<std::string>>();
  static const auto model_keys = [] {
    absl::flat_hash_set<std::string_view> keys;
    for (const char* fact : {"requested_model", "answering_model", "either_model"}) {
      for (const Json& key : conventions().at("facts").at(fact)) {
        keys.insert(text_in(key));
      }
    }
    return keys;
  }();
  std::set<std::string> faults;
  const auto is_placeholder = [](const Json& model) {
    return model.is_string() &&
           std::ranges::any_of(placeholders, [text = text_in(model)](const std::string& word) {
             return text.size() == word.size() && absl::EqualsIgnoreCase(text, word);
           });
  };
  const auto note = [&](std::string_view key, const Json& model) {
    if (is_placeholder(model)) {
      faults.insert(std::format("{} as its {}", json_text(model), key));
    }
  };
  if (span.span == nullptr) {
    // An export may have an empty text for no model, which matters only where tokens are priced.
    if (!text_in(span.field("model")).empty() || counts_tokens(span.meaning.usage)) {
      note("model", span.field("model"));
    }
    return breach_of_all(faults);
  }
  for (const auto& [key, value] : members_of(span.attributes())) {
    if (is_placeholder(value) && model_keys.contains(key)) {
      note(key, value);
    }
  }
  return breach_of_all(faults);
}

/// Python's SDK drops the oldest attributes, so a call may have only its messages left to show it.
std::optional<Breach> attributes_dropped(const TreeNode& span) {
  static const RE2 message_key(text_in(fault_table("message_keys")));
  const auto is_of_message = [](const auto& entry) {
    return RE2::PartialMatch(entry.first, message_key);
  };
  if (span.span == nullptr || span.span->dropped_attributes == 0 ||
      (!span.meaning.is_model_call() &&
       std::ranges::none_of(members_of(span.attributes()), is_of_message))) {
    return std::nullopt;
  }
  return Breach{"attributes that its SDK dropped",
                std::format(", {} of them; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT",
                            span.span->dropped_attributes)};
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
    const bool calls_tool = text_in(span.attribute("mcp.method.name")) == "tools/call";
    return breach_if(span.span != nullptr && calls_tool && span.meaning.tool.empty(),
                     "no gen_ai.tool.name");
  }
  std::set<std::string> faults;
  const auto require = [&](bool applies, std::string_view key) {
    if (applies && span.attribute(key).is_null()) {
      faults.insert(std::format("no {}", key));
    }
  };
  const bool is_client = span.span->kind == SpanKind::client;
  require(span.attribute("mcp.method.name").is_null(), "gen_ai.operation.name");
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

/// An MCP span may be named after its method, or be a tool's own span with MCP's attributes.
std::optional<Breach> unconventional_name(const TreeNode& span) {
  std::vector<std::string> names;
  const auto allow = [&](const char* verb_key, std::string_view subject_key) {
    const std::string_view subject = text_in(span.attribute(subject_key));
    names.push_back(std::format("{}{}{}", text_in(span.attribute(verb_key)),
                                subject.empty() ? "" : " ", subject));
  };
  if (span.attribute("mcp.method.name").is_string()) {
    allow("mcp.method.name", span.meaning.tool.empty() ? "gen_ai.prompt.name" : "gen_ai.tool.name");
    if (span.attribute("mcp.resource.uri").is_string()) {
      allow("mcp.method.name", "mcp.resource.uri");
    }
  }
  if (const Json& operation = operation_of(span); !operation.is_null()) {
    allow("gen_ai.operation.name", text_in(member(operation, "named_after")));
  }
  const auto is_its_name = [&](const std::string& name) {
    return name == span.name ||
           (span.span->origin->has_lower_case_names && absl::AsciiStrToLower(name) == span.name);
  };
  if (span.span == nullptr || names.empty() || std::ranges::any_of(names, is_its_name)) {
    return std::nullopt;
  }
  return Breach{std::format("another name than `{}`", names.front())};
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

constexpr std::array rules_on_conventions{
    Rule{"genai", "attribute_type", "the conventions' types",
         "An attribute of the conventions with the wrong type.", wrong_attribute_type},
    Rule{"genai", "placeholder_model", "a model's name, or none",
         "A model such as `unknown` or the empty string.", placeholder_model},
    Rule{"genai", "attributes_dropped", "all the attributes of a model call",
         "A model call whose SDK dropped attributes at its limit.", attributes_dropped},
    Rule{"semconv", "missing_attribute", "the required attributes",
         "No value for an attribute that the GenAI conventions require.", missing_attribute},
    Rule{"semconv", "span_name", "the conventions' name",
         "Another name than the GenAI or MCP conventions give.", unconventional_name},
    Rule{"semconv", "retired_attribute", "the attributes' present names",
         "A retired attribute, such as `gen_ai.system`, without its successor.", retired_attribute},
};

}  // namespace

std::span<const Rule> convention_rules() {
  return rules_on_conventions;
}

}  // namespace conform::judge
