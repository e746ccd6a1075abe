#include "harness/run/selection.hpp"

#include <format>
#include <stdexcept>

#include <re2/re2.h>

namespace conform::run {

std::string case_id(const std::string& fixture_name, const std::string& case_name) {
  return fixture_name + "/" + case_name;
}

std::uint64_t stable_hash(std::string_view text) {
  // FNV-1a, with the high half folded in because its low bits mix poorly.
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char letter : text) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3U;
  }
  return hash ^ (hash >> 32U);
}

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

std::shared_ptr<const RE2> compile_pattern(const std::string& pattern) {
  auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) {
    throw std::runtime_error(
        std::format("`{}` is not an RE2 pattern: {}", pattern, compiled->error()));
  }
  return compiled;
}

bool CaseFilter::takes(const std::string& id, const std::string& case_name) const {
  return RE2::PartialMatch(id, *pattern_) || RE2::PartialMatch(case_name, *pattern_);
}

}  // namespace conform::run
