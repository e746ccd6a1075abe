#include "harness/cli/gate_options.hpp"

#include <filesystem>
#include <format>

#include "harness/cli/console.hpp"

namespace conform::cli {
namespace {

/// Where an installation has the project's own fixtures, or the checkout above a build folder does.
std::filesystem::path bundled_fixtures() {
  namespace fs = std::filesystem;
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  const fs::path installed = prefix / "share" / "conform";
  for (const fs::path& data : {installed, prefix, prefix.parent_path()}) {
    if (fs::is_directory(data / "fixtures") && fs::is_directory(data / "schema" / "vocabulary")) {
      const fs::path nearby = (data / "fixtures").lexically_relative(fs::current_path());
      return *nearby.begin() == ".." ? data / "fixtures" : nearby;
    }
  }
  throw std::runtime_error(
      std::format("--bundled finds no fixtures in {}; install all of conform, or name their folder",
                  installed.string()));
}

}  // namespace

void GateOptions::declare(std::vector<Option>& options) {
  options.push_back({"paths", "PATH", "Fixture files, and folders to search for them", &paths});
  options.push_back({"--bundled", "", "Add the fixtures that come with conform", &bundled});
  adapter.declare(options);
  options.push_back({"--filter", "RE2",
                     "Only the cases that have this in their name or in <suite>.<file stem>/<name>",
                     &filter});
  options.push_back({"--shard", "I/N", "Only the I-th of N stable parts of the cases", &shard});
  options.push_back({"--claims", "FILE", "Add entries to the catalogue of claims", &claims});
  options.push_back(
      {"--baseline", "FILE", "Known failures: a file or a folder; may be repeated", &baselines});
}

run::GateSettings GateOptions::settings(const std::string& command) const {
  if (paths.empty() && !bundled) {
    throw std::runtime_error("name at least one fixture file or folder, as in `conform " + command +
                             " fixtures/`");
  }
  std::vector<std::string> rerun_arguments = adapter.arguments();
  append_arguments(rerun_arguments, "--claims", claims);
  append_arguments(rerun_arguments, "--baseline", baselines);
  std::vector<std::filesystem::path> all(paths.begin(), paths.end());
  if (bundled) {
    all.push_back(bundled_fixtures());
  }
  return {.paths = all,
          .filter = filter,
          .shard = parse_shard(shard),
          .claim_files = {claims.begin(), claims.end()},
          .workers = adapter.settings(),
          .baselines = baselines,
          .rerun_command = program_name() + " " + command,
          .rerun_options = typed_arguments(rerun_arguments)};
}

RunResults run_gate_with_progress(run::GateSettings settings) {
  ProgressLine progress;
  settings.on_progress = [&](const VerdictCounts& finished, std::size_t found) {
    progress.show(finished, found);
  };
  return run::run_gate(settings);
}

}  // namespace conform::cli
