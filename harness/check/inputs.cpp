#include "harness/check/inputs.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "harness/base/text.hpp"
#include "harness/check/trace_files.hpp"
#include "harness/evidence/view.hpp"

namespace conform::check {
namespace {

void gather_from_command(const TracedCommand& command, const MockScript& mocks,
                         Gathered& gathered) {
  if (command.real_llm && !mocks.empty()) {
    throw std::runtime_error("--real-llm does not go with an expectation file's `mock_llm`");
  }
  CommandOutcome outcome = trace_command(command, mocks);
  gathered.evidence = evidence_of(std::move(outcome.traffic));
  std::ranges::move(gathered.evidence.errors, std::back_inserter(outcome.unread));
  gathered.notes = std::move(outcome.notes);
  if (outcome.timed_out) {
    gathered.error_category = "command_timeout";
    gathered.error = "the command " + outcome.failure;
  } else if (!outcome.unread.empty()) {
    gathered.error_category = "evidence_incomplete";
    gathered.error = join(outcome.unread, "\n");
  } else if (!outcome.failure.empty()) {
    // A host that was refused is the likely cause, so it goes with the failure.
    std::vector<std::string> account = std::exchange(gathered.notes, {});
    account.insert(account.begin(), "the command " + outcome.failure);
    gathered.faults.push_back(
        {{"command"}, "exited with status 0", outcome.failure, join(account, "\n")});
  }
  if (mocks.empty() && !gathered.traffic().requests.empty()) {
    gathered.evidence.actions.front().traffic.requests.clear();
    gathered.faults.push_back(
        {{"requests", "unscripted"},
         "a reply for each request",
         "no reply",
         "the command called a model, and no mock answers; write `mock_llm` in an "
         "--expect file, or let it call its provider with --real-llm"});
  }
}

/// Hides what leaked, so that no later message, tree or timeline can quote it, whole or cut short.
std::optional<Mismatch> find_and_hide_leaks(const ExpectationFile& expectation,
                                            Evidence& evidence) {
  const judge::Secrets& secrets = expectation.secrets;
  if (secrets.size() == 0) {
    return std::nullopt;
  }
  const std::optional<std::string> leaks = secrets.leaks_in(
      evidence_view(evidence, {.every_origin = false, .unread = true}).at("actions").front());
  if (!leaks) {
    return std::nullopt;
  }
  evidence.actions.front().traffic.rewrite([&](Json& value) { secrets.hide_in_value(value); });
  return Mismatch{{"never_exported"},
                  std::string(judge::no_secret_wanted),
                  *leaks,
                  "found " + *leaks,
                  expectation.assertion("never_exported")->position};
}

}  // namespace

Gathered gather(const Inputs& inputs, const ExpectationFile* expectation) {
  Gathered gathered;
  const bool runs_command = !inputs.command.words.empty();
  if (runs_command) {
    const MockScript none;
    gather_from_command(inputs.command,
                        expectation != nullptr ? expectation->prepared.lowered.mocks : none,
                        gathered);
  } else {
    gathered.evidence = evidence_of(read_trace_files(inputs.files, gathered.notes));
    if (!gathered.evidence.errors.empty()) {
      throw std::runtime_error(join(gathered.evidence.errors, "\n"));
    }
  }
  if (const std::size_t roots = gathered.evidence.doubtful_roots; roots > 0) {
    gathered.notes.push_back("Took " + counted(roots, "absent parent") +
                             " for invented by Langfuse; an export does not tell that from a lost "
                             "root, but `langfuse_traces` does.");
  }
  if (gathered.is_empty()) {
    gathered.faults.push_back({{"spans"},
                               "at least one span",
                               "no span at all",
                               runs_command
                                   ? "no span at all arrived; the command must export OTLP to the "
                                     "endpoint in its environment, and flush before it exits"
                                   : "there is no span at all in what was read"});
  }
  if (expectation != nullptr) {
    gathered.leak = find_and_hide_leaks(*expectation, gathered.evidence);
  }
  return gathered;
}

}  // namespace conform::check
