#include "harness/cli/report_files.hpp"

#include <format>
#include <stdexcept>
#include <string>
#include <system_error>

#include "harness/base/replace_file.hpp"
#include "harness/base/text.hpp"

namespace conform::cli {
namespace {

namespace fs = std::filesystem;

/// The job summary may hold what earlier commands of the step wrote there.
bool is_added_to(const fs::path& file) {
  std::error_code absent;
  return is_stream(file) ||
         fs::equivalent(file, environment_variable("GITHUB_STEP_SUMMARY"), absent);
}

bool holds_anything(const fs::path& file) {
  return !is_added_to(file) && fs::exists(file) && !fs::is_empty(file);
}

}  // namespace

void require_replaceable(std::string_view option, const fs::path& file) {
  // This is how the JSON, JUnit, Markdown and HTML reports of every release begin.
  constexpr std::string_view report(
      R"((?s)^\x{FEFF}?(\{\s*"format":\s*\d+,\s*"conform":|)"
      R"(<\?xml [^>]*>\s*<testsuites name="conform: |## [✅❌] conform: `|)"
      R"(<!doctype html>.*<title>conform report</title>))");
  if (fs::is_directory(file)) {
    throw std::runtime_error(
        std::format("cannot write {}: it is a folder, and {} takes a file", file.string(), option));
  }
  if (!is_added_to(file) && is_someone_elses(file, report)) {
    throw std::runtime_error(
        std::format("{} would overwrite {}, which is not an earlier report; give the report a name "
                    "of its own, or remove that file",
                    option, file.string()));
  }
}

void write_report(std::string_view option, const fs::path& file, std::string_view text) {
  require_replaceable(option, file);
  is_added_to(file) ? append_to_file(file, text) : replace_file(file, text);
}

OldReports::~OldReports() {
  for (const fs::path& file : emptied_) {
    if (std::error_code ignored; !fs::is_symlink(file, ignored) && fs::is_empty(file, ignored)) {
      fs::remove(file, ignored);
    }
  }
}

void OldReports::discard(std::string_view option, const fs::path& file) {
  require_replaceable(option, file);
  if (holds_anything(file)) {
    replace_file(file, "");
    emptied_.push_back(file);
  }
}

}  // namespace conform::cli
