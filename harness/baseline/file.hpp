#pragma once

#include <string>
#include <vector>

#include "harness/baseline/entry.hpp"

namespace conform {

/// The version of the file format that this release reads and writes.
inline constexpr int baseline_format = 1;

/// One baseline file, as it was read.
struct BaselineFile {
  std::string path;
  std::string text;
  std::vector<BaselineEntry> entries;
  /// Each entry as data.
  std::vector<Json> written;
  /// The line of the key that follows `entries`, or 0 if that is the last.
  int next_key_line = 0;

  /// The file's text with other entries. `revised` has one value for each present entry, null to
  /// remove it, and then any new ones. Entries that stay the same keep their layout, comments
  /// and line ends.
  [[nodiscard]] std::string text_with(const std::vector<Json>& revised) const;
};

/// Throws std::runtime_error, with the file and line. An empty text has no entries.
BaselineFile parse_baseline(const std::string& path, const std::string& text);

}  // namespace conform
