#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

#include "harness/judge/match/pattern.hpp"
#include "harness/results/mismatch.hpp"

namespace conform::judge {

/// Remembers which keys the written patterns match, since many spans have the same keys.
class KeyMatches {
 public:
  using Answers = absl::flat_hash_map<std::string, bool>;

  Answers& of(const RE2& expression) { return answers_[&expression]; }

 private:
  absl::flat_hash_map<const RE2*, Answers> answers_;
};

/// Whether the text is a binding token, such as `<trace_id_parent>`.
bool is_binding_token(std::string_view text);

/// The pattern of a format token, such as `<uuid>` or `<re:...>`, or of a mapping that stands for
/// one value, such as `{non_empty_string: true}`. Nothing for any other node.
std::optional<Pattern> format_pattern(const fixture::Node& node);

/// Accepts a number within the bounds. Users' data may hold just such a mapping, which it accepts
/// too.
Pattern bounds_pattern(const fixture::Node& node);

/// Accepts any string but the empty one.
Pattern any_string_pattern(const fixture::Node& node);

/// The pattern of the `match` of the node's row, built in or from a family.
Pattern comparison_pattern(const fixture::Node& node);

/// Accepts a mapping without the listed keys. A null member is absent unless `nulls_differ`.
Pattern absence_pattern(const fixture::Node& node, bool nulls_differ);

}  // namespace conform::judge
