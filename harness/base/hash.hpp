#pragma once

#include <cstdint>
#include <string_view>

namespace conform {

/// The same on every machine and in every release, because shards and baselines depend on it.
inline std::uint64_t stable_hash(std::string_view text) {
  // FNV-1a, with the high half folded in because its low bits mix poorly.
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char letter : text) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3U;
  }
  return hash ^ (hash >> 32U);
}

}  // namespace conform
