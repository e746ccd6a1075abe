#include "harness/check/check.hpp"

#include <chrono>
#include <filesystem>
#include <format>
#include <optional>
#include <thread>

#include "harness/base/text.hpp"
#include "harness/baseline/baseline.hpp"
#include "harness/judge/assertions/assertions.hpp"
#include "harness/judge/rules/rules.hpp"
#include "harness/process/interruption.hpp"

namespace conform::check {
namespace {

constexpr std::size_t longest_engine_name = 120;

/// Without an expectation file, the case is named after the first file or the program.
CaseResult unnamed_case(const Inputs& inputs) {
  const std::string& source =
      inputs.files.empty() ? inputs.command.words.front() : inputs.files.front();
  const std::string file = source == "-" ? "stdin" : source;
  const std::string stem = std::filesystem::path(file).stem();
  return {.suite = "check", .stem = stem, .name = stem, .file = file};
}

/// What was not in the view may hold a secret too: the file's own text, and the command line.
void hide_secrets(const judge::Secrets& secrets, RunResults& results) {
  const auto hide = [&](auto&... texts) { ((texts = secrets.hidden_in(std::move(texts))), ...); };
  CaseResult& result = results.cases.front();
  hide(results.engine_name, result.message, result.rerun);
  for (Finding& finding : result.findings) {
    rewrite_texts(finding.mismatch,
                  [&](std::string text) { return secrets.hidden_in(std::move(text)); });
  }
  for (TreeDrawing& tree : result.trees) {
    for (TreeLine& line : tree.lines) {
      hide(line.label);
    }
  }
}

std::string extent_of(const TracesView& view, const std::vector<std::string>& rules) {
  std::vector<std::string> parts;
  for (const auto& [list, noun] : {std::pair{"spans", "span"},
                                   {"observations", "Langfuse observation"},
                                   {"logs", "log record"}}) {
    if (const std::size_t size = view.list(list).size(); size > 0) {
      parts.push_back(counted(size, noun));
    }
  }
  return std::format("Judged {}. Rules: {}.", parts.empty() ? "no span" : join(parts, ", "),
                     rules.empty() ? "none" : join(rules, ", "));
}

/// Uses up the view's spans, unless an assertion needs them as a list too.
Judgement judge_expectation(const ExpectationFile& expectation, TracesView& view) {
  if (expectation.asserts_on_spans()) {
    view.action()["span_forest"] = expectation.assertion("spans_anywhere") != nullptr
                                       ? judge::forest(view.list("spans"))
                                       : view.take_span_forest();
  }
  Judgement judgement = judge::judge(expectation.prepared, view.evidence);
  judgement.assertions += expectation.secrets.size();
  return judgement;
}

void give_verdict(const CheckSettings& settings, const ExpectationFile* expectation,
                  Gathered& gathered, CaseResult& result) {
  TracesView& view = gathered.view;
  std::vector<Mismatch> found = std::move(gathered.faults);
  std::ranges::move(judge::summarise_rules(settings.rules, view.evidence),
                    std::back_inserter(found));
  for (Mismatch& mismatch : found) {
    mismatch.position = result.position;
  }
  if (gathered.leak) {
    found.push_back(*gathered.leak);
  }
  // Its `count: 0` would hold, whatever the observations are.
  if (const fixture::Node* list =
          expectation != nullptr ? expectation->assertion("spans_anywhere") : nullptr;
      list != nullptr && view.list("spans").empty() && !view.is_empty()) {
    found.push_back({{"spans_anywhere"},
                     "at least one OTLP span",
                     "no OTLP span",
                     "there is only Langfuse data, which `langfuse_traces` asserts on",
                     list->position});
  }
  if (settings.timelines) {
    result.spans = timeline_of(view.evidence, "spans");
    result.observations = timeline_of(view.evidence, "observations");
  }
  Judgement judgement;
  if (expectation != nullptr && !view.is_empty()) {
    judgement = judge_expectation(*expectation, view);
  }
  judgement.mismatches.insert(judgement.mismatches.begin(), found.begin(), found.end());
  result.conclude(std::move(judgement));
}

void gather_and_judge(const CheckSettings& settings, const ExpectationFile* expectation,
                      RunResults& results) {
  Gathered gathered = gather(settings.inputs, expectation);
  TracesView& view = gathered.view;
  CaseResult& result = results.cases.front();
  results.notes = std::move(gathered.notes);
  if (!view.services.empty()) {
    results.engine_name = "traces of " + join(view.services, ", ");
  }
  if (!gathered.error_category.empty()) {
    result.conclude(Verdict::error, gathered.error_category, gathered.error);
    return;
  }
  if (expectation != nullptr && expectation->asserts_on_spans() && view.list("spans").empty() &&
      !view.is_empty()) {
    results.notes.emplace_back("There is only Langfuse data, which `langfuse_traces` asserts on.");
  }
  results.notes.push_back(extent_of(view, settings.rules));
  try {
    give_verdict(settings, expectation, gathered, result);
  } catch (const std::runtime_error& error) {
    result.conclude(Verdict::error, "not_judged", error.what());
  }
  // Freeing a large view takes as long as reading it, and nothing needs to wait for that.
  std::thread([spent = std::move(view.evidence)] {}).detach();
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
  if (expectation) {
    hide_secrets(expectation->secrets, results);
  }
  baseline.apply(result);
  results.engine_name = abridged(results.engine_name, longest_engine_name);
  results.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  result.seconds = results.seconds;
  return results;
}

}  // namespace conform::check
