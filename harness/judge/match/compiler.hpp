#pragma once

#include <map>

#include "harness/judge/match/pattern.hpp"

namespace conform::judge {

/// The most items that one entry's `count` may stand for.
inline constexpr std::size_t max_entry_count = 10'000'000;

/// Turns validated assertions into patterns. One compiler serves a case, which is a token's scope.
class Compiler {
 public:
  explicit Compiler(Expectations& expectations) : expectations_(expectations) {}

  /// The pattern of one key, by its row. Nothing for a key that is not compared. Throws
  /// fixture::Error.
  std::optional<Pattern> member(const fixture::Node& node, const fixture::Node& holder);

 private:
  /// The rules for data that has no shape.
  struct Mode {
    bool exact = false;
    bool nulls_differ = false;
    bool typed = false;
    /// How many more levels of mappings may turn out to be records.
    int record_levels = 0;
    bool in_record = false;
    bool wire = false;
  };

  static Mode mode_of(const spec::Type& type);
  std::optional<Pattern> compared(const fixture::Node& node, const fixture::Node& holder);
  Pattern absence(const fixture::Node& node, Mode mode);
  std::optional<Pattern> claimed(const fixture::Node& node);
  std::optional<Pattern> start_order(const fixture::Node& node, const fixture::Node& holder);
  Pattern decoded(const fixture::Node& node);
  Pattern typed(const fixture::Node& node);
  Pattern shaped(const fixture::Node& node, const spec::Shape& shape);
  Pattern listed(const fixture::Node& node);
  Pattern data(const fixture::Node& node, Mode mode);
  Pattern data_mapping(const fixture::Node& node, Mode mode);
  Pattern decoded_data(const fixture::Node& node, Mode mode);
  Pattern scalar(const fixture::Node& node, Mode mode);

  Expectations& expectations_;
  std::map<std::string, std::size_t> tokens_;
};

}  // namespace conform::judge
