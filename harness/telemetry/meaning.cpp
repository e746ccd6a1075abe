#include "harness/telemetry/meaning.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>

#include "harness/telemetry/numbers.hpp"
#include "schema/embedded.hpp"

namespace conform {
namespace {

enum class Fact : std::uint8_t {
  role,
  requested_model,
  answering_model,
  either_model,
  response_id,
  finish_reason,
  streamed,
  tool,
  tool_call_id,
  agent,
  session,
  user,
  input_tokens,
  output_tokens,
  total_tokens,
  cached_tokens,
  cache_written_tokens,
  reasoning_tokens,
  usage_details
};

/// The names in schema/rules/conventions.yaml, in the order of `Fact` and of `Role`.
constexpr std::array fact_names{"role",
                                "requested_model",
                                "answering_model",
                                "either_model",
                                "response_id",
                                "finish_reason",
                                "streamed",
                                "tool",
                                "tool_call_id",
                                "agent",
                                "session",
                                "user",
                                "input_tokens",
                                "output_tokens",
                                "total_tokens",
                                "cached_tokens",
                                "cache_written_tokens",
                                "reasoning_tokens",
                                "usage_details"};
constexpr std::array role_names{"other", "generation", "embedding", "tool", "agent"};

/// The value of the most trusted attribute for each fact, found in one pass over the attributes.
class Facts {
 public:
  Facts() = default;
  explicit Facts(const Json& attributes) {
    for (const auto& [key, value] : members_of(attributes)) {
      add(key, value);
    }
  }

  /// Says whether the attribute states a fact.
  bool add(std::string_view key, const Json& value) {
    static const auto keys = known_keys();
    const auto known = keys.find(key);
    if (known == keys.end() || value.is_null()) {
      return false;
    }
    const auto [fact, rank] = known->second;
    const bool is_blank = value.is_string() && text_in(value).empty();
    if (values_.at(fact) == nullptr || (!is_blank && rank < ranks_.at(fact))) {
      values_.at(fact) = &value;
      ranks_.at(fact) = is_blank ? keys.size() : rank;
    }
    return true;
  }

  const Json& operator[](Fact fact) const {
    static const Json null;
    const Json* value = values_.at(static_cast<std::size_t>(fact));
    return value != nullptr ? *value : null;
  }

 private:
  /// The fact that each key states, and its place among that fact's keys.
  using Keys = absl::flat_hash_map<std::string_view, std::pair<std::size_t, std::size_t>>;

  static Keys known_keys() {
    Keys keys;
    for (std::size_t fact = 0; fact < fact_names.size(); ++fact) {
      std::size_t rank = 0;
      for (const Json& key : conventions().at("facts").at(fact_names.at(fact))) {
        keys[text_in(key)] = {fact, rank++};
      }
    }
    return keys;
  }

  std::array<const Json*, fact_names.size()> values_{};
  std::array<std::size_t, fact_names.size()> ranks_{};
};

Role role_called(std::string_view word) {
  const auto is_word = [&](const Json& known) {
    return absl::EqualsIgnoreCase(text_in(known), word);
  };
  const auto* const found = std::ranges::find_if(role_names, [&](const char* role) {
    return std::ranges::any_of(member(member(conventions(), "roles"), role), is_word);
  });
  return found != role_names.end() ? Role(found - role_names.begin()) : Role::other;
}

Role role_of(const Span& span, const Facts& facts) {
  if (const std::string_view word = text_in(facts[Fact::role]); !word.empty()) {
    return role_called(word);
  }
  if (!facts[Fact::tool].is_null()) {
    return Role::tool;
  }
  if (const Json& word = member(member(conventions(), "span_names"), span.name); word.is_string()) {
    return role_called(text_in(word));
  }
  // Older instrumentations name no operation.
  const bool names_model = !facts[Fact::requested_model].is_null() && facts[Fact::agent].is_null();
  return names_model ? Role::generation : Role::other;
}

/// A count with a fraction is rounded.
std::optional<std::int64_t> rounded_count_in(const Json& value) {
  const std::optional<double> number = value.is_number_integer() ? std::nullopt : number_in(value);
  return number ? count_in(std::round(*number)) : count_in(value);
}

/// Langfuse keeps the text of a wrapper's attributes, though it gives the wrapper no usage.
std::optional<std::int64_t> count_unless_text(const Json& value) {
  return value.is_string() ? std::nullopt : count_in(value);
}

/// Unsigned, so that absurd counts wrap around.
void add_count(const Json& count, std::optional<std::int64_t>& sum) {
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum.value_or(0)) +
                                  static_cast<std::uint64_t>(count_in(count).value_or(0)));
}

/// A detail is part of the input or output, and not a bucket beside it.
void add_detail(std::string_view name, const Json& count, Usage& usage) {
  if (name.ends_with("cached_tokens") || name.ends_with("cache_read")) {
    usage.cached = count_in(count);
  } else if (absl::StrContains(name, "reasoning")) {
    usage.reasoning = count_in(count);
  }
}

/// Langfuse's buckets are disjoint, and count as input or output by their names. It renames
/// OpenAI's counts, which include their details.
Usage usage_in_buckets(const Json& buckets) {
  Usage usage{.input = count_in(member(buckets, "prompt_tokens")),
              .output = count_in(member(buckets, "completion_tokens"))};
  for (const auto& [name, count] : members_of(buckets)) {
    if (!count_in(count)) {
      for (const auto& [detail, part] : members_of(count)) {
        add_detail(detail, part, usage);
      }
      continue;
    }
    const auto has = [&name = name](const char* word) { return absl::StrContains(name, word); };
    if (name == "total" || name == "total_tokens") {
      usage.total = count_in(count);
    } else if (has("_details.")) {
      add_detail(name, count, usage);
    } else if (has("input")) {
      add_count(count, usage.input);
      if (has("cache")) {
        add_count(count, has("creation") || has("write") ? usage.cache_written : usage.cached);
      }
    } else if (has("output")) {
      add_count(count, usage.output);
      if (has("reasoning")) {
        add_count(count, usage.reasoning);
      }
    }
  }
  return usage;
}

using CountReader = decltype(count_in);

Usage usage_in_attributes(const Facts& facts, CountReader count) {
  return {.input = count(facts[Fact::input_tokens]),
          .output = count(facts[Fact::output_tokens]),
          .total = count(facts[Fact::total_tokens]),
          .cached = count(facts[Fact::cached_tokens]),
          .cache_written = count(facts[Fact::cache_written_tokens]),
          .reasoning = count(facts[Fact::reasoning_tokens])};
}

/// A text, or the first of a list, which Langfuse stores as JSON text.
std::string_view first_word_in(const Json& value) {
  const std::string_view text = text_in(value.is_array() && !value.empty() ? value.front() : value);
  if (!text.starts_with('[')) {
    return text;
  }
  const std::size_t start = std::min(text.find('"'), text.size() - 1) + 1;
  return text.substr(start, text.find('"', start) - start);
}

Meaning meaning_in(const Facts& facts, Role role, const Json& buckets, CountReader count) {
  return {
      .role = role,
      .streamed = facts[Fact::streamed] == true || text_in(facts[Fact::streamed]) == "true" ||
                  text_in(facts[Fact::role]).ends_with(".doStream"),
      .requested_model = text_in(facts[Fact::requested_model]),
      .answering_model = text_in(facts[Fact::answering_model]),
      .either_model = text_in(facts[Fact::either_model]),
      .response_id = text_in(facts[Fact::response_id]),
      .finish_reason = first_word_in(facts[Fact::finish_reason]),
      .tool = text_in(facts[Fact::tool]),
      .tool_call_id = text_in(facts[Fact::tool_call_id]),
      .agent = text_in(facts[Fact::agent]),
      .session = text_in(facts[Fact::session]),
      .user = text_in(facts[Fact::user]),
      .usage = buckets.is_object() ? usage_in_buckets(buckets) : usage_in_attributes(facts, count)};
}

std::vector<Statement> statements_in(const Json& attributes) {
  std::vector<Statement> statements;
  for (const auto& [key, value] : members_of(attributes)) {
    if (Facts alone; alone.add(key, value)) {
      const Json buckets = stored_value(alone[Fact::usage_details]);
      const std::string_view role = text_in(alone[Fact::role]);
      statements.push_back({key, meaning_in(alone, role.empty() ? Role::other : role_called(role),
                                            buckets, rounded_count_in)});
    }
  }
  return statements;
}

}  // namespace

std::string_view Meaning::model() const {
  const std::string_view named = requested_model.empty() ? answering_model : requested_model;
  return named.empty() ? either_model : named;
}

const Json& conventions() {
  static const Json table =
      parse_json(schema::embedded_files("schema/rules/conventions.yaml").at(0).text);
  return table;
}

const Json& attributes_of(const Observation& observation) {
  return member(member(observation.fields, "metadata"), "attributes");
}

Meaning meaning_of(const Span& span) {
  const Facts facts(span.attributes);
  return meaning_in(facts, role_of(span, facts), stored_value(facts[Fact::usage_details]),
                    count_in);
}

Meaning meaning_of(const Observation& observation) {
  const Json& fields = observation.fields;
  Meaning meaning =
      meaning_in(Facts(attributes_of(observation)), role_called(text_in(member(fields, "type"))),
                 member(fields, "usageDetails"), count_unless_text);
  if (meaning.either_model.empty()) {
    meaning.either_model = text_in(member(fields, "model"));
  }
  return meaning;
}

std::vector<Statement> statements_of(const Span& span) {
  return statements_in(span.attributes);
}

std::vector<Statement> statements_of(const Observation& observation) {
  const Json& fields = observation.fields;
  std::vector<Statement> statements = statements_in(attributes_of(observation));
  statements.push_back({"type", {.role = role_called(text_in(member(fields, "type")))}});
  statements.push_back({"model", {.either_model = text_in(member(fields, "model"))}});
  statements.push_back(
      {"usageDetails", {.usage = usage_in_buckets(member(fields, "usageDetails"))}});
  return statements;
}

}  // namespace conform
