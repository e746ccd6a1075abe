#include "harness/explore/trials.hpp"

#include <utility>

#include "harness/explore/generator.hpp"
#include "harness/fixture/yaml.hpp"
#include "harness/process/interruption.hpp"

namespace conform::explore {
namespace {

/// Writing YAML and reading it again would take longer than running the case. Each value is placed
/// on a line of its own.
fixture::Case case_in_memory(const Document& document) {
  int line = 0;
  fixture::Case made{.suite = "explore",
                     .stem = "generated",
                     .name = "generated",
                     .declarations = {.kind = fixture::Node::Kind::map}};
  made.source = fixture::node_of(document.fixture, [&] { return fixture::Position{++line}; });
  return made;
}

}  // namespace

Trials::Trials(const run::WorkerSettings& settings, const std::vector<std::string>& baselines,
               std::size_t expected_cases)
    : baseline_(baselines), workers_(settings, expected_cases) {}

void Trials::run_all(const std::vector<Scenario>& scenarios,
                     const std::function<void(std::size_t, Trial)>& receive) {
  for (std::size_t index = 0; index < scenarios.size(); ++index) {
    workers_.submit([&, index](run::Worker& worker) {
      const Document document = write_document(scenarios[index]);
      receive(index, run_case(worker, case_in_memory(document), document, true));
    });
  }
  finish();
}

const std::vector<Symptom>& Trials::symptoms(const Scenario& scenario) {
  if (as_allowed(scenario, baseline_) != scenario) {
    static const std::vector<Symptom> none;
    return none;
  }
  const Document document = write_document(scenario);
  std::string text = json_text(document.fixture);
  if (const auto known = remembered_.find(text); known != remembered_.end()) {
    return known->second;
  }
  Trial trial = run_alone(case_in_memory(document), document);
  return remembered_[std::move(text)] = std::move(trial.symptoms);
}

Trial Trials::run_as_file(const Scenario& scenario, const std::filesystem::path& path,
                          const std::string& text) {
  return run_alone(std::move(fixture::parse_cases(path, text).front()), write_document(scenario));
}

CaseResult Trials::as_in_file(CaseResult seen, const Scenario& scenario,
                              const std::filesystem::path& path, const std::string& text) {
  const fixture::Case written = std::move(fixture::parse_cases(path, text).front());
  // By the lines of `case_in_memory`, which start at 1.
  std::vector<fixture::Position> positions{written.source.position};
  fixture::find_below(fixture::parse_yaml(text), [&](const fixture::Node& node) {
    positions.push_back(node.position);
    return false;
  });
  for (Finding& finding : seen.findings) {
    finding.mismatch.position = positions.at(finding.mismatch.position.line);
  }
  for (TreeDrawing& tree : seen.trees) {
    for (TreeLine& line : tree.lines) {
      line.line = line.line > 0 ? positions.at(line.line).line : 0;
    }
  }
  CaseResult result = result_for(written);
  result.findings = std::move(seen.findings);
  result.trees = std::move(seen.trees);
  result.spans = std::move(seen.spans);
  result.observations = std::move(seen.observations);
  result.standard_error = std::move(seen.standard_error);
  result.stack = std::move(seen.stack);
  result.conclude(Verdict::fail, {}, std::move(seen.message));
  if (!result.findings.empty()) {
    baseline_.apply(result, engine(), write_document(scenario).shapes);
  }
  return result;
}

Trial Trials::run_case(run::Worker& worker, fixture::Case fixture_case, const Document& document,
                       bool may_be_reported) {
  const judge::PreparedCase prepared = judge::prepare(std::move(fixture_case), vocabulary_);
  run::Execution execution = worker.execute(prepared);
  baseline_.apply(execution.result, engine(), document.shapes);
  std::vector<Symptom> found = symptoms_of(execution.result, prepared.source->source, document);
  if (may_be_reported && !found.empty()) {
    execution.draw_timelines();
  }
  return {std::move(execution.result), std::move(found)};
}

Trial Trials::run_alone(fixture::Case fixture_case, const Document& document) {
  Trial trial;
  const bool is_file = !fixture_case.path.empty();
  workers_.submit([&](run::Worker& worker) {
    trial = run_case(worker, std::move(fixture_case), document, is_file);
  });
  finish();
  return trial;
}

void Trials::finish() {
  workers_.wait();
  if (interrupted()) {
    throw Interrupted{};
  }
}

}  // namespace conform::explore
