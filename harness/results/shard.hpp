#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace conform {

/// The `index`th of `count` parts of a run, from 1.
struct Shard {
  int index = 1;
  int count = 1;

  /// A case stays in its shard when other cases are added or removed.
  [[nodiscard]] bool holds(std::string_view id) const;
  [[nodiscard]] std::string text() const;
};

/// Reads `I/N`; nothing for an empty text. Throws std::runtime_error.
std::optional<Shard> parse_shard(const std::string& text);

}  // namespace conform
