#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/base/regex.hpp"
#include "harness/fixture/node.hpp"

namespace conform {

/// A text in a baseline: `<re:PATTERN>`, or a literal in which placeholders such as `<uuid>` stand
/// for volatile values. `docs/baselines.md` lists them.
class Pin {
 public:
  /// Throws fixture::Error.
  explicit Pin(const fixture::Node& written);

  /// A string matches with or without its JSON quotes, unless it would then be a list or mapping.
  /// A duration may have grown to `case_seconds`, the time that its case took.
  [[nodiscard]] bool matches(const std::string& text, double case_seconds = 0) const;
  [[nodiscard]] bool is_pattern() const { return pattern_ != nullptr; }
  /// Whether it holds only the start of a long value, or lets any number through, as the pins that
  /// conform 0.1.0 wrote do.
  [[nodiscard]] bool is_loose() const;

 private:
  std::string text_;
  bool is_string_;
  std::shared_ptr<const RE2> pattern_;
};

/// What to write in a baseline for a text. `name` may say that it is a time or a duration.
Json pin_for(const std::string& text, const std::string& name = {});

}  // namespace conform
