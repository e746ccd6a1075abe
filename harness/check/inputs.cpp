#include "harness/check/inputs.hpp"

#include <algorithm>
#include <format>
#include <iterator>
#include <set>
#include <utility>

#include "harness/base/replace_file.hpp"
#include "harness/base/text.hpp"
#include "harness/check/saved_run.hpp"
#include "harness/check/trace_files.hpp"
#include "harness/evidence/unused_replies.hpp"
#include "harness/evidence/view.hpp"

namespace conform::check {
namespace {

/// A fault for each endpoint at which the mock had no reply. Those requests are not judged further.
void report_unanswered(bool has_script, Gathered& gathered) {
  std::set<std::string> endpoints;
  std::erase_if(gathered.evidence.actions.front().traffic.requests, [&](const Exchange& request) {
    if (request.reply_index || request.improvised) {
      return false;
    }
    // The query is left out, since some clients put their key there.
    const std::string endpoint =
        valid_utf8(request.method + " " + request.path.substr(0, request.path.find('?')));
    const char* remedy =
        request.call ? "add a reply to the script, or end it with `- repeat: true` to let the mock "
                       "answer the rest"
        : has_script ? "it does not know that API, so add a reply with a `body` to the script"
                     : "it does not know that API, so script a reply with a `body` for --mock, or "
                       "let the command call its provider with --real-llm";
    if (endpoints.insert(endpoint).second) {
      gathered.faults.push_back(
          {{"requests", "unscripted"},
           "a reply for each request",
           "no reply",
           std::format("the mock has no reply for the request {}; {}", endpoint, remedy)});
    }
    return true;
  });
}

void note_unused_replies(const MockScript& mocks, Gathered& gathered) {
  constexpr std::size_t longest_list = 300;
  const std::vector<std::string> places = unused_replies(mocks, gathered.evidence);
  if (!places.empty()) {
    gathered.notes.push_back(std::format("No request took {} of the script: {}.",
                                         counted(places.size(), "reply", "replies"),
                                         abridged(join(places, ", "), longest_list)));
  }
}

MockScript script_of(const Inputs& inputs, const ExpectationFile* expectation) {
  MockScript mocks = expectation != nullptr ? expectation->prepared.lowered.mocks : MockScript();
  if (!inputs.mock.empty()) {
    if (!mocks.empty()) {
      throw std::runtime_error("--mock does not go with an expectation file's `mock_llm`");
    }
    mocks.push_back(load_script(inputs.mock));
  }
  for (MockProvider& mock : mocks) {
    mock.improvises = Improvises::all_but_generations;
  }
  return mocks;
}

void gather_from_command(const TracedCommand& command, const MockScript& mocks,
                         Gathered& gathered) {
  if (command.real_llm && !mocks.empty()) {
    throw std::runtime_error(
        "--real-llm does not go with --mock or an expectation file's `mock_llm`");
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
  report_unanswered(!mocks.empty(), gathered);
  note_unused_replies(mocks, gathered);
}

std::string why_no_span(const Traffic& traffic) {
  const auto calls = static_cast<std::size_t>(std::ranges::count_if(
      traffic.requests, [](const Exchange& request) { return request.call.has_value(); }));
  return std::format(
      "no span at all arrived{}; the command must {}export OTLP to the endpoint in its "
      "environment, and flush before it exits",
      calls > 0 ? ", though the mock served " + counted(calls, "model call") : "",
      calls > 0 ? "trace its calls, " : "");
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
  if (runs_command && !inputs.save.empty()) {
    require_saveable(inputs.save);
  }
  if (runs_command) {
    gather_from_command(inputs.command, script_of(inputs, expectation), gathered);
    if (!inputs.save.empty()) {
      replace_file(inputs.save, saved_run_text(gathered));
    }
  } else if (!inputs.mock.empty() || !inputs.save.empty()) {
    throw std::runtime_error(
        std::format("{} is for a command after `--`", inputs.mock.empty() ? "--save" : "--mock"));
  } else {
    gathered.evidence = evidence_of(read_trace_files(inputs.files, gathered));
    if (!gathered.evidence.errors.empty()) {
      gathered.error_category = "evidence_incomplete";
      gathered.error = join(gathered.evidence.errors, "\n");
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
                               runs_command ? why_no_span(gathered.traffic())
                                            : "there is no span at all in what was read"});
  }
  if (expectation != nullptr) {
    gathered.leak = find_and_hide_leaks(*expectation, gathered.evidence);
  }
  return gathered;
}

}  // namespace conform::check
