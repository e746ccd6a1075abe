#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "adapter/protocol/json.hpp"

namespace conform::judge {

/// What a span stands for, by the GenAI conventions, OpenInference, Langfuse or OpenArmature.
enum class Role : std::uint8_t { other, generation, embedding, tool, agent };

/// A span or Langfuse observation, with what rules need to know of its place among the others.
struct PlacedSpan {
  const Json* span = nullptr;
  /// An observation's are those that Langfuse kept of its span, mostly as text.
  const Json* attributes = nullptr;
  PlacedSpan* parent = nullptr;
  Role role = Role::other;
  bool is_observation = false;
  /// An earlier span of the same trace has its id.
  bool repeats_id = false;
  bool on_cycle = false;
  /// The span from which the search for cycles first came here.
  const PlacedSpan* reached_from = nullptr;

  const Json& operator[](std::string_view field) const { return member(*span, field); }
  [[nodiscard]] const Json& attribute(std::string_view key) const {
    return member(*attributes, key);
  }
  [[nodiscard]] bool is_model_call() const {
    return role == Role::generation || role == Role::embedding;
  }
};

/// The text of a string, and nothing for any other value.
std::string_view text_in(const Json& value);

/// Positions in a list of spans or observations, by trace and id. The list must outlive it.
class SpanIndex {
 public:
  explicit SpanIndex(std::size_t size) { positions_.reserve(size); }

  /// Says whether the span's id is new. Otherwise the earlier position stays.
  bool add(const Json& span, std::size_t position);
  [[nodiscard]] std::optional<std::size_t> parent_of(const Json& span) const;

 private:
  using Key = std::pair<std::string_view, std::string_view>;
  absl::flat_hash_map<Key, std::size_t> positions_;
};

/// The items of these lists in every action, since a parent may be in any of them.
std::vector<PlacedSpan> place_spans(const Json& view,
                                    std::initializer_list<std::string_view> lists);

}  // namespace conform::judge
