#include "harness/judge/placed_span.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <unordered_map>
#include <utility>

#include <absl/strings/match.h>

namespace conform::judge {
namespace {

/// The attributes that say what a span is, the most trusted first.
constexpr std::array<std::string_view, 4> role_attributes{
    "langfuse.observation.type", "gen_ai.operation.name", "openinference.span.kind",
    "llm.request.type"};

/// Their values, and the types of observations.
constexpr auto role_words = std::to_array<std::pair<std::string_view, Role>>({
    {"chat", Role::generation},
    {"completion", Role::generation},
    {"generate_content", Role::generation},
    {"generation", Role::generation},
    {"llm", Role::generation},
    {"text_completion", Role::generation},
    {"embedding", Role::embedding},
    {"embeddings", Role::embedding},
    {"execute_tool", Role::tool},
    {"tool", Role::tool},
    {"agent", Role::agent},
    {"invoke_agent", Role::agent},
});

Role role_called(std::string_view word) {
  const auto* const found = std::ranges::find_if(
      role_words, [&](const auto& row) { return absl::EqualsIgnoreCase(row.first, word); });
  return found != role_words.end() ? found->second : Role::other;
}

Role role_of(const PlacedSpan& span) {
  if (span.is_observation) {
    return role_called(text_in(span["type"]));
  }
  for (const std::string_view key : role_attributes) {
    if (const std::string_view word = text_in(span.attribute(key)); !word.empty()) {
      return role_called(word);
    }
  }
  const std::string_view name = text_in(span["name"]);
  if (name == "openarmature.tool.call" || !span.attribute("gen_ai.tool.name").is_null()) {
    return Role::tool;
  }
  if (name == "openarmature.llm.complete") {
    return Role::generation;
  }
  // Older instrumentations name no operation.
  const bool names_model = !span.attribute("gen_ai.request.model").is_null() &&
                           span.attribute("gen_ai.agent.name").is_null();
  return names_model ? Role::generation : Role::other;
}

using SpanKey = std::pair<std::string_view, std::string_view>;

struct SpanKeyHash {
  std::size_t operator()(const SpanKey& key) const {
    const std::hash<std::string_view> hash;
    return (hash(key.first) * 31) + hash(key.second);
  }
};

void find_parents(std::vector<PlacedSpan>& spans) {
  std::unordered_map<SpanKey, PlacedSpan*, SpanKeyHash> by_id(spans.size());
  for (PlacedSpan& span : spans) {
    const SpanKey key{text_in(span["trace_id"]), text_in(span["id"])};
    span.repeats_id = !by_id.emplace(key, &span).second;
  }
  for (PlacedSpan& span : spans) {
    if (const Json& id = span["parent"]; id.is_string()) {
      const auto parent = by_id.find({text_in(span["trace_id"]), text_in(id)});
      span.parent = parent != by_id.end() ? parent->second : nullptr;
    }
  }
}

void mark_cycles(std::vector<PlacedSpan>& spans) {
  for (PlacedSpan& first : spans) {
    PlacedSpan* at = &first;
    for (; at != nullptr && at->reached_from == nullptr; at = at->parent) {
      at->reached_from = &first;
    }
    for (; at != nullptr && at->reached_from == &first && !at->on_cycle; at = at->parent) {
      at->on_cycle = true;
    }
  }
}

}  // namespace

std::string_view text_in(const Json& value) {
  const auto* text = value.get_ptr<const std::string*>();
  return text != nullptr ? std::string_view(*text) : std::string_view();
}

std::vector<PlacedSpan> place_spans(const Json& view,
                                    std::initializer_list<std::string_view> lists) {
  std::vector<PlacedSpan> spans;
  for (const Json& action : member(view, "actions")) {
    for (const std::string_view list : lists) {
      for (const Json& item : member(action, list)) {
        PlacedSpan& span = spans.emplace_back();
        span.span = &item;
        span.is_observation = list == "observations";
        span.attributes = &member(span.is_observation ? span["metadata"] : item, "attributes");
        span.role = role_of(span);
      }
    }
  }
  find_parents(spans);
  mark_cycles(spans);
  return spans;
}

}  // namespace conform::judge
