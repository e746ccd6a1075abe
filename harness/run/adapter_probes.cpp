#include "harness/run/adapter_probes.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <set>

#include "harness/base/text.hpp"
#include "harness/run/messages.hpp"
#include "harness/run/protocol_schema.hpp"

namespace conform::run {
namespace {

/// A fixture, and a list in the evidence that is empty only if the adapter did not wire it up.
struct Probe {
  std::string_view name;
  /// The body of a graph's only node. Without one, `rest` is the whole fixture.
  std::string_view node;
  std::string_view rest;
  std::string_view must_arrive;
};

constexpr std::string_view probe_graph = R"(
state: {{fields: {{answer: {{type: string, default: ""}}}}}}
entry: only
nodes: {{only: {}}}
edges: [{{from: only, to: END}}]
initial_state: {{}}
{})";

constexpr std::string_view answering_node = R"({update: {answer: "é \"ok\"\n"}})";
constexpr std::string_view answer_expected = R"(expected: {final_state: {answer: "é \"ok\"\n"}})";

constexpr std::array graph_probes{
    Probe{"runs a plain graph", answering_node, answer_expected},
    Probe{"reports the engine's error as a result", "{raises: on purpose}",
          "expected_error: {category: node_exception, raised_from: only}"},
    Probe{"runs another plan after that error", answering_node, answer_expected},
    Probe{"points the provider at the mock",
          "{calls_llm: {messages: [{role: user, content: hi}], stores_response_in: answer}}",
          "mock_llm: [hello]\nexpected: {final_state: {answer: hello}}", "requests"},
    Probe{"exports every span before it replies", answering_node,
          "expected: {span_tree: [{name: openarmature.invocation, children: [{name: only}]}]}",
          "spans"},
};

constexpr Probe ensemble_probe{"runs an ensemble on the mock, and exports its spans", "", R"(
ensemble:
  agents: {Prober: {}}
  tasks: [{agent: Prober, description: Say hello, turns: [answers: hello]}]
expected: {open_spans: [], spans_anywhere: [{name: task.execute, status: OK}]})",
                               "spans"};

/// For an adapter with only the narrow features.
constexpr std::array portable_graph_probes{
    Probe{"runs a graph on the mock, and exports its spans", "",
          "{portable_graph: {first: [call], second: [call]}, expected: {outcome: completed}}",
          "spans"},
    Probe{"reports the engine's error as a result", "",
          "{portable_graph: {only: [call, fails: raise]}, expected: {outcome: errored}}"},
    Probe{"runs another plan after that error", "",
          "{portable_graph: {only: [call]}, expected: {outcome: completed}}", "requests"},
};

constexpr Probe portable_ensemble_probe{ensemble_probe.name, "", R"(
portable_ensemble:
  agents: {Prober: {}}
  tasks: [{agent: Prober, description: Say hello, turns: [answers: hello]}]
expected: {outcome: completed})",
                                        "spans"};

/// The probes that suit what an adapter declares. One that declares no graph and no ensemble gets
/// those of `graph`, which it then fails.
std::vector<Probe> probes_for(const protocol::Description& adapter) {
  const auto declares = [&](const char* feature) {
    return std::ranges::count(adapter.features, feature) > 0;
  };
  std::vector<Probe> probes;
  if (declares("graph") || (!declares("graph.core") && !declares("ensemble.core"))) {
    probes.assign(graph_probes.begin(), graph_probes.end());
  } else if (declares("graph.core")) {
    probes.assign(portable_graph_probes.begin(), portable_graph_probes.end());
  }
  if (declares("ensemble.core")) {
    probes.push_back(declares("ensemble") ? ensemble_probe : portable_ensemble_probe);
  }
  return probes;
}

/// What is wrong with a result through the adapter's fault, whatever its engine does.
std::string adapter_complaint(const Probe& probe, const Json& result) {
  if (member(result, "outcome") == "completed" && !probe.node.empty() &&
      !member(result, "state").is_object()) {
    return "a completed result has no `state`";
  }
  if (!probe.must_arrive.empty() && member(result, probe.must_arrive).empty()) {
    return std::format("no {} arrived at the plan's `loopback`", probe.must_arrive);
  }
  return {};
}

CaseResult run_probe(const Probe& probe, const spec::Vocabulary& vocabulary, Worker& worker) {
  const std::string text = probe.node.empty() ? std::string(probe.rest)
                                              : std::format(probe_graph, probe.node, probe.rest);
  Execution execution =
      worker.execute(judge::prepare(fixture::parse_cases("probe.yaml", text).front(), vocabulary));
  execution.result.name = probe.name;
  for (const Json& result : member(execution.view, "actions")) {
    if (const std::string complaint = adapter_complaint(probe, result); !complaint.empty()) {
      execution.result.conclude(Verdict::error, protocol_fault, complaint);
    }
  }
  return std::move(execution.result);
}

/// Gives the departures from the protocol's schemas as the verdict of one more probe.
CaseResult schema_probe(const std::set<std::string>& departures) {
  CaseResult result{.name = "keeps to the protocol's schemas"};
  result.conclude(departures.empty() ? Verdict::pass : Verdict::error, protocol_fault,
                  join({departures.begin(), departures.end()}, "\n"));
  return result;
}

}  // namespace

ProbeReport probe_adapter(WorkerSettings settings) {
  std::set<std::string> departures;
  settings.adapter.on_answer = [&](const std::string& line) {
    if (const std::optional<Json> message = try_parse_json(line); message && message->is_object()) {
      std::ranges::move(departures_from_protocol(*message),
                        std::inserter(departures, departures.end()));
    }
  };
  Worker worker(settings);
  ProbeReport report{worker.start()};
  const spec::Vocabulary vocabulary;
  for (const Probe& probe : probes_for(report.adapter)) {
    report.probes.push_back(run_probe(probe, vocabulary, worker));
  }
  // Every adapter must run the first, so there `unsupported` is no excuse.
  if (CaseResult& first = report.probes.front(); first.verdict == Verdict::unsupported) {
    first.conclude(Verdict::error, protocol_fault, first.message);
  }
  report.probes.push_back(schema_probe(departures));
  return report;
}

}  // namespace conform::run
