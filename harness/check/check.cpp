#include "harness/check/check.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <format>
#include <memory>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "harness/base/text.hpp"
#include "harness/baseline/baseline.hpp"
#include "harness/judge/rules/rules.hpp"
#include "harness/process/interruption.hpp"

namespace conform::check {
namespace {

constexpr std::size_t longest_engine_name = 120;

/// Without an expectation file, the case is named after the only file or the program.
CaseResult unnamed_case(const Inputs& inputs) {
  const std::string& source =
      inputs.files.empty() ? inputs.command.words.front() : inputs.files.front();
  const std::string only = source == "-" ? "stdin" : source;
  const std::string file = inputs.files.size() > 1 ? "traces" : only;
  const std::string stem = std::filesystem::path(file).stem();
  return {.suite = "check", .stem = stem, .name = stem, .file = file};
}

/// The `service.name`s of the resources, in order of name.
std::vector<std::string> services_of(const Traffic& traffic) {
  std::set<std::string_view> services;
  for (const SpanList list : span_lists) {
    const Origin* latest = nullptr;
    for (const Span& span : traffic.*list) {
      if (std::exchange(latest, span.origin.get()) != span.origin.get()) {
        services.insert(text_in(member(span.origin->resource, "service.name")));
      }
    }
  }
  services.erase("");
  return {services.begin(), services.end()};
}

std::string extent_of(const Traffic& traffic, const std::vector<std::string>& rules) {
  std::vector<std::string> parts;
  for (const auto& [size, noun] : {std::pair{traffic.spans.size(), "span"},
                                   {traffic.langfuse.observations.size(), "Langfuse observation"},
                                   {traffic.logs.size(), "log record"}}) {
    if (size > 0) {
      parts.push_back(counted(size, noun));
    }
  }
  return std::format("Judged {} by {}.", parts.empty() ? "no span" : join(parts, ", "),
                     judge::described_choice(rules));
}

/// What breaks the chosen rules. Beside `genai`, the advice that was not chosen is counted in a
/// note.
std::vector<Mismatch> broken_rules(const std::vector<std::string>& choice,
                                   const EvidenceTrees& trees, std::vector<std::string>& notes) {
  std::vector<std::string> applied = choice;
  if (std::ranges::count(choice, "genai") > 0) {
    applied.insert(applied.begin(), "advice");
  }
  std::vector<Mismatch> broken;
  std::set<std::string> advice;
  std::size_t pieces = 0;
  for (Mismatch& mismatch : judge::apply_rules(applied, trees, judge::Breaches::summarised)) {
    if (judge::is_chosen(choice, mismatch.path[1].name, mismatch.path[2].name)) {
      broken.push_back(std::move(mismatch));
    } else {
      advice.insert(mismatch.path[2].name);
      ++pieces;
    }
  }
  if (pieces > 0) {
    notes.push_back(std::format("{} of advice ({}): add `--rules +advice` to see and enforce it.",
                                counted(pieces, "piece"),
                                join({advice.begin(), advice.end()}, ", ")));
  }
  return broken;
}

/// Freeing large evidence takes as long as reading it, and nothing needs to wait for that.
void free_meanwhile(auto spent) {
  std::thread([spent = std::move(spent)] {}).detach();
}

/// The view has only what is not settled in place. It takes the room of the trees and the evidence.
Judgement judge_expectation(const ExpectationFile& expectation, Evidence& evidence,
                            std::unique_ptr<EvidenceTrees> trees) {
  const judge::Settled settled = expectation.settle_in_place(*trees);
  trees.reset();
  Json view = expectation.view_of(std::move(evidence), settled);
  Judgement judgement = judge::judge(expectation.prepared, view, settled);
  judgement.assertions += expectation.secrets.size();
  free_meanwhile(std::move(view));
  return judgement;
}

void give_verdict(const CheckSettings& settings, const ExpectationFile* expectation,
                  Gathered& gathered, CaseResult& result, std::vector<std::string>& notes) {
  Evidence& evidence = gathered.evidence;
  auto trees = std::make_unique<EvidenceTrees>(evidence);
  std::vector<Mismatch> found = std::move(gathered.faults);
  std::ranges::move(broken_rules(settings.rules, *trees, notes), std::back_inserter(found));
  for (Mismatch& mismatch : found) {
    mismatch.position = result.position;
  }
  if (gathered.leak) {
    found.push_back(*gathered.leak);
  }
  if (expectation != nullptr) {
    std::ranges::move(expectation->asks_for_unknown(gathered.traffic().langfuse),
                      std::back_inserter(found));
  }
  // Its `count: 0` would hold, whatever the observations are.
  if (const fixture::Node* list =
          expectation != nullptr ? expectation->assertion("spans_anywhere") : nullptr;
      list != nullptr && gathered.traffic().spans.empty() && !gathered.is_empty()) {
    found.push_back({{"spans_anywhere"},
                     "at least one OTLP span",
                     "no OTLP span",
                     "there is only Langfuse data, which `langfuse_traces` asserts on",
                     list->position});
  }
  if (settings.timelines) {
    result.spans = timeline_of(trees->spans, evidence.epoch, settings.scope);
    result.observations = timeline_of(trees->observations, evidence.epoch, settings.scope);
  }
  const bool may_quote_credential =
      settings.timelines || std::ranges::any_of(found, [](const Mismatch& mismatch) {
        return text_of(mismatch.path).starts_with("rules/genai/credential/");
      });
  const auto hide = may_quote_credential ? judge::hider_of_credentials(*trees) : nullptr;
  Judgement judgement;
  if (expectation != nullptr && !gathered.is_empty()) {
    judgement = judge_expectation(*expectation, evidence, std::move(trees));
  }
  judgement.mismatches.insert(judgement.mismatches.begin(), found.begin(), found.end());
  const auto in_first_file = [&](const Mismatch& other) {
    return other.source == found.front().source;
  };
  if (expectation == nullptr && !found.empty() && !found.front().source.empty() &&
      std::ranges::all_of(found, in_first_file)) {
    result.file = found.front().source;
  }
  result.conclude(std::move(judgement));
  if (hide) {
    rewrite_texts(result, hide);
  }
}

/// Returns the file as it then is, if it changed. A run that went wrong changes nothing.
std::unique_ptr<ExpectationFile> update_file(const CheckSettings& settings,
                                             const ExpectationFile& expectation,
                                             Gathered& gathered) {
  const std::string& path = settings.inputs.expect;
  if (!gathered.error_category.empty() || !gathered.faults.empty() || gathered.leak) {
    gathered.notes.push_back(std::format("Left {} as it is, since the run went wrong.", path));
    return nullptr;
  }
  const std::size_t changes = settings.update(path, expectation, gathered.evidence);
  gathered.notes.push_back(
      std::format("Made {} in {}.", changes == 0 ? "no change" : counted(changes, "change"), path));
  return changes == 0 ? nullptr : std::make_unique<ExpectationFile>(load_expectation_file(path));
}

void gather_and_judge(const CheckSettings& settings, const ExpectationFile* expectation,
                      RunResults& results) {
  Gathered gathered = gather(settings.inputs, expectation);
  const auto updated =
      settings.update != nullptr ? update_file(settings, *expectation, gathered) : nullptr;
  expectation = updated != nullptr ? updated.get() : expectation;
  const Traffic& traffic = gathered.traffic();
  CaseResult& result = results.cases.front();
  results.notes = std::move(gathered.notes);
  if (const std::vector<std::string> services = services_of(traffic); !services.empty()) {
    results.engine_name = "traces of " + join(services, ", ");
  }
  if (!gathered.error_category.empty()) {
    result.conclude(Verdict::error, gathered.error_category, gathered.error);
    return;
  }
  if (expectation != nullptr && expectation->asserts_on_spans() && traffic.spans.empty() &&
      !gathered.is_empty()) {
    results.notes.emplace_back("There is only Langfuse data, which `langfuse_traces` asserts on.");
  }
  results.notes.push_back(extent_of(traffic, settings.rules));
  try {
    give_verdict(settings, expectation, gathered, result, results.notes);
  } catch (const std::runtime_error& error) {
    result.conclude(Verdict::error, "not_judged", error.what());
  }
  free_meanwhile(std::move(gathered.evidence));
}

}  // namespace

RunResults check_traces(const CheckSettings& settings) {
  const auto began = std::chrono::steady_clock::now();
  const Baseline baseline(settings.baselines);
  RunResults results{.engine_name = "traces", .cases = {unnamed_case(settings.inputs)}};
  CaseResult& result = results.cases.front();
  std::optional<ExpectationFile> expectation;
  try {
    if (!settings.inputs.expect.empty()) {
      fixture::Case loaded = load_expectation_file(settings.inputs.expect);
      result = result_for(loaded);
      expectation.emplace(std::move(loaded));
      expectation->secrets.add_command(settings.inputs.command.words);
    }
    gather_and_judge(settings, expectation ? &*expectation : nullptr, results);
  } catch (const fixture::Error& error) {
    result.conclude(error);
  } catch (const Interrupted&) {
    results.interrupted = true;
    result.conclude(Verdict::error, "interrupted", "a signal stopped the command");
  }
  // With a file that could not be read, it is not known what the command line must not repeat.
  if (result.verdict != Verdict::pass && (expectation || settings.inputs.expect.empty())) {
    result.rerun = settings.rerun;
  }
  // What was not in the evidence may hold a secret too: the file's own text, and the command line.
  judge::Secrets command_keys;
  command_keys.add_command(settings.inputs.command.words);
  const judge::Secrets& secrets = expectation ? expectation->secrets : command_keys;
  secrets.hide_in_result(result);
  results.engine_name = secrets.hidden_in(results.engine_name);
  for (std::string& note : results.notes) {
    note = secrets.hidden_in(note);
  }
  baseline.apply(result);
  std::ranges::move(baseline.notes(results.cases, result.verdict != Verdict::error),
                    std::back_inserter(results.notes));
  rewrite_texts(result, judge::without_credentials);
  results.engine_name =
      abridged(judge::without_credentials(results.engine_name), longest_engine_name);
  results.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  result.seconds = results.seconds;
  return results;
}

}  // namespace conform::check
