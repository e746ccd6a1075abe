#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "harness/telemetry/langfuse/records.hpp"
#include "harness/telemetry/span.hpp"

namespace conform {

/// What a span stands for. A generation and an embedding are model calls.
enum class Role : std::uint8_t { other, generation, embedding, tool, agent };

/// Counts of tokens. Cached tokens are part of the input, and reasoning is part of the output.
struct Usage {
  std::optional<std::int64_t> input;
  std::optional<std::int64_t> output;
  std::optional<std::int64_t> total;
  std::optional<std::int64_t> cached;
  std::optional<std::int64_t> cache_written;
  std::optional<std::int64_t> reasoning;

  bool operator==(const Usage&) const = default;
};

/// What a span or observation says of itself, in whichever convention. The texts point into it, and
/// are empty where it does not say.
struct Meaning {
  Role role = Role::other;
  bool streamed = false;
  std::string_view requested_model;
  std::string_view answering_model;
  /// From an attribute that does not say which of the two it is.
  std::string_view either_model;
  std::string_view response_id;
  /// That of the first choice, in the span's own word.
  std::string_view finish_reason;
  std::string_view tool;
  std::string_view tool_call_id;
  std::string_view agent;
  std::string_view session;
  std::string_view user;
  Usage usage;

  bool operator==(const Meaning&) const = default;
  [[nodiscard]] bool is_model_call() const {
    return role == Role::generation || role == Role::embedding;
  }
  /// The first of the three models that it names.
  [[nodiscard]] std::string_view model() const;
};

/// schema/rules/conventions.yaml, which has the conventions' keys.
const Json& conventions();

/// What Langfuse kept of the attributes of an observation's span, mostly as text.
const Json& attributes_of(const Observation& observation);

Meaning meaning_of(const Span& span);
Meaning meaning_of(const Observation& observation);

/// What one attribute, or one field of an observation, says by itself.
struct Statement {
  std::string_view place;
  Meaning meaning;
};

/// One for each attribute or field that states a fact, where `meaning_of` takes the most trusted.
std::vector<Statement> statements_of(const Span& span);
std::vector<Statement> statements_of(const Observation& observation);

}  // namespace conform
