#include "harness/results/shard.hpp"

#include <format>
#include <stdexcept>

#include <re2/re2.h>

#include "harness/base/hash.hpp"

namespace conform {

bool Shard::holds(std::string_view id) const {
  return static_cast<int>(stable_hash(id) % static_cast<std::uint64_t>(count)) + 1 == index;
}

std::string Shard::text() const {
  return std::format("{}/{}", index, count);
}

std::optional<Shard> parse_shard(const std::string& text) {
  if (text.empty()) {
    return std::nullopt;
  }
  Shard shard;
  if (!RE2::FullMatch(text, R"((\d+)/(\d+))", &shard.index, &shard.count) || shard.index < 1 ||
      shard.index > shard.count) {
    throw std::runtime_error(
        std::format("`{}` is not a shard: write I/N with I from 1 to N, as in 2/4", text));
  }
  return shard;
}

}  // namespace conform
