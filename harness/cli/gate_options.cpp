#include "harness/cli/gate_options.hpp"

#include "harness/cli/console.hpp"

namespace conform::cli {

void GateOptions::declare(std::vector<Option>& options) {
  options.push_back({"paths", "PATH", "Fixture files, and folders to search for them", &paths});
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
  if (paths.empty()) {
    throw std::runtime_error("name at least one fixture file or folder, as in `conform " + command +
                             " fixtures/`");
  }
  std::vector<std::string> rerun_arguments = adapter.arguments();
  append_arguments(rerun_arguments, "--claims", claims);
  append_arguments(rerun_arguments, "--baseline", baselines);
  return {.paths = {paths.begin(), paths.end()},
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
