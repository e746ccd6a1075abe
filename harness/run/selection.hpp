#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace conform::run {

/// `<suite>.<file stem>/<case>`.
std::string case_id(const std::string& fixture_name, const std::string& case_name);

/// The same on every machine and in every release, because shards depend on it.
std::uint64_t stable_hash(std::string_view text);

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

/// Throws std::runtime_error, with RE2's complaint, for a bad pattern.
std::shared_ptr<const re2::RE2> compile_pattern(const std::string& pattern);

/// Takes the cases in whose id or name a pattern is found. An empty pattern takes all.
class CaseFilter {
 public:
  explicit CaseFilter(const std::string& pattern) : pattern_(compile_pattern(pattern)) {}
  [[nodiscard]] bool takes(const std::string& id, const std::string& case_name) const;

 private:
  std::shared_ptr<const re2::RE2> pattern_;
};

}  // namespace conform::run
