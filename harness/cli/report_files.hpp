#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace conform::cli {

/// Throws std::runtime_error unless the report that `option` asks for may be written to `file`. It
/// replaces only an empty file or an earlier report. Streams and GitHub's job summary are added to.
void require_replaceable(std::string_view option, const std::filesystem::path& file);

/// Writes a report, if `require_replaceable` allows it. Throws std::runtime_error.
void write_report(std::string_view option, const std::filesystem::path& file,
                  std::string_view text);

/// Keeps the reports of an earlier run from being taken for this one's, however this one ends.
class OldReports {
 public:
  OldReports() = default;
  OldReports(const OldReports&) = delete;
  OldReports& operator=(const OldReports&) = delete;
  /// Removes each emptied file that got no new report.
  ~OldReports();

  /// Empties the file if it holds a report, which keeps its permissions and any link to it. Throws
  /// as `write_report` does.
  void discard(std::string_view option, const std::filesystem::path& file);

 private:
  std::vector<std::filesystem::path> emptied_;
};

}  // namespace conform::cli
