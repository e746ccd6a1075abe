#include <algorithm>
#include <format>
#include <memory>

#include "harness/base/text.hpp"
#include "harness/cli/adapter_options.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/console.hpp"
#include "harness/process/interruption.hpp"
#include "harness/run/adapter_probes.hpp"
#include "reports/explanation.hpp"

namespace conform::cli {
namespace {

using reports::Tone;

struct ProbeOptions {
  std::vector<std::string> words;
  std::vector<std::string> words_after_dashes;
  AdapterOptions adapter;
};

void describe_probe(const CaseResult& probe, reports::Lines& lines) {
  if (probe.verdict == Verdict::pass) {
    lines.emplace_back(Tone::good, "ok      " + probe.name);
  } else if (probe.verdict == Verdict::unsupported) {
    lines.emplace_back(Tone::quiet, std::format("skipped {}: {}", probe.name, probe.message));
  } else if (probe.verdict == Verdict::fail) {
    lines.emplace_back(Tone::warning,
                       std::format("engine  {}: {}", probe.name, reports::gist(probe)));
  } else {
    for (const std::string& fault : split_lines(probe.message)) {
      lines.emplace_back(Tone::bad, std::format("BROKEN  {}: {}", probe.name, fault));
    }
    for (const std::string& line : split_lines(probe.standard_error)) {
      lines.emplace_back(Tone::quiet, "  │ " + line);
    }
  }
}

ExitCode conclude_probes(const run::ProbeReport& report) {
  reports::Lines lines;
  lines.emplace_back(Tone::good,
                     std::format("ok      greets as {} {}, with {}", report.adapter.engine_name,
                                 report.adapter.engine_version,
                                 counted(report.adapter.features.size(), "feature")));
  for (const CaseResult& probe : report.probes) {
    describe_probe(probe, lines);
  }
  const VerdictCounts counts = count_verdicts(report.probes);
  if (counts.of(Verdict::error) > 0) {
    lines.emplace_back(Tone::bad, "The adapter is broken. Mend it before you trust any verdict.");
  } else if (counts.of(Verdict::fail) > 0) {
    lines.emplace_back(Tone::warning,
                       "The adapter speaks the protocol, but its engine does not conform.");
  } else {
    lines.emplace_back(Tone::good, "The adapter speaks the protocol.");
  }
  print(lines);
  return counts.of(Verdict::error) > 0 ? gate_fails : gate_passes;
}

ExitCode check_adapter(ProbeOptions chosen) {
  std::ranges::copy(chosen.words_after_dashes, std::back_inserter(chosen.words));
  if (chosen.words.empty()) {
    throw std::runtime_error("name the adapter, as in `conform adapter check 'node adapter.js'`");
  }
  chosen.adapter.adapter =
      chosen.words.size() == 1 ? chosen.words.front() : typed_arguments(chosen.words).substr(1);
  const InterruptionGuard guard;
  try {
    return conclude_probes(run::probe_adapter(chosen.adapter.settings()));
  } catch (const Interrupted&) {
    return nothing_judged;
  }
}

}  // namespace

Command adapter_check_command() {
  const auto chosen = std::make_shared<ProbeOptions>();
  return {
      {{"command", "COMMAND", "The adapter's shell command", &chosen->words},
       {"--", "PROGRAM [ARGUMENT...]", "The same as separate words", &chosen->words_after_dashes},
       {"--timeout", "SECONDS", "How long the adapter has for a probe", &chosen->adapter.timeout}},
      [chosen] { return check_adapter(*chosen); }};
}

}  // namespace conform::cli
