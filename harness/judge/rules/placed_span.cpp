#include "harness/judge/rules/placed_span.hpp"

#include <algorithm>
#include <array>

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

bool SpanIndex::add(const Json& span, std::size_t position) {
  const Key key{text_in(member(span, "trace_id")), text_in(member(span, "id"))};
  return positions_.try_emplace(key, position).second;
}

std::optional<std::size_t> SpanIndex::parent_of(const Json& span) const {
  const Json& id = member(span, "parent");
  const auto found = positions_.find(Key{text_in(member(span, "trace_id")), text_in(id)});
  return id.is_string() && found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<PlacedSpan> place_spans(const Json& view,
                                    std::initializer_list<std::string_view> lists) {
  std::vector<PlacedSpan> spans;
  for (const Json& action : member(view, "actions")) {
    for (const std::string_view list : lists) {
      for (const Json& item : member(action, list)) {
        spans.push_back({.span = &item, .is_observation = list == "observations"});
      }
    }
  }
  SpanIndex index(spans.size());
  for (std::size_t position = 0; position < spans.size(); ++position) {
    PlacedSpan& span = spans[position];
    span.attributes = &member(span.is_observation ? span["metadata"] : *span.span, "attributes");
    span.role = role_of(span);
    span.repeats_id = !index.add(*span.span, position);
  }
  for (PlacedSpan& span : spans) {
    const std::optional<std::size_t> parent = index.parent_of(*span.span);
    span.parent = parent ? &spans[*parent] : nullptr;
  }
  mark_cycles(spans);
  return spans;
}

}  // namespace conform::judge
