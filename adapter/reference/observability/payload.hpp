#pragma once

#include <cstddef>
#include <string>

#include "adapter/protocol/json.hpp"

namespace conform::observability {

/// One observer's bound on each payload value that it writes (observability §5.5.5).
class PayloadCap {
 public:
  /// Reads `payload_byte_cap` from an observer's section of the plan. Raises a `ValueError` for one
  /// below the spec's minimum.
  explicit PayloadCap(const Json& observer);

  bool fits(const std::string& text) const { return text.size() <= bytes_; }
  /// The text, or if it is too long a prefix of whole code points and the marker.
  std::string truncate(std::string text) const;

 private:
  std::size_t bytes_;
};

}  // namespace conform::observability
